package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.partition.PartitionRules;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.table.internal.Staging;
import dev.flinkdelta.table.internal.command.CreateTable;
import dev.flinkdelta.table.internal.definition.TableDefinitions;
import dev.flinkdelta.table.internal.definition.UpsertRules;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.sink.RecordsTableSink;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.jspecify.annotations.Nullable;

/** Creates and replaces what the names of a catalog stand for. */
final class TableCreator {
  private final NameResolver names;
  private final Metastore metastore;

  TableCreator(NameResolver names) {
    this.names = names;
    this.metastore = names.metastore();
  }

  /** Returns false if the name is taken. */
  boolean create(ObjectPath name, CatalogBaseTable declaration) {
    if (names.find(name).isPresent()) {
      return false;
    }
    if (declaration instanceof ResolvedCatalogView view) {
      return claim(name, DefinitionTexts.of(view, names.catalog()));
    }
    if (!(declaration instanceof ResolvedCatalogTable table)) {
      throw new DeltaException(
          "Cannot create "
              + name
              + ": a Delta catalog takes tables and views only through SQL or a TableEnvironment.");
    }
    if (!NameResolver.isDelta(table.getOptions())) {
      return claim(name, DefinitionTexts.of(table));
    }
    if (RecordsTableSink.isAskedFor(table.getOptions())) {
      throw new DeltaException(
          "Cannot create %s: with 'sink.records' its columns are not a table's, so a Delta catalog cannot keep it. Create it as TEMPORARY."
              .formatted(name));
    }
    DeclaredOptions declared = DeclaredOptions.of(table);
    NewTable target = target(name, declared, null);
    DeltaLog log = target.table().log();
    if (NameResolver.isPath(name)) {
      return createFiles(target.table(), table, declared);
    }
    if (declared.path() == null) {
      return createManaged(target, table, target.complete(declared));
    }
    if (!log.exists() && !ExternalEntries.readsThePast(declared)) {
      createFiles(target.table(), table, declared);
    }
    return claim(name, ExternalEntries.entryFor(log.latest(), table, declared));
  }

  /** Gives an existing Delta table a new definition and no rows. */
  void replace(
      ObjectPath name, ResolvedName existing, ResolvedCatalogTable table, boolean orCreate) {
    DeclaredOptions declared = DeclaredOptions.of(table);
    TableRef target = target(name, declared, existing).table();
    CreateTable.replace(
        target.log().latest(), writable(target, table, declared), existing.isManaged(), orCreate);
    relink(existing, target, declared);
  }

  /** Returns where the rows of a name will be, which for a new managed table reserves a place. */
  NewTable target(ObjectPath name, DeclaredOptions declared, @Nullable ResolvedName existing) {
    Location given = declared.path();
    TableRef known;
    Map<String, String> required = Map.of();
    if (existing != null) {
      MaterializedTables.requirePlain(name, existing, "replace");
      known = existing.requireOurs().table();
      if (known == null) {
        throw new DeltaException(
            "`" + name.getObjectName() + "` exists and is not a Delta table. Drop it first.");
      }
    } else if (NameResolver.isPath(name)) {
      if (!SuffixedName.parse(name.getObjectName()).isPlain()) {
        throw new DeltaException(
            "Cannot create a table at %s: the end of the path would be read as a version or a system table. Choose another."
                .formatted(name.getObjectName()));
      }
      known = names.locate(Location.parse(name.getObjectName()));
    } else if (given != null) {
      inDatabase(name);
      known = names.locateFor(name, given);
    } else {
      Reservation reservation = metastore.reserve(inDatabase(name));
      known = reservation.table();
      required = reservation.properties();
    }
    if (given != null && !given.equals(known.root())) {
      throw new DeltaException(
          name
              + " is at "
              + known
              + ", not at "
              + given
              + ". Leave the location out, or drop the"
              + " table first.");
    }
    return new NewTable(name, names.withCredentials(known, declared.fsOptions()), required);
  }

