package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaCreateStagingTableRequest;
import io.unitycatalog.client.delta.model.DeltaCreateTableRequest;
import io.unitycatalog.client.delta.model.DeltaLoadTableResponse;
import io.unitycatalog.client.delta.model.DeltaStagingTableResponse;
import io.unitycatalog.client.delta.model.DeltaTableMetadata;
import io.unitycatalog.client.delta.model.DeltaTableType;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;
import io.unitycatalog.client.model.DataSourceFormat;
import io.unitycatalog.client.model.SchemaInfo;
import io.unitycatalog.client.model.TableInfo;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds, creates and changes the tables of a catalog. */
final class UnityTables {
  /** The connector's options under an external table's name are among the catalog's properties. */
  private static final String OPTION_PREFIX = "flink.name.option.";

  private final UnityClient client;
  private final UnitySchemas schemas;
  private final Function<Location, TableRef> locator;

  /**
   * A name as the catalog spells it, and its definition if it is a Delta table that we may open.
   */
  record Found(String schema, String name, @Nullable DeltaTableMetadata delta) {}

  UnityTables(UnityClient client, Function<Location, TableRef> locator) {
    this.client = client;
    this.schemas = new UnitySchemas(client);
    this.locator = locator;
  }

  /** Finds a name in any case, which the open-source server does not do by itself. */
  Optional<Found> find(ObjectName name) throws IOException {
    if (!UnityClient.isName(name.database()) || !UnityClient.isName(name.name())) {
      return Optional.empty();
    }
    Optional<Found> exact = load(name.database(), name.name());
    SchemaInfo schema = exact.isPresent() ? null : schemas.find(name.database()).orElse(null);
    if (schema != null) {
      for (TableInfo table : schemas.tables(schema.getName())) {
        if (name.name().equalsIgnoreCase(table.getName())) {
          return load(schema.getName(), table.getName());
        }
      }
    }
    return exact;
  }

  Entry entry(Found found) throws IOException {
    DeltaTableMetadata delta = found.delta();
    if (delta == null) {
      String fullName = String.join(".", client.catalog(), found.schema(), found.name());
      return new Entry.Foreign(
          kind(client.call(() -> client.anyTables.getTable(fullName, null, null))));
    }
    UnityTable named = new UnityTable(client, found.schema(), found.name(), delta.getTableUuid());
    if (delta.getTableType() == DeltaTableType.EXTERNAL) {
      return new Entry.External(
          handle(delta.getLocation(), new ExternalBackend(named)), optionsIn(delta));
    }
    boolean ratifies =
        delta.getProperties().containsKey(request(TableFeature.CATALOG_MANAGED.logName()));
    return new Entry.Managed(
        handle(
            delta.getLocation(),
            ratifies ? new ManagedBackend(named, false) : new ReadOnlyBackend(named)));
  }

  Reservation reserve(ObjectName name) throws IOException {
    String schema = schemas.require(name.database());
    DeltaCreateStagingTableRequest request = new DeltaCreateStagingTableRequest().name(name.name());
    DeltaStagingTableResponse staging =
        client.call(() -> client.tables.createStagingTable(client.catalog(), schema, request));
    Map<String, String> required = new HashMap<>(staging.getRequiredProperties());
    // A null stands for any value, which the commit of version 0 supplies.
    required.values().removeIf(Objects::isNull);
    requireNonNullElse(staging.getRequiredProtocol().getWriterFeatures(), List.<String>of())
        .forEach(feature -> required.put(request(feature), "supported"));
    UnityTable named = new UnityTable(client, schema, name.name(), staging.getTableId());
    return new Reservation(
        handle(staging.getLocation(), new ManagedBackend(named, true)), required);
  }

