package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.cut.CutTable;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.procedure.Procedures;
import dev.flinkdelta.table.internal.session.CatalogedTable;
import dev.flinkdelta.table.internal.session.DeltaCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.system.PartitionsTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionImpl;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.procedures.Procedure;

/**
 * The Flink catalog on any metastore. It caches nothing: each table's log is the only record of its
 * schema, so sessions and other engines always agree.
 */
final class MetastoreCatalog extends DatabaseCatalog implements DeltaCatalog {
  private final NameResolver names;
  private final TableLoader loader;
  private final TableCreator creator;
  private final TableChanger changer;
  private final QueryTargets targets;
  private final MaterializedTables materialized;

  MetastoreCatalog(NameResolver names, String database, Session session) {
    super(names.catalog(), names.metastore(), database);
    this.names = names;
    this.loader = new TableLoader(names, session);
    this.creator = new TableCreator(names);
    this.changer = new TableChanger(names, session);
    this.targets = new QueryTargets(names);
    this.materialized = new MaterializedTables(names, loader, creator, changer);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new CatalogTableFactory(names, creator, materialized));
  }

  @Override
  public List<String> listTables(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    CutName cut = CutName.parse(database).orElse(null);
    if (cut != null) {
      return loader.namesAt(cut);
    }
    return isBuiltIn(database)
        ? List.of()
        : metastore.names(database).stream().filter(name -> !name.equals(CutTable.NAME)).toList();
  }

  @Override
  public List<String> listViews(String database) throws DatabaseNotExistException {
    requireDatabase(database);
    return isBuiltIn(database) || CutName.parse(database).isPresent()
        ? List.of()
        : metastore.views(database);
  }

  @Override
  public List<String> listMaterializedTables(String database) throws DatabaseNotExistException {
    return materialized.among(database, listTables(database));
  }

  @Override
  public boolean tableExists(ObjectPath table) {
    if (!TableLoader.isOfCuts(table) || NameResolver.isPath(table)) {
      return names.exists(table);
    }
    boolean lists = table.getObjectName().equalsIgnoreCase(Cuts.SYSTEM_TABLE);
    return names.exists(
        new ObjectPath(
            CutName.without(table.getDatabaseName()),
            lists ? CutTable.NAME : table.getObjectName()));
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath table) throws TableNotExistException {
    return targets
        .take()
        .or(() -> loader.load(table, null).map(plain -> materialized.describe(table, plain)))
        .orElseThrow(() -> new TableNotExistException(name, table));
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath table, long time) throws TableNotExistException {
    return loader.load(table, time).orElseThrow(() -> new TableNotExistException(name, table));
  }

  @Override
  public void createTable(ObjectPath table, CatalogBaseTable declaration, boolean ignoreIfExists)
      throws TableAlreadyExistException {
    boolean created =
        declaration instanceof ResolvedCatalogMaterializedTable definition
            ? materialized.create(table, definition)
            : targets.postponeCreate(table, declaration) || creator.create(table, declaration);
    if (!created && !ignoreIfExists) {
      throw new TableAlreadyExistException(name, table);
    }
  }

  @Override
  public void replaceTable(ObjectPath table, ResolvedCatalogTable declaration, boolean orCreate) {
    Optional<ResolvedName> existing = names.find(table);
    if (existing.isPresent()) {
      creator.replace(table, existing.get(), declaration, orCreate);
    } else if (!orCreate) {
      throw new DeltaException(
          "There is no " + table + " to replace. Use CREATE OR REPLACE TABLE.");
    } else if (!creator.create(table, declaration)) {
      throw new DeltaException("Another session has just created " + table + ". Try again.");
    }
  }

  @Override
  public void writeTable(
      ObjectPath table,
      DeclaredOptions declared,
      BiConsumer<TableRef, Map<String, String>> writer) {
    new NamedTableWriter(names, creator).write(table, declared, writer);
  }

  @Override
  public void setLocation(ObjectPath table, String path) {
    changer.relocate(names.find(table).orElseThrow(), locateFor(table, path));
  }

  @Override
  public void dropTable(ObjectPath table, boolean ignoreIfNotExists) throws TableNotExistException {
    ResolvedName found = toChange(table, ignoreIfNotExists).orElse(null);
    if (found != null && !targets.postponesDrop(found)) {
      materialized.beforeDrop(table, found);
      changer.drop(found);
    }
  }

  @Override
  public void renameTable(ObjectPath table, String newName, boolean ignoreIfNotExists)
      throws TableNotExistException, TableAlreadyExistException {
    Optional<ResolvedName> existing = toChange(table, ignoreIfNotExists);
    existing.ifPresent(found -> MaterializedTables.requirePlain(table, found, "rename"));
    ObjectPath renamed = new ObjectPath(table.getDatabaseName(), newName);
    if (existing.isPresent() && !changer.rename(existing.get(), renamed)) {
      throw new TableAlreadyExistException(name, renamed);
    }
  }

  @Override
  public void alterTable(ObjectPath table, CatalogBaseTable changed, boolean ignoreIfNotExists)
      throws TableNotExistException {
    alterTable(table, changed, List.of(), ignoreIfNotExists);
  }

  @Override
  public void alterTable(
      ObjectPath table,
      CatalogBaseTable changed,
      List<TableChange> changes,
      boolean ignoreIfNotExists)
      throws TableNotExistException {
    ResolvedName found = toChange(table, ignoreIfNotExists).orElse(null);
    if (found != null && changed instanceof ResolvedCatalogMaterializedTable definition) {
      materialized.alter(table, found, definition, changes);
    } else if (found != null) {
      changer.alter(found, changed, changes);
    }
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath table)
      throws TableNotExistException, TableNotPartitionedException {
    return listPartitions(table, new CatalogPartitionSpec(Map.of()));
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath table, CatalogPartitionSpec within)
      throws TableNotExistException, TableNotPartitionedException {
    CatalogBaseTable plain =
        loader.load(table, null).orElseThrow(() -> new TableNotExistException(name, table));
    if (!(plain instanceof CatalogedTable found)) {
      throw new TableNotPartitionedException(name, table);
    }
    Snapshot snapshot = found.snapshot() == null ? found.ref().log().latest() : found.snapshot();
    List<String> columns = snapshot.metadata().partitionSchema().names();
    if (columns.isEmpty()) {
      throw new TableNotPartitionedException(name, table);
    }
    Map<String, String> wanted = within.getPartitionSpec();
    if (!columns.containsAll(wanted.keySet())) {
      throw new DeltaException(
          table + " is partitioned by " + columns + ", not " + wanted.keySet());
    }
    return PartitionsTable.list(snapshot).stream()
        .filter(values -> values.entrySet().containsAll(wanted.entrySet()))
        .map(CatalogPartitionSpec::new)
        .toList();
  }

  @Override
  public boolean partitionExists(ObjectPath table, CatalogPartitionSpec partition) {
    try {
      return listPartitions(table).contains(partition);
    } catch (TableNotExistException | TableNotPartitionedException e) {
      return false;
    }
  }

  @Override
  public CatalogPartition getPartition(ObjectPath table, CatalogPartitionSpec partition)
      throws PartitionNotExistException {
    if (!partitionExists(table, partition)) {
      throw new PartitionNotExistException(name, table, partition);
    }
    return new CatalogPartitionImpl(Map.of(), null);
  }

  @Override
  public List<String> listProcedures(String database) {
    return database.equalsIgnoreCase(Procedures.DATABASE) ? Procedures.names() : List.of();
  }

  @Override
  public Procedure getProcedure(ObjectPath procedure) throws ProcedureNotExistException {
    return Procedures.find(procedure.getObjectName(), new ProcedureTables(this, names))
        .filter(found -> procedure.getDatabaseName().equalsIgnoreCase(Procedures.DATABASE))
        .orElseThrow(() -> new ProcedureNotExistException(name, procedure));
  }

  @Override
  public TableRef locate(String path) {
    return names.locate(Location.parse(path));
  }

  @Override
  public TableRef locateFor(ObjectPath table, String path) {
    return names.locateFor(table, Location.parse(path));
  }

  @Override
  public void remember(TableRef table) {
    names.remember(table);
  }

  private Optional<ResolvedName> toChange(ObjectPath table, boolean mayBeAbsent)
      throws TableNotExistException {
    Optional<ResolvedName> found =
        TableLoader.isOfCuts(table) ? Optional.empty() : names.find(table);
    if (found.isEmpty() && tableExists(table)) {
      throw new DeltaException(table + " can only be read. Name the table itself.");
    } else if (found.isEmpty() && !mayBeAbsent) {
      throw new TableNotExistException(name, table);
    }
    return found.map(ResolvedName::requireOurs);
  }
}
