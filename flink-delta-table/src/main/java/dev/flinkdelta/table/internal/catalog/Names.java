package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.factory.DeltaTableFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.catalog.ObjectPath;

/** Finds where the names of a catalog lead, and with which credentials. */
final class Names {
  private final Warehouse warehouse;

  /** The {@code fs.*} options of single tables. They are never stored, so they last a session. */
  private final Map<Location, Map<String, String>> credentials = new ConcurrentHashMap<>();

  Names(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  static boolean isPath(ObjectPath name) {
    return name.getDatabaseName().equalsIgnoreCase(PathCatalog.DATABASE);
  }

  static boolean isDelta(Map<String, String> options) {
    return options
        .getOrDefault("connector", DeltaTableFactory.IDENTIFIER)
        .equalsIgnoreCase(DeltaTableFactory.IDENTIFIER);
  }

  TableRef locate(Location table) {
    Map<String, String> options = new HashMap<>(warehouse.root().fsOptions());
    options.putAll(credentials.getOrDefault(table, Map.of()));
    return new TableRef(table, options);
  }

  /** Returns the table, and keeps its options for later statements. */
  TableRef locate(Location table, Map<String, String> fsOptions) {
    if (!fsOptions.isEmpty()) {
      credentials.put(table, fsOptions);
    }
    return locate(table);
  }

  /** Finds a table or view by its name without suffixes. */
  Optional<Placement> find(ObjectPath name) {
    if (isPath(name)) {
      return tableIn(Location.parse(name.getObjectName()), false);
    }
    return warehouse
        .database(name.getDatabaseName())
        .flatMap(database -> warehouse.existingFolder(database, name.getObjectName()))
        .flatMap(this::inFolder);
  }

  /** Finds what a folder of the warehouse holds. */
  Optional<Placement> inFolder(Location folder) {
    Entry entry = warehouse.entry(folder).orElse(null);
    if (entry == null) {
      return tableIn(folder, true);
    }
    TableRef table = null;
    if (entry instanceof Entry.Link link) {
      table = locate(link.location());
      if (link.pending() && !table.log().exists()) {
        return tableIn(folder, true);
      }
    } else if (entry instanceof Entry.Declared declared && isDelta(declared.properties())) {
      table = locate(DeltaTableFactory.locate(declared.properties()).root());
    }
    return Optional.of(new Placement(folder, entry, table, false));
  }

  /** Returns the folder for a name that is to be created. */
  Location folderFor(ObjectPath name) {
    if (isPath(name)) {
      if (!TableName.parse(name.getObjectName()).isPlain()) {
        throw new DeltaException(
            "Cannot create a table at "
                + name.getObjectName()
                + ": the end of the path would be"
                + " read as a version or a system table. Choose another.");
      }
      return Location.parse(name.getObjectName());
    }
    Location database =
        warehouse
            .database(name.getDatabaseName())
            .orElseThrow(
                () ->
                    new DeltaException(
                        "There is no database `"
                            + name.getDatabaseName()
                            + "` to hold "
                            + name.getObjectName()
                            + ". Run CREATE DATABASE first."));
    return warehouse.folderFor(database, name.getObjectName());
  }

  private Optional<Placement> tableIn(Location folder, boolean managed) {
    TableRef table = locate(folder);
    return table.log().exists()
        ? Optional.of(new Placement(folder, null, table, managed))
        : Optional.empty();
  }
}
