package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.rows.internal.cut.Cut;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.definition.FlinkSchemas;
import dev.flinkdelta.table.internal.definition.OptionalColumns;
import dev.flinkdelta.table.internal.session.CatalogedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.system.SystemTable;
import dev.flinkdelta.table.internal.system.SystemTables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.jspecify.annotations.Nullable;

/** Describes to Flink what a name stands for, suffixes included. */
final class TableLoader {
  private final NameResolver names;
  private final Session session;
  private final Cuts cuts;

  TableLoader(NameResolver names, Session session) {
    this.names = names;
    this.session = session;
    this.cuts = new Cuts(names);
  }

  /** Tells whether a name is one that only cuts give: a table at a cut, or the list of cuts. */
  static boolean isOfCuts(ObjectPath path) {
    return CutName.parse(path.getDatabaseName()).isPresent()
        || path.getObjectName().equalsIgnoreCase(Cuts.SYSTEM_TABLE);
  }

  List<String> namesAt(CutName cut) {
    return List.copyOf(cuts.read(cut).members().keySet());
  }

  /** Loads the table, as it was at a time in epoch milliseconds if one is given. */
  Optional<CatalogBaseTable> load(ObjectPath path, @Nullable Long time) {
    SuffixedName name = SuffixedName.parse(path.getObjectName());
    CutName cut = CutName.parse(path.getDatabaseName()).orElse(null);
    if (cut != null) {
      return names
          .find(new ObjectPath(cut.database(), name.base()))
          .map(found -> atCut(found, cut, name, time));
    } else if (isOfCuts(path) && !NameResolver.isPath(path)) {
      return cuts.table(path.getDatabaseName()).map(found -> readOnly(found, time));
    }
    if (!name.isPlain()) {
      Optional<ResolvedName> base = names.find(new ObjectPath(path.getDatabaseName(), name.base()));
      if (base.isPresent()) {
        return Optional.of(describe(base.get(), name, time));
      }
    }
    // A folder's own name may look as if it had a suffix.
    SuffixedName whole = new SuffixedName(path.getObjectName(), null, null);
    return names.find(path).map(placement -> describe(placement, whole, time));
  }

  private CatalogBaseTable atCut(
      ResolvedName placement, CutName at, SuffixedName name, @Nullable Long time) {
    if (name.version() != null || time != null || SuffixedName.CHANGES.equals(name.facet())) {
      throw new DeltaException(
          "A cut gives `%s` its version, so it takes no other, and has no changes. Leave out @cut."
              .formatted(name.base()));
    }
    Cut cut = cuts.forStatement(at);
    Cut.Member member = cut.members().get(name.base());
    TableRef table = placement.requireOurs().table();
    if (member == null
        || table == null
        || !table.log().latest().metadata().id().equals(member.tableId())) {
      throw new DeltaException(
          "%s is not in cut %d: it is not mirrored, or was created later. Name it without @cut."
              .formatted(placement.name(), cut.id()));
    }
    CatalogedTable loaded =
        fromLog(placement, table, name.facet(), new PointInTime.Version(member.version()), null);
    return at.id() == null
        ? loaded.onPlanning(planner -> cuts.noteInPlan(planner, at, cut.id()))
        : loaded;
  }

  private CatalogBaseTable readOnly(ResolvedName placement, @Nullable Long time) {
    long version = Objects.requireNonNull(placement.table()).log().latest().version();
    return describe(placement, new SuffixedName("", time == null ? version : null, null), time);
  }

