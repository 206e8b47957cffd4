package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.procedure.Procedures;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;

/**
 * The databases of a Delta catalog: the warehouse's, and the built-in {@code delta} and {@code
 * sys}.
 */
abstract class DatabaseCatalog extends MinimalCatalog {
  final Warehouse warehouse;

  DatabaseCatalog(String name, Warehouse warehouse, String defaultDatabase) {
    super(name, defaultDatabase);
    this.warehouse = warehouse;
  }

  static boolean isBuiltIn(String database) {
    return database.equalsIgnoreCase(PathCatalog.DATABASE)
        || database.equalsIgnoreCase(Procedures.DATABASE);
  }

  @Override
  public void open() {
    if (!databaseExists(getDefaultDatabase())) {
      warehouse.putDatabase(getDefaultDatabase(), new CatalogDatabaseImpl(Map.of(), null));
    }
  }

  @Override
  public List<String> listDatabases() {
    return warehouse.databases();
  }

  @Override
  public boolean databaseExists(String database) {
    return isBuiltIn(database) || warehouse.database(database).isPresent();
  }

  @Override
  public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
    return isBuiltIn(database)
        ? new CatalogDatabaseImpl(Map.of(), "Built in")
        : warehouse.describe(folderOf(database));
  }

  @Override
  public void createDatabase(String database, CatalogDatabase description, boolean ignoreIfExists)
      throws DatabaseAlreadyExistException {
    if (!databaseExists(database)) {
      warehouse.putDatabase(database, description);
    } else if (!ignoreIfExists) {
      throw new DatabaseAlreadyExistException(name, database);
    }
  }

  @Override
  public void alterDatabase(String database, CatalogDatabase description, boolean ignoreIfNotExists)
      throws DatabaseNotExistException {
    requireNotBuiltIn(database);
    if (databaseExists(database)) {
      warehouse.putDatabase(database, description);
    } else if (!ignoreIfNotExists) {
      throw new DatabaseNotExistException(name, database);
    }
  }

  @Override
  public void dropDatabase(String database, boolean ignoreIfNotExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    requireNotBuiltIn(database);
    if (database.equalsIgnoreCase(Warehouse.DEFAULT_DATABASE)) {
      throw new DeltaException(
          "The database `default` is the warehouse itself and stays. Drop its tables one by one.");
    }
    if (ignoreIfNotExists && !databaseExists(database)) {
      return;
    }
    Location folder = folderOf(database);
    if (!cascade && warehouse.holdsFiles(folder)) {
      throw new DatabaseNotEmptyException(name, database);
    }
    warehouse.delete(folder);
  }

  Location folderOf(String database) throws DatabaseNotExistException {
    return warehouse
        .database(database)
        .orElseThrow(() -> new DatabaseNotExistException(name, database));
  }

  private static void requireNotBuiltIn(String database) {
    if (isBuiltIn(database)) {
      throw new DeltaException(
          "The database `" + database + "` is built in and cannot be changed.");
    }
  }
}
