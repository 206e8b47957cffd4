package dev.flinkdelta.catalogs.internal.hivestyle;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.DatabaseContent;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The metastore on a Hive metastore or on Glue.
 *
 * <p>A name is entered after its log exists and removed before its files go, so no crash leaves a
 * name without a table. What a crash can leave is a folder without a name, which is never reused.
 */
public final class HiveStyleMetastore implements Metastore {
  public static final String WAREHOUSE = "warehouse";

  /** Tells a database that this call made, before its reply was lost, from anyone else's. */
  private static final String CREATION_ID = "flink-delta.creation-id";

  private final CatalogServer server;
  private final Function<Location, TableRef> locator;
  private final TableFolders folders;
  private final CatalogClient client;

  public HiveStyleMetastore(
      CatalogServer server, Map<String, String> options, Function<Location, TableRef> locator) {
    this.server = server;
    this.locator = locator;
    this.folders = new TableFolders(options.get(WAREHOUSE), locator);
    this.client = server.connect();
  }

  @Override
  public String type() {
    return server.type();
  }

  @Override
  public List<String> databases() {
    return client.databases();
  }

  @Override
  public Optional<Database> database(String name) {
    return client.database(lower(name)).map(found -> withCreationId(found.description(), null));
  }

  @Override
  public boolean createDatabase(String name, Database database) {
    String stored = TableFolders.requireValid(lower(name));
    String id = UUID.randomUUID().toString();
    String location = folders.inWarehouse(stored).map(Registrations::uri).orElse(null);
    return client.createDatabase(stored, new StoredDatabase(withCreationId(database, id), location))
        || client
            .database(stored)
            .filter(found -> id.equals(found.description().properties().get(CREATION_ID)))
            .isPresent();
  }

  @Override
  public void alterDatabase(String name, Database database) {
    client.alterDatabase(lower(name), database);
  }

  @Override
  public boolean dropDatabase(String name, boolean cascade) {
    if (!DatabaseContent.drop(this, name, cascade)) {
      return false;
    }
    client.dropDatabase(lower(name));
    return true;
  }

  @Override
  public List<String> names(String database) {
    return client.names(lower(database));
  }

  @Override
  public List<String> views(String database) {
    return client.views(lower(database));
  }

  @Override
  public Optional<Entry> find(ObjectName name) {
    return client.table(lower(name)).map(stored -> entry(lower(name), stored));
  }

  @Override
  public Reservation reserve(ObjectName name) {
    StoredDatabase database =
        client
            .database(lower(name.database()))
            .orElseThrow(
                () -> new DeltaException("There is no database `" + name.database() + "`."));
    return new Reservation(folders.unused(lower(name), database), Map.of());
  }

  @Override
  public boolean register(ObjectName name, Entry.Table table) {
    return create(name, registration(table))
        || (find(name).orElse(null) instanceof Entry.Table found
            && found.table().root().equals(table.table().root()));
  }

  @Override
  public boolean define(ObjectName name, Entry.Definition definition) {
    // Other engines know nothing of a declaration, and see the Delta table that it describes.
    StoredTable stored =
        Registrations.root(definition)
            .map(root -> registration(new Entry.External(locator.apply(root), Map.of())))
            .orElseGet(() -> Registrations.placeholder(definition));
    return create(name, Registrations.withDefinition(stored, definition))
        || find(name).filter(definition::equals).isPresent();
  }

  @Override
  public TableRef declaredTable(ObjectName name, TableRef byPath) {
    return withBackend(byPath, new ColumnCopyingBackend(server, lower(name), List.of(), List.of()));
  }

  @Override
  public void replace(ObjectName name, Entry entry) {
    if (!client.alterTable(lower(name), stored -> replaced(stored, entry))) {
      throw new DeltaException("Cannot change " + name + ": it is no longer in " + server + ".");
    }
  }

  @Override
  public void drop(ObjectName name) {
    Entry entry = find(name).orElse(null);
    client.dropTable(lower(name));
    if (entry instanceof Entry.Managed managed) {
      TableFolders.delete(name, managed.table());
    }
  }

  @Override
  public boolean rename(ObjectName name, String newName) {
    String wanted = TableFolders.requireValid(lower(newName));
    if (client.table(new ObjectName(lower(name.database()), wanted)).isPresent()) {
      return false;
    }
    if (client.table(lower(name)).filter(Registrations::movesWithItsName).isPresent()) {
      throw new DeltaException(
          "Cannot rename %s: %s would move its folder from under its writers. Rename it with the engine that made it."
              .formatted(name, server));
    }
    client.renameTable(lower(name), wanted);
    return true;
  }

  @Override
  public void close() {
    client.close();
  }

  private Entry entry(ObjectName name, StoredTable stored) {
    LogBackend backend =
        new ColumnCopyingBackend(server, name, stored.columns(), stored.partitionKeys());
    try {
      return Registrations.entry(stored, locator.andThen(table -> withBackend(table, backend)));
    } catch (DeltaException e) {
      throw new DeltaException("Cannot use " + backend + ". " + e.getMessage(), e);
    }
  }

  private boolean create(ObjectName name, StoredTable stored) {
    TableFolders.requireValid(lower(name.name()));
    return client.createTable(lower(name), stored);
  }

  private StoredTable registration(Entry.Table table) {
    StructType schema = table.table().log().latest().schema();
    return Registrations.of(
        table, HiveColumns.of(schema, List.of(), List.of(), server.columnLimits()));
  }

  /** Keeps what other engines have noted in the table's parameters. */
  private StoredTable replaced(StoredTable stored, Entry entry) {
    if (entry instanceof Entry.Table table) {
      return Registrations.root(stored).equals(Optional.of(table.table().root()))
          ? stored.withParameters(Registrations.withOptions(stored.parameters(), table))
          : registration(table);
    }
    return Registrations.withDefinition(stored, (Entry.Definition) entry);
  }

  private static TableRef withBackend(TableRef table, LogBackend backend) {
    return new TableRef(table.root(), table.fsOptions(), backend);
  }

  private static Database withCreationId(Database database, @Nullable String id) {
    Map<String, String> properties = new HashMap<>(database.properties());
    properties.compute(CREATION_ID, (key, old) -> id);
    return new Database(database.comment(), properties);
  }

  private static ObjectName lower(ObjectName name) {
    return new ObjectName(lower(name.database()), lower(name.name()));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
