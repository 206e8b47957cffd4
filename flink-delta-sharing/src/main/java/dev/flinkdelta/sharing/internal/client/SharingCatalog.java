package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.catalog.MinimalCatalog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.Factory;

/** The tables that a profile gives access to. It can only be read. */
final class SharingCatalog extends MinimalCatalog {
  private final Shares shares;

  SharingCatalog(String name, String defaultDatabase, Shares shares) {
    super(name, defaultDatabase);
    this.shares = shares;
  }

  @Override
  public void open() {}

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new SharedTableFactory(shares.options().fsOptions()));
  }

  @Override
  public List<String> listDatabases() {
    return shares.databases().toList();
  }

  @Override
  public boolean databaseExists(String database) {
    return shares.hasDatabase(database);
  }

  @Override
  public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
    if (!databaseExists(database)) {
      throw new DatabaseNotExistException(getName(), database);
    }
    return new CatalogDatabaseImpl(Map.of(), null);
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    return shares
        .tables(database)
        .orElseThrow(() -> new DatabaseNotExistException(getName(), database));
  }

  @Override
  public List<String> listViews(String database) {
    return List.of();
  }

  @Override
  public boolean tableExists(ObjectPath table) {
    return shares.table(table, null).isPresent();
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath table) throws TableNotExistException {
    return shares
        .table(table, null)
        .orElseThrow(() -> new TableNotExistException(getName(), table));
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath table, long time) throws TableNotExistException {
    return shares
        .table(table, time)
        .orElseThrow(() -> new TableNotExistException(getName(), table));
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath table) {
    throw noPartitions(table);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath table, CatalogPartitionSpec within) {
    throw noPartitions(table);
  }

  @Override
  public CatalogPartition getPartition(ObjectPath table, CatalogPartitionSpec partition) {
    throw noPartitions(table);
  }

  @Override
  public boolean partitionExists(ObjectPath table, CatalogPartitionSpec partition) {
    throw noPartitions(table);
  }

  @Override
  public void createDatabase(String database, CatalogDatabase description, boolean ignore) {
    throw readOnly(database);
  }

  @Override
  public void alterDatabase(String database, CatalogDatabase description, boolean ignore) {
    throw readOnly(database);
  }

  @Override
  public void dropDatabase(String database, boolean ignore, boolean cascade) {
    throw readOnly(database);
  }

  @Override
  public void createTable(ObjectPath table, CatalogBaseTable declaration, boolean ignore) {
    throw readOnly(table);
  }

  @Override
  public void alterTable(ObjectPath table, CatalogBaseTable declaration, boolean ignore) {
    throw readOnly(table);
  }

  @Override
  public void renameTable(ObjectPath table, String newName, boolean ignore) {
    throw readOnly(table);
  }

  @Override
  public void dropTable(ObjectPath table, boolean ignore) {
    throw readOnly(table);
  }

  private static DeltaException noPartitions(ObjectPath table) {
    return new DeltaException(
        "The partitions of the shared table " + table + " are not listed. Use SELECT DISTINCT.");
  }

  private DeltaException readOnly(Object subject) {
    return new DeltaException(
        "Cannot change %s: the catalog %s shows another's tables, and can only be read. Use a catalog of your own, or a temporary table."
            .formatted(subject, getName()));
  }
}
