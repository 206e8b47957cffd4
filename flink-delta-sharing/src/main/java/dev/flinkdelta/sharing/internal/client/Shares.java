package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.table.internal.catalog.SuffixedName;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.definition.FlinkSchemas;
import dev.flinkdelta.table.internal.session.FlinkTables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/**
 * What a profile gives access to, in Flink's terms. A database is {@code share.schema}, or within
 * one share, a schema. Nothing is cached: not even the profile, whose token may be replaced.
 */
record Shares(SharingOptions options) {

  private record SchemaName(String share, String schema) {}

  Stream<String> databases() {
    SharingClient client = client();
    return share()
        .map(share -> client.schemas(share).stream())
        .orElseGet(
            () ->
                client.shares().stream()
                    .flatMap(share -> client.schemas(share).stream().map(s -> share + "." + s)));
  }

  boolean hasDatabase(String name) {
    return database(name)
        .flatMap(
            database ->
                ifFound(() -> client().schemas(database.share()))
                    .map(all -> all.stream().anyMatch(database.schema()::equalsIgnoreCase)))
        .orElse(false);
  }

  Optional<List<String>> tables(String name) {
    return database(name).flatMap(in -> ifFound(() -> client().tables(in.share(), in.schema())));
  }

  /** Describes a table, as it was at a time in epoch milliseconds if one is given. */
  Optional<CatalogBaseTable> table(ObjectPath path, @Nullable Long time) {
    SuffixedName parsed = SuffixedName.parse(path.getObjectName());
    SuffixedName typed =
        parsed.facet() == null || parsed.facet().equals(SuffixedName.CHANGES)
            ? parsed
            : new SuffixedName(path.getObjectName(), null, null);
    return database(path.getDatabaseName())
        .map(in -> new SharedName(in.share(), in.schema(), typed.base()))
        .filter(SharedName::isValid)
        .flatMap(name -> ifFound(() -> describe(name, typed, time)));
  }

  private CatalogBaseTable describe(SharedName name, SuffixedName typed, @Nullable Long time) {
    Long version = typed.version();
    if (Stream.of(version, time, typed.facet()).filter(Objects::nonNull).count() > 1) {
      throw new DeltaException(
          "Give "
              + name
              + " only one of a version, a time and $changes. A range of changes goes"
              + " in a hint: /*+ OPTIONS('startingVersion' = '1', 'endingVersion' = '3') */.");
    }
    PointInTime point =
        version != null
            ? new PointInTime.Version(version)
            : time == null ? null : new PointInTime.Time(Instant.ofEpochMilli(time));
    TableClient client = new TableClient(client(), name);
    Versions.Latest head = point == null ? client.latest() : client.at(point);
    Map<String, String> declared = new TreeMap<>(options.config().toMap());
    declared.remove(SharingOptions.SHARE.key());
    declared.remove(SharingOptions.DEFAULT_DATABASE.key());
    declared.putAll(options.readOptions());
    declared.put("connector", FlinkTables.SHARING_CONNECTOR);
    declared.put(SharingOptions.TABLE.key(), name.toString());
    if (point != null) {
      declared.put(DeltaOptions.VERSION_AS_OF.key(), String.valueOf(head.version()));
    } else if (typed.facet() != null) {
      declared.put(DeltaOptions.READ_CHANGE_FEED.key(), "true");
    }
    // The provider's computed columns and watermark are SQL, which is not ours to run.
    Metadata metadata = head.metadata();
    return CatalogTable.newBuilder()
        .schema(
            typed.facet() == null
                ? FlinkSchemas.storedColumns(metadata).build()
                : FlinkSchemas.changes(metadata))
        .comment(metadata.description())
        .options(declared)
        .snapshot(time)
        .build();
  }

  private Optional<SchemaName> database(String name) {
    int dot = name.lastIndexOf('.');
    SchemaName database =
        share()
            .map(share -> new SchemaName(share, name))
            .orElseGet(
                () -> new SchemaName(name.substring(0, Math.max(0, dot)), name.substring(dot + 1)));
    return Optional.of(database)
        .filter(parts -> SharedName.isPart(parts.share()) && SharedName.isPart(parts.schema()));
  }

  private Optional<String> share() {
    Optional<String> share = options.config().getOptional(SharingOptions.SHARE);
    if (share.isPresent() && !SharedName.isPart(share.get())) {
      throw new DeltaException(
          "'" + share.get() + "' is not the name of a share. Leave out 'share' to see them all.");
    }
    return share;
  }

  private SharingClient client() {
    return new SharingClient(options.connect(), true);
  }

  private static <T> Optional<T> ifFound(Supplier<T> call) {
    try {
      return Optional.of(call.get());
    } catch (RefusedRequestException e) {
      if (e.isNotFound()) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