  boolean register(ObjectName name, Entry.Table table) throws IOException {
    if (find(name).isEmpty()) {
      try {
        create(schemas.require(name.database()), name.name(), table);
        return true;
      } catch (UnityException e) {
        // The reply to an earlier try may have been lost, or another session was quicker.
        if (find(name).isEmpty()) {
          throw e;
        }
      }
    }
    return find(name)
        .map(Found::delta)
        .filter(delta -> UnityTable.parseLocation(delta.getLocation()).equals(table.table().root()))
        .isPresent();
  }

  /** Returns whether they changed. */
  boolean setOptions(Found found, DeltaTableMetadata delta, Map<String, String> options)
      throws IOException {
    List<DeltaTableUpdate> updates =
        TableUpdates.ofProperties(asProperties(optionsIn(delta)), asProperties(options));
    if (!updates.isEmpty()) {
      client.call(
          new UnityTable(client, found.schema(), found.name(), delta.getTableUuid())
              .update(updates));
    }
    return !updates.isEmpty();
  }

  private void create(String schema, String name, Entry.Table table) throws IOException {
    Snapshot snapshot = table.table().log().latest();
    Metadata metadata = snapshot.metadata();
    Map<String, String> properties = TableUpdates.properties(metadata);
    if (table instanceof Entry.External external) {
      properties.putAll(asProperties(external.options()));
    }
    DeltaCreateTableRequest request =
        new DeltaCreateTableRequest()
            .name(name)
            .location(table.table().root().toUri())
            .tableType(
                table instanceof Entry.Managed ? DeltaTableType.MANAGED : DeltaTableType.EXTERNAL)
            .comment(metadata.description())
            .columns(UnityTypes.columns(metadata.schema()))
            .partitionColumns(metadata.partitionColumns())
            .protocol(UnityTypes.protocol(snapshot.protocol()))
            .properties(properties)
            .lastCommitTimestampMs(snapshot.timestamp());
    UnityTypes.domains(snapshot.domains()).ifPresent(request::domainMetadata);
    DeltaLoadTableResponse created =
        client.call(() -> client.tables.createTable(client.catalog(), schema, request));
    if (snapshot.version() > 0) {
      UnityTable named = new UnityTable(client, schema, name, created.getMetadata().getTableUuid());
      client.call(named.update(List.of(TableUpdates.ofVersion(snapshot))));
    }
  }

  private Optional<Found> load(String schema, String name) throws IOException {
    try {
      return client
          .find(() -> client.tables.loadTable(client.catalog(), schema, name))
          .map(loaded -> new Found(schema, name, loaded.getMetadata()));
    } catch (UnityException e) {
      if (e.isOtherFormat()) {
        return Optional.of(new Found(schema, name, null));
      }
      throw e;
    }
  }

  private TableRef handle(String location, LogBackend backend) {
    return locator.apply(UnityTable.parseLocation(location)).withBackend(backend);
  }

  private static String kind(TableInfo table) {
    DataSourceFormat format = table.getDataSourceFormat();
    if (String.valueOf(table.getTableType()).contains("VIEW")) {
      return "a view of another engine";
    } else if (format == DataSourceFormat.DELTA) {
      return "a table that Unity Catalog does not open to Delta clients";
    }
    return format == null || format == DataSourceFormat.UNKNOWN_DEFAULT_OPEN_API
        ? "a table of another format"
        : "a table of the format " + format;
  }

  private static String request(String feature) {
    return TableProperties.FEATURE_PREFIX + feature;
  }

  /** Whoever may change the catalog's properties must not send our credentials to another store. */
  private static Map<String, String> optionsIn(DeltaTableMetadata delta) {
    Map<String, String> options = new TreeMap<>();
    delta
        .getProperties()
        .forEach(
            (key, value) -> {
              if (key.startsWith(OPTION_PREFIX) && !key.startsWith(OPTION_PREFIX + "fs.")) {
                options.put(key.substring(OPTION_PREFIX.length()), value);
              }
            });
    return options;
  }

  private static Map<String, String> asProperties(Map<String, String> options) {
    Map<String, String> properties = new HashMap<>();
    options.forEach((key, value) -> properties.put(OPTION_PREFIX + key, value));
    return properties;
  }
}