  /**
   * Prepares for a job whose first commit creates or replaces the table. Until that commit, nothing
   * done here shows in the catalog.
   */
  Staging stage(
      NewTable created,
      ResolvedCatalogTable table,
      DeclaredOptions declared,
      StagingPurpose purpose) {
    writable(created.table(), table, declared);
    ObjectPath name = created.name();
    TableRef target = created.table();
    boolean replaces =
        purpose == StagingPurpose.REPLACE_TABLE_AS
            || purpose == StagingPurpose.CREATE_OR_REPLACE_TABLE_AS;
    Optional<ResolvedName> existing = names.find(name);
    if (existing.isPresent()) {
      if (replaces) {
        relink(existing.get(), target, declared);
      } else if (purpose == StagingPurpose.CREATE_TABLE_AS) {
        throw new DeltaException(name + " already exists. Use CREATE OR REPLACE TABLE.");
      }
      return Staging.NOTHING_LEFT;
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
    TableCreation.requireNoStrangeFiles(target);
    TableCreation.claimFolder(target);
    ObjectName stored = NameResolver.inMetastore(name);
    Entry.Table entry = created.entry(declared);
    return NameResolver.isPath(name) || metastore.registerInAdvance(stored, entry)
        ? Staging.NOTHING_LEFT
        : Staging.register(names.options(), stored, entry);
  }

  /** Commits version 0 and registers it. A crash between the two is finished by the next call. */
  private boolean createManaged(
      NewTable target, ResolvedCatalogTable table, DeclaredOptions declared) {
    if (!createFiles(target.table(), table, declared)) {
      if (names.find(target.name()).isPresent()) {
        return false;
      }
      Snapshot left = target.table().log().latest();
      if (left.version() > 0
          || !ExternalEntries.isWhatCreateMakes(left, definition(table, declared))) {
        throw new DeltaException(
            "Cannot create %s: its folder %s holds another Delta table, which has no name. Delete that, or name it with CREATE TABLE name LOCATION '...'."
                .formatted(target.name(), target.table()));
      }
    }
    return claim(target.name(), target.entry(declared));
  }

  private void relink(ResolvedName existing, TableRef target, DeclaredOptions declared) {
    if (existing.isLink()) {
      metastore.replace(existing.name(), new Entry.External(target, declared.options()));
    }
  }

  private boolean claim(ObjectPath name, Entry entry) {
    if (NameResolver.isPath(name)) {
      throw new DeltaException(
          "The database `delta` holds only Delta tables. Create " + name + " in another.");
    }
    return entry instanceof Entry.Table table
        ? metastore.register(inDatabase(name), table)
        : metastore.define(inDatabase(name), (Entry.Definition) entry);
  }

  private ObjectName inDatabase(ObjectPath name) {
    if (!metastore.databaseExists(name.getDatabaseName())) {
      throw new DeltaException(
          "There is no database `%s` to hold %s. Run CREATE DATABASE first."
              .formatted(name.getDatabaseName(), name.getObjectName()));
    }
    return NameResolver.inMetastore(name);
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
      CreateTable.create(target, writable(target, table, declared), declared.path() == null);
      return true;
    } catch (ConcurrentCommitException e) {
      return false;
    }
  }

  /** Refuses a table into which no row could ever be written. */
  static void requireWritable(TableRef table, Metadata metadata, DeclaredOptions declared) {
    Optional<String> problem =
        UpsertRules.problem(metadata, declared.options().get(UpsertRules.ORDERING))
            .or(() -> PartitionRules.problem(metadata, Configuration.fromMap(declared.options())));
    if (problem.isPresent()) {
      throw new DeltaException("Cannot create " + table + ". " + problem.get());
    }
  }

  private static Metadata writable(
      TableRef target, ResolvedCatalogTable table, DeclaredOptions declared) {
    Metadata metadata = definition(table, declared);
    FilledColumns.requireValid(target.root(), metadata);
    requireWritable(target, metadata, declared);
    return metadata;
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
