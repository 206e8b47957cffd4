package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * The metastore that is only a folder. A managed table is registered by its log alone, whoever
 * wrote it, and any other name by a file.
 */
final class FolderMetastore implements Metastore {
  static final String TYPE = "folder";
  private static final String WAREHOUSE = "warehouse";

  private final Warehouse warehouse;
  private final Function<Location, TableRef> locator;

  /** Without a warehouse, names are kept in a temporary folder, and tables are not. */
  private final boolean isTemporary;

  static final class Provider implements MetastoreProvider {
    @Override
    public String type() {
      return TYPE;
    }

    @Override
    public List<String> optionKeys() {
      return List.of(WAREHOUSE);
    }

    @Override
    public Metastore open(Map<String, String> options, Function<Location, TableRef> locator) {
      return new FolderMetastore(options, locator);
    }
  }

  private FolderMetastore(Map<String, String> options, Function<Location, TableRef> locator) {
    Path scratch =
        Path.of(System.getProperty("java.io.tmpdir"), "flink-delta-names-" + UUID.randomUUID());
    String root = options.getOrDefault(WAREHOUSE, scratch.toString());
    this.warehouse = new Warehouse(TableRef.of(root, options), locator);
    this.locator = locator;
    this.isTemporary = !options.containsKey(WAREHOUSE);
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public List<String> databases() {
    return warehouse.databases();
  }

  @Override
  public Optional<Database> database(String name) {
    return warehouse.database(name).map(warehouse::describe);
  }

  @Override
  public boolean databaseExists(String name) {
    return warehouse.database(name).isPresent();
  }

  @Override
  public boolean createDatabase(String name, Database database) {
    if (databaseExists(name)) {
      return false;
    }
    warehouse.putDatabase(name, database);
    return true;
  }

  @Override
  public void alterDatabase(String name, Database database) {
    warehouse.putDatabase(name, database);
  }

  @Override
  public boolean dropDatabase(String name, boolean cascade) {
    if (name.equalsIgnoreCase(DEFAULT_DATABASE)) {
      throw new DeltaException(
          "The database `default` is the warehouse itself and stays. Drop its tables one by one.");
    }
    Location folder = databaseFolder(name);
    if (!cascade && warehouse.holdsFiles(folder)) {
      return false;
    }
    warehouse.delete(folder);
    return true;
  }

  @Override
  public List<String> names(String database) {
    Location folder = databaseFolder(database);
    return warehouse.tableFolders(folder).stream()
        .filter(name -> inFolder(folder.child(name)).isPresent())
        .toList();
  }

  @Override
  public Optional<Entry> find(ObjectName name) {
    return warehouse
        .database(name.database())
        .flatMap(database -> warehouse.existingFolder(database, name.name()))
        .flatMap(this::inFolder);
  }

  @Override
  public Reservation reserve(ObjectName name) {
    if (isTemporary) {
      throw new DeltaException(
          "The catalog has no 'warehouse' to keep %s in. Set that option in CREATE CATALOG, or give the table a 'table-path'."
              .formatted(name));
    }
    return new Reservation(locator.apply(folder(name)), Map.of());
  }

  @Override
  public boolean register(ObjectName name, Entry.Table table) {
    Location folder = withoutFailedAttempt(name);
    // A link may lead into its own folder, where the new log is not another table's.
    boolean mayAdd = table.table().root().equals(folder) || inFolder(folder).isEmpty();
    if (table instanceof Entry.External
        && mayAdd
        && warehouse.addEntry(folder, new EntryFile(table, false))) {
      return true;
    }
    return inFolder(folder).orElse(null) instanceof Entry.Table found
        && found.table().root().equals(table.table().root());
  }

  @Override
  public boolean registerInAdvance(ObjectName name, Entry.Table table) {
    Location folder = withoutFailedAttempt(name);
    if (table instanceof Entry.External
        && !warehouse.addEntry(folder, new EntryFile(table, true))) {
      throw new DeltaException("Another session has just created " + name + ".");
    }
    return true;
  }

  @Override
  public boolean define(ObjectName name, Entry.Definition definition) {
    Location folder = withoutFailedAttempt(name);
    // A declaration may describe the table in its own folder, so a log there takes the name only
    // from a view.
    return !(definition instanceof Entry.View && inFolder(folder).isPresent())
        && warehouse.addEntry(folder, new EntryFile(definition, false));
  }

  @Override
  public void replace(ObjectName name, Entry entry) {
    warehouse.replaceEntry(folder(name), new EntryFile(entry, false));
  }

  @Override
  public void drop(ObjectName name) {
    Location folder = folder(name);
    Entry entry = inFolder(folder).orElse(null);
    if (entry instanceof Entry.Managed) {
      warehouse.delete(folder);
    } else if (entry != null) {
      warehouse.deleteEntry(folder);
    }
  }

  @Override
  public boolean rename(ObjectName name, String newName) {
    Location from = folder(name);
    Location to = withoutFailedAttempt(new ObjectName(name.database(), newName));
    Entry entry = inFolder(from).orElseThrow(() -> new DeltaException(name + " is gone."));
    if (inFolder(to).isPresent()) {
      return false;
    } else if (!(entry instanceof Entry.Managed)) {
      if (!warehouse.addEntry(to, new EntryFile(entry, false))) {
        return false;
      }
      warehouse.deleteEntry(from);
    } else if (warehouse.movesAtomically()) {
      warehouse.move(from, to);
    } else {
      throw new DeltaException(
          "Cannot rename %s: this store cannot move a folder in one step, and a failure would tear the table. Copy it with CREATE TABLE AS, or add a second name with CREATE TABLE name LOCATION '...'."
              .formatted(from));
    }
    return true;
  }

  @Override
  public void close() {
    if (isTemporary && warehouse.holdsFiles(warehouse.root())) {
      warehouse.delete(warehouse.root());
    }
  }

  private Optional<Entry> inFolder(Location folder) {
    Optional<EntryFile> file = warehouse.entry(folder).filter(found -> !found.leadsNowhere());
    if (file.isPresent()) {
      return file.map(EntryFile::entry);
    }
    TableRef table = locator.apply(folder);
    return table.log().exists() ? Optional.of(new Entry.Managed(table)) : Optional.empty();
  }

  /** Returns a name's folder, having removed the link of a CREATE TABLE AS that never committed. */
  private Location withoutFailedAttempt(ObjectName name) {
    Location folder = folder(name);
    if (warehouse.entry(folder).filter(EntryFile::leadsNowhere).isPresent()) {
      warehouse.deleteEntry(folder);
    }
    return folder;
  }

  private Location folder(ObjectName name) {
    return warehouse.folderFor(databaseFolder(name.database()), name.name());
  }

  private Location databaseFolder(String name) {
    return warehouse
        .database(name)
        .orElseThrow(() -> new DeltaException("There is no database `" + name + "`."));
  }
}
