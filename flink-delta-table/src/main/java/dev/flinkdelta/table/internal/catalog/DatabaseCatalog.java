package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.table.internal.procedure.Procedures;
import dev.flinkdelta.table.internal.session.PathCatalog;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;

/**
 * The databases of a Delta catalog: the metastore's, and the built-in {@code delta} and {@code
 * sys}.
 */
abstract class DatabaseCatalog extends MinimalCatalog {
  final Metastore metastore;

  DatabaseCatalog(String name, Metastore metastore, String defaultDatabase) {
    super(name, defaultDatabase);
    this.metastore = metastore;
  }

  static boolean isBuiltIn(String database) {
    return database.equalsIgnoreCase(PathCatalog.DATABASE)
        || database.equalsIgnoreCase(Procedures.DATABASE);
  }

  @Override
  public void open() {
    if (!databaseExists(getDefaultDatabase())) {
      metastore.createDatabase(getDefaultDatabase(), new Database(null, Map.of()));
    }
  }

  @Override
  public void close() {
    metastore.close();
  }

  @Override
  public List<String> listDatabases() {
    return metastore.databases();
  }

  @Override
  public boolean databaseExists(String database) {
    return isBuiltIn(database) || metastore.databaseExists(CutName.without(database));
  }

  @Override
  public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
    return isBuiltIn(database)
        ? new CatalogDatabaseImpl(Map.of(), "Built in")
        : metastore
            .database(CutName.without(database))
            .map(found -> new CatalogDatabaseImpl(found.properties(), found.comment()))
            .orElseThrow(() -> new DatabaseNotExistException(name, database));
  }

  @Override
  public void createDatabase(String database, CatalogDatabase description, boolean ignoreIfExists)
      throws DatabaseAlreadyExistException {
    boolean created =
        !isBuiltIn(database) && metastore.createDatabase(database, toStore(description));
    if (!created && !ignoreIfExists) {
      throw new DatabaseAlreadyExistException(name, database);
    }
  }

  @Override
  public void alterDatabase(String database, CatalogDatabase description, boolean ignoreIfNotExists)
      throws DatabaseNotExistException {
    requireNotBuiltIn(database);
    if (databaseExists(database)) {
      metastore.alterDatabase(database, toStore(description));
    } else if (!ignoreIfNotExists) {
      throw new DatabaseNotExistException(name, database);
    }
  }

  @Override
  public void dropDatabase(String database, boolean ignoreIfNotExists, boolean cascade)
      throws DatabaseNotExistException, DatabaseNotEmptyException {
    requireNotBuiltIn(database);
    if (ignoreIfNotExists && !databaseExists(database)) {
      return;
    }
    requireDatabase(database);
    if (!metastore.dropDatabase(database, cascade)) {
      throw new DatabaseNotEmptyException(name, database);
    }
  }

  void requireDatabase(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(name, database);
    }
  }

  private static Database toStore(CatalogDatabase description) {
    return new Database(description.getComment(), description.getProperties());
  }

  private static void requireNotBuiltIn(String database) {
    if (CutName.parse(database).isPresent()) {
      throw new DeltaException("`" + database + "` can only be read. Name the database itself.");
    } else if (isBuiltIn(database)) {
      throw new DeltaException(
          "The database `" + database + "` is built in and cannot be changed.");
    }
  }
}