  private CatalogBaseTable describe(
      ResolvedName placement, SuffixedName name, @Nullable Long time) {
    TableRef table = placement.requireOurs().table();
    if (name.isPlain() && time == null) {
      if (placement.entry() instanceof Entry.View view) {
        return DefinitionTexts.view(view, names);
      } else if (placement.entry() instanceof Entry.Declared declared) {
        return table == null
            ? DefinitionTexts.table(declared)
            : new CatalogedTable(
                StoredOptions.usable(DefinitionTexts.table(declared)), table, null, null, false);
      }
    }
    if (table == null) {
      throw new DeltaException(
          "`"
              + name.base()
              + "` is not a Delta table, so it has no versions and no system tables.");
    }
    PointInTime point = name.version() == null ? null : new PointInTime.Version(name.version());
    if (time != null) {
      if (point != null) {
        throw new DeltaException("`" + name.base() + "` is given a version and a time. Keep one.");
      }
      point = new PointInTime.Time(Instant.ofEpochMilli(time));
    }
    return fromLog(placement, table, name.facet(), point == null ? pinned(placement) : point, time);
  }

  /** A link that is declared with a version has the schema of that version. */
  private @Nullable PointInTime pinned(ResolvedName placement) {
    Map<String, String> options =
        placement.entry() instanceof Entry.External link ? link.options() : Map.of();
    String version = options.get(DeltaOptions.VERSION_AS_OF.key());
    String time = options.get(DeltaOptions.TIMESTAMP_AS_OF.key());
    if (version != null) {
      return new PointInTime.Version(Long.parseLong(version.strip()));
    }
    return time == null ? null : PointInTime.parse(time, session.zone());
  }

  private static CatalogedTable fromLog(
      ResolvedName placement,
      TableRef table,
      @Nullable String suffix,
      @Nullable PointInTime point,
      @Nullable Long time) {
    boolean fills = SuffixedName.FILLED.equals(suffix);
    String facet = fills ? null : suffix;
    DeltaLog log = table.log();
    Snapshot snapshot = point == null ? log.latest() : log.snapshotAt(point.versionIn(log));
    Metadata metadata = fills ? OptionalColumns.markAll(snapshot.metadata()) : snapshot.metadata();
    Map<String, String> options = StoredOptions.address(placement, table.toString());
    CatalogTable.Builder builder = CatalogTable.newBuilder().options(options).snapshot(time);
    SystemTable system = facet == null ? null : SystemTables.find(facet).orElse(null);
    if (system != null) {
      builder.schema(Schema.newBuilder().fromRowDataType(system.rowType()).build());
      return new CatalogedTable(builder.build(), table, snapshot, system, true);
    }
    if (metadata.schema().size() == 0) {
      throw new DeltaException(
          "Cannot read " + snapshot + ": it has no columns. Write to it with 'mergeSchema' first.");
    }
    Map<String, String> stored = StoredOptions.options(placement, metadata);
    if (facet == null && point == null) {
      options.putAll(StoredOptions.visibleProperties(metadata));
      options.putAll(stored);
    } else if (facet == null) {
      if (isPinned(stored)) {
        options.putAll(stored);
        options.remove(DeltaOptions.TIMESTAMP_AS_OF.key());
      }
      options.put(DeltaOptions.VERSION_AS_OF.key(), String.valueOf(snapshot.version()));
    } else if (point != null) {
      throw new DeltaException(
          "The changes of "
              + table
              + " take no version. Give the range in a hint:"
              + " /*+ OPTIONS('startingVersion' = '1', 'endingVersion' = '3') */.");
    } else {
      options.put(DeltaOptions.READ_CHANGE_FEED.key(), "true");
    }
    boolean changes = Boolean.parseBoolean(options.get(DeltaOptions.READ_CHANGE_FEED.key()));
    builder
        .options(options)
        .schema(changes ? FlinkSchemas.changes(metadata) : FlinkSchemas.of(metadata))
        .partitionKeys(metadata.partitionSchema().names())
        .comment(metadata.description());
    return new CatalogedTable(
        builder.build(), table, snapshot, null, facet != null || point != null);
  }

  /**
   * Tells whether the options fix one version. Others, such as where a stream starts, still read
   * with the newest version's schema.
   */
  private static boolean isPinned(Map<String, String> options) {
    return options.containsKey(DeltaOptions.VERSION_AS_OF.key())
        || options.containsKey(DeltaOptions.TIMESTAMP_AS_OF.key());
  }
}
