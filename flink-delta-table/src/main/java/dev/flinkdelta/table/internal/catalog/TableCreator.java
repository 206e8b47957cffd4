package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.table.internal.command.CreateTable;
import dev.flinkdelta.table.internal.definition.TableDefinitions;
import dev.flinkdelta.table.internal.factory.DeclaredOptions;
import dev.flinkdelta.table.internal.session.Failures;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.jspecify.annotations.Nullable;

/** Creates and replaces what the names of a catalog stand for. */
final class TableCreator {
  private final Warehouse warehouse;
  private final Names names;
  private final boolean keepsTables;

  /** The last argument is false for a catalog without a warehouse, which keeps only names. */
  TableCreator(Warehouse warehouse, Names names, boolean keepsTables) {
    this.warehouse = warehouse;
    this.names = names;
    this.keepsTables = keepsTables;
  }

  /** Returns false if the name is taken. */
  boolean create(ObjectPath name, CatalogBaseTable declaration) {
    if (names.find(name).isPresent()) {
      return false;
    }
    if (declaration instanceof ResolvedCatalogView view) {
      return claim(name, Entry.View.of(view));
    }
    if (!(declaration instanceof ResolvedCatalogTable table)) {
      throw new DeltaException(
          "Cannot create "
              + name
              + ": a Delta catalog takes tables and views, through SQL or a"
              + " TableEnvironment, and no materialized tables.");
    }
    if (!Names.isDelta(table.getOptions())) {
      return claim(name, Entry.Declared.of(table));
    }
    DeclaredOptions declared = DeclaredOptions.withOwnProperties(table.getOptions());
    TableRef target = target(name, declared, null);
    if (declared.path() == null || Names.isPath(name)) {
      forgetFailedAttempt(name);
      return createFiles(target, table, declared);
    }
    DeltaLog log = target.log();
    if (!log.exists() && !OutsideNames.readsThePast(declared)) {
      createFiles(target, table, declared);
    }
    return claim(name, OutsideNames.entryFor(log.latest(), table, declared));
  }

  /** Gives an existing Delta table a new definition and no rows. */
  void replace(ObjectPath name, Placement existing, ResolvedCatalogTable table, boolean orCreate) {
    DeclaredOptions declared = DeclaredOptions.withOwnProperties(table.getOptions());
    TableRef target = target(name, declared, existing);
    CreateTable.replace(
        target.log().latest(), definition(table, declared), existing.isManaged(), orCreate);
    relink(existing, target, declared);
  }

  /** Returns where the rows of a name that is being created or replaced will be. */
  TableRef target(ObjectPath name, DeclaredOptions declared, @Nullable Placement existing) {
    Location given = declared.path();
    Location known;
    if (existing != null) {
      if (existing.table() == null) {
        throw new DeltaException(
            "`" + name.getObjectName() + "` exists and is not a Delta table. Drop it first.");
      }
      known = existing.table().root();
    } else if (given != null && !Names.isPath(name)) {
      known = given;
    } else if (keepsTables || Names.isPath(name)) {
      known = names.folderFor(name);
    } else {
      throw new DeltaException(
          "The catalog has no 'warehouse' to keep "
              + name
              + " in. Set that option in CREATE"
              + " CATALOG, or give the table a 'table-path'.");
    }
    if (given != null && !given.equals(known)) {
      throw new DeltaException(
          name
              + " is at "
              + known
              + ", not at "
              + given
              + ". Leave the location out, or drop the"
              + " table first.");
    }
    return names.locate(known, declared.fsOptions());
  }

  /**
   * Prepares for a job whose first commit creates or replaces the table. Until that commit, nothing
   * done here shows in the catalog.
   */
  void stage(ObjectPath name, TableRef target, DeclaredOptions declared, StagingPurpose purpose) {
    boolean replaces =
        purpose == StagingPurpose.REPLACE_TABLE_AS
            || purpose == StagingPurpose.CREATE_OR_REPLACE_TABLE_AS;
    Optional<Placement> existing = names.find(name);
    if (existing.isPresent()) {
      if (replaces) {
        relink(existing.get(), target, declared);
      } else if (purpose == StagingPurpose.CREATE_TABLE_AS) {
        throw new DeltaException(name + " already exists. Use CREATE OR REPLACE TABLE.");
      }
      return;
    }
    DeltaLog log = target.log();
    if (log.exists() && !replaces) {
      throw new DeltaException(
          "Cannot create "
              + name
              + " from a query: "
              + target
              + " already holds a Delta table."
              + " Use CREATE OR REPLACE TABLE, or another location.");
    }
    CreateTable.requireNoStrangeFiles(target);
    forgetFailedAttempt(name);
    // Marks the folder as a table's, so that the files of a failed job do not stop the next try.
    Failures.write(log.folder(), () -> target.storage().createFolder(log.folder()));
    if (declared.path() != null
        && !Names.isPath(name)
        && !claim(name, new Entry.Link(target.root(), declared.options(), true))) {
      throw new DeltaException("Another session has just created " + name + ".");
    }
  }

  private void relink(Placement existing, TableRef target, DeclaredOptions declared) {
    if (existing.entry() != null) {
      warehouse.replaceEntry(
          existing.folder(), new Entry.Link(target.root(), declared.options(), false));
    }
  }

  private boolean claim(ObjectPath name, Entry entry) {
    if (Names.isPath(name)) {
      throw new DeltaException(
          "The database `delta` holds only Delta tables. Create " + name + " in another.");
    }
    forgetFailedAttempt(name);
    return warehouse.addEntry(names.folderFor(name), entry);
  }

  /** Removes the link of a CREATE TABLE AS that never committed. */
  private void forgetFailedAttempt(ObjectPath name) {
    if (!Names.isPath(name)) {
      Location folder = names.folderFor(name);
      if (warehouse.entry(folder).orElse(null) instanceof Entry.Link link
          && link.pending()
          && !names.locate(link.location()).log().exists()) {
        warehouse.deleteEntry(folder);
      }
    }
  }

  private static boolean createFiles(
      TableRef target, ResolvedCatalogTable table, DeclaredOptions declared) {
    if (table.getResolvedSchema().getColumnCount() == 0) {
      throw new DeltaException(
          "There is no Delta table at "
              + target
              + " to take the columns from. Check the path, or"
              + " list the columns to create one.");
    }
    try {
      CreateTable.create(target, definition(table, declared), declared.path() == null);
      return true;
    } catch (ConcurrentCommitException e) {
      return false;
    }
  }

  static Metadata definition(ResolvedCatalogTable table, DeclaredOptions declared) {
    if (table.getDistribution().isPresent()) {
      throw new DeltaException("Delta tables have no buckets. Leave out DISTRIBUTED.");
    }
    return TableDefinitions.toMetadata(
        table.getResolvedSchema(),
        table.getPartitionKeys(),
        table.getComment(),
        StoredOptions.properties(declared));
  }
}
