package dev.flinkdelta.catalogs.internal.hivestyle;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Turns entries into the records that Spark, Trino and Athena understand, and theirs into entries.
 *
 * <p>Every table of ours is external to the catalog, which therefore never moves its folder. A
 * managed one is marked with Hive's own parameter for an external table that owns its files.
 */
final class Registrations {
  private static final String PROVIDER = "spark.sql.sources.provider";
  private static final String TABLE_TYPE = "table_type";
  private static final String EXTERNAL = "EXTERNAL";
  private static final String PURGE = "external.table.purge";
  private static final String PATH = "path";
  private static final String DELTA = "delta";

  /** Another engine fails on this text, where it might give Flink's SQL another meaning. */
  private static final String VIEW_TEXT = "/* Flink view */";

  private Registrations() {}

  static StoredTable of(Entry.Table table, List<StoredColumn> columns) {
    String location = uri(table.table().root());
    // With the two statistics set, Hive 3 does not list the folder to compute them.
    Map<String, String> parameters =
        new HashMap<>(
            Map.of(PROVIDER, DELTA, EXTERNAL, "TRUE", "numFiles", "-1", "totalSize", "-1"));
    if (table instanceof Entry.Managed) {
      parameters.put(PURGE, "TRUE");
    }
    return new StoredTable(
        StoredTable.EXTERNAL,
        location,
        withOptions(parameters, table),
        Map.of(PATH, location),
        columns,
        List.of(),
        null);
  }

  /** Returns the record that holds the name of something that only Flink can use. */
  static StoredTable placeholder(Entry.Definition definition) {
    boolean isView = definition instanceof Entry.View;
    return new StoredTable(
        isView ? StoredTable.VIEW : StoredTable.EXTERNAL,
        null,
        isView ? Map.of() : Map.of(EXTERNAL, "TRUE"),
        Map.of(),
        List.of(),
        List.of(),
        isView ? VIEW_TEXT : null);
  }

  /** Returns the parameters with the table's options in the place of any earlier ones. */
  static Map<String, String> withOptions(Map<String, String> parameters, Entry.Table table) {
    ObjectNode json = Json.object();
    if (table instanceof Entry.External link && !link.options().isEmpty()) {
      json.set("options", Json.object(link.options()));
    }
    return FlinkParameters.write(parameters, json);
  }

  static Entry entry(StoredTable stored, Function<Location, TableRef> locator) {
    JsonNode json = FlinkParameters.read(stored.parameters());
    Optional<Location> root = root(stored);
    if (json.has("declaration")) {
      return new Entry.Declared(Json.map(json.path("declaration")));
    } else if (root.isPresent()) {
      TableRef table = locator.apply(root.get());
      return stored.has(PURGE, "true") || isManagedByHive(stored)
          ? new Entry.Managed(table)
          : new Entry.External(table, Json.map(json.path("options")));
    } else if (json.has("view") && VIEW_TEXT.equals(stored.viewText())) {
      return new Entry.View(
          Json.map(json.path("view")),
          Json.requiredText(json, "query"),
          Json.requiredText(json, "expandedQuery"));
    }
    return new Entry.Foreign(kind(stored));
  }

  /** Returns the folder of the Delta table that a declaration describes, if it describes one. */
  static Optional<Location> root(Entry.Definition definition) {
    return definition instanceof Entry.Declared declared
            && DELTA.equalsIgnoreCase(declared.properties().get("connector"))
        ? Optional.ofNullable(declared.properties().get("table-path")).map(Location::parse)
        : Optional.empty();
  }

  /** Returns the record with the definition in the place of any earlier one. */
  static StoredTable withDefinition(StoredTable stored, Entry.Definition definition) {
    ObjectNode json = Json.object();
    if (definition instanceof Entry.View view) {
      json.put("query", view.query()).put("expandedQuery", view.expandedQuery());
      json.set("view", Json.object(view.properties()));
    } else {
      json.set("declaration", Json.object(((Entry.Declared) definition).properties()));
    }
    return stored.withParameters(FlinkParameters.write(stored.parameters(), json));
  }

  /** Returns the folder of a Delta table, or empty for anything else. */
  static Optional<Location> root(StoredTable stored) {
    // Spark may leave a made-up folder as the location, and has the real one in the path.
    return Optional.ofNullable(stored.serdeParameters().get(PATH))
        .or(() -> Optional.ofNullable(stored.location()))
        .filter(path -> isDelta(stored) && !path.isBlank() && !path.endsWith("__PLACEHOLDER__"))
        .map(Location::parse);
  }

  /** Tells whether a Hive metastore would move the table's folder when its name changes. */
  static boolean movesWithItsName(StoredTable stored) {
    return isManagedByHive(stored) || stored.has("TRANSLATED_TO_EXTERNAL", "true");
  }

  /** Spells a location as Hadoop does, since a bare path would be on the catalog's own store. */
  static String uri(Location location) {
    return location.isLocal() ? "file:" + location : location.toString();
  }

  private static boolean isManagedByHive(StoredTable stored) {
    return stored.type().equals("MANAGED_TABLE") && !stored.has(EXTERNAL, "true");
  }

  private static boolean isDelta(StoredTable stored) {
    return !stored.type().endsWith("_VIEW")
        && (stored.has(PROVIDER, DELTA) || stored.has(TABLE_TYPE, DELTA));
  }

  private static String kind(StoredTable stored) {
    if (stored.type().endsWith("_VIEW")) {
      return "another engine's view";
    } else if (isDelta(stored)) {
      return "a table without a location";
    }
    String format = stored.parameters().getOrDefault(TABLE_TYPE, stored.parameters().get(PROVIDER));
    return format == null
        ? "a Hive table"
        : "a table of the format '" + format.toLowerCase(Locale.ROOT) + "'";
  }
}
