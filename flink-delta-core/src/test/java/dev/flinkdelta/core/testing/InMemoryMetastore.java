package dev.flinkdelta.core.testing;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.DatabaseContent;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.MetastoreProvider;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.storage.StorageProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/**
 * A metastore that behaves as a server would: a name counts only once it is registered, version 0
 * needs a property, and there are no views and no renames. A managed table opens only through its
 * handle, whose backend alone has the {@link #SECRET}. All that have the same warehouse share their
 * names.
 */
public final class InMemoryMetastore implements Metastore {
  public static final String TYPE = "test";
  public static final String SECRET = "vended-secret";
  public static final String REQUIRED_PROPERTY = "test.reservedFor";
  private static final String SECRET_KEY = "fs.guarded.key";
  private static final Map<String, Map<String, Content>> SERVERS = new ConcurrentHashMap<>();

  private final String warehouse;
  private final Function<Location, TableRef> locator;
  private final Map<String, Content> databases;

  private record Content(Database description, Map<String, Entry> names) {}

  private record Vending(LogBackend files) implements LogBackend {
    @Override
    public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
      return files.commit(table, version, actions);
    }

    @Override
    public Map<String, String> storageOptions(TableRef table) {
      return Map.of(SECRET_KEY, SECRET);
    }
  }

  /** Serves {@code 'catalog-type' = 'test'}. */
  public static final class Provider implements MetastoreProvider {
    @Override
    public String type() {
      return TYPE;
    }

    @Override
    public List<String> optionKeys() {
      return List.of("warehouse");
    }

    @Override
    public Metastore open(Map<String, String> options, Function<Location, TableRef> locator) {
      return new InMemoryMetastore(options.getOrDefault("warehouse", ""), locator);
    }
  }

  /** The local disk under the scheme {@code guarded}, for those who have the secret. */
  public static final class GuardedDisk implements StorageProvider {
    @Override
    public boolean serves(String scheme) {
      return scheme.equals("guarded");
    }

    @Override
    public Storage open(Map<String, String> options) {
      if (!SECRET.equals(options.get(SECRET_KEY))) {
        throw new DeltaException("This handle is not the metastore's.");
      }
      return new LocalStorage();
    }
  }

  private InMemoryMetastore(String warehouse, Function<Location, TableRef> locator) {
    this.warehouse = warehouse;
    this.locator = locator;
    this.databases = SERVERS.computeIfAbsent(warehouse, key -> inAnyCase());
  }

  /** Enters a name as another engine would. */
  public void put(ObjectName name, Entry entry) {
    content(name.database()).names().put(name.name(), entry);
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public List<String> databases() {
    return List.copyOf(databases.keySet());
  }

  @Override
  public Optional<Database> database(String name) {
    return Optional.ofNullable(databases.get(name)).map(Content::description);
  }

  @Override
  public boolean createDatabase(String name, Database database) {
    return databases.putIfAbsent(name, new Content(database, inAnyCase())) == null;
  }

  @Override
  public void alterDatabase(String name, Database database) {
    databases.put(name, new Content(database, content(name).names()));
  }

  @Override
  public boolean dropDatabase(String name, boolean cascade) {
    if (!DatabaseContent.drop(this, name, cascade)) {
      return false;
    }
    databases.remove(name);
    return true;
  }

  @Override
  public List<String> names(String database) {
    return List.copyOf(content(database).names().keySet());
  }

  @Override
  public Optional<Entry> find(ObjectName name) {
    return Optional.ofNullable(databases.get(name.database()))
        .map(found -> found.names().get(name.name()));
  }

  @Override
  public Reservation reserve(ObjectName name) {
    TableRef table = locator.apply(new Location("guarded", "", warehouse + "/" + name));
    return new Reservation(
        new TableRef(table.root(), table.fsOptions(), new Vending(table.backend())),
        Map.of(REQUIRED_PROPERTY, name.toString()));
  }

  @Override
  public boolean register(ObjectName name, Entry.Table table) {
    Map<String, String> properties = table.table().log().latest().metadata().configuration();
    if (table instanceof Entry.Managed && !properties.containsKey(REQUIRED_PROPERTY)) {
      throw new DeltaException(name + " lacks the properties of its reservation.");
    }
    Entry before = content(name.database()).names().putIfAbsent(name.name(), table);
    return before == null
        || (before instanceof Entry.Table same && same.table().root().equals(table.table().root()));
  }

  @Override
  public void replace(ObjectName name, Entry entry) {
    put(name, entry);
  }

  @Override
  public void drop(ObjectName name) {
    if (content(name.database()).names().remove(name.name()) instanceof Entry.Managed managed) {
      try {
        managed.table().storage().deleteRecursively(managed.table().root());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Override
  public void close() {}

  private Content content(String database) {
    return Objects.requireNonNull(databases.get(database), database);
  }

  private static <T> Map<String, T> inAnyCase() {
    return new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  }
}
