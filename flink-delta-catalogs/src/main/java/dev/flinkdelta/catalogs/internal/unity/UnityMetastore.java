package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.DatabaseContent;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.MetastoreProvider;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaRenameTableRequest;
import io.unitycatalog.client.delta.model.DeltaTableMetadata;
import io.unitycatalog.client.model.TableInfo;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** One catalog of a Unity server, whose schemas are the databases. It keeps no views of ours. */
public final class UnityMetastore implements Metastore {
  private static final String TYPE = "unity";

  private final UnityClient client;
  private final UnitySchemas schemas;
  private final UnityTables tables;

  /** Serves {@code 'catalog-type' = 'unity'}. */
  public static final class Provider implements MetastoreProvider {
    @Override
    public String type() {
      return TYPE;
    }

    @Override
    public List<String> optionKeys() {
      return UnitySettings.KEYS;
    }

    @Override
    public Metastore open(Map<String, String> options, Function<Location, TableRef> locator) {
      return new UnityMetastore(UnityClient.of(UnitySettings.of(options)), locator);
    }
  }

  private interface Step<T> {
    T run() throws IOException;
  }

  private UnityMetastore(UnityClient client, Function<Location, TableRef> locator) {
    this.client = client;
    this.schemas = new UnitySchemas(client);
    this.tables = new UnityTables(client, locator);
  }

  @Override
  public String type() {
    return TYPE;
  }

  @Override
  public List<String> databases() {
    return attempt("list", "*", schemas::names);
  }

  @Override
  public Optional<Database> database(String name) {
    return attempt("look up", name, () -> schemas.find(name))
        .map(s -> new Database(s.getComment(), requireNonNullElse(s.getProperties(), Map.of())));
  }

  @Override
  public boolean createDatabase(String name, Database database) {
    return attempt("create", name, () -> schemas.create(valid(name), database));
  }

  @Override
  public void alterDatabase(String name, Database database) {
    attempt("alter", name, () -> schemas.alter(name, database));
  }

  @Override
  public boolean dropDatabase(String name, boolean cascade) {
    return DatabaseContent.drop(this, name, cascade)
        && attempt("drop", name, () -> schemas.drop(name));
  }

  @Override
  public List<String> names(String database) {
    return attempt("list", database, () -> schemas.tables(schemas.require(database))).stream()
        .map(TableInfo::getName)
        .toList();
  }

  @Override
  public List<String> views(String database) {
    return List.of();
  }

  @Override
  public Optional<Entry> find(ObjectName name) {
    return attempt("look up", name, () -> tables.find(name))
        .map(found -> attempt("look up", name, () -> tables.entry(found)));
  }

  @Override
  public Reservation reserve(ObjectName name) {
    valid(name.name());
    return attempt("create", name, () -> tables.reserve(name));
  }

  @Override
  public TableRef prepareExternal(ObjectName name, TableRef table) {
    valid(name.name());
    if (table.root().scheme().equals("s3a")) {
      throw new DeltaException(
          "Cannot create %s at %s: Unity Catalog knows no s3a://. Write s3:// instead."
              .formatted(name, table));
    }
    return table.withBackend(new UnnamedBackend(client));
  }

  @Override
  public boolean register(ObjectName name, Entry.Table table) {
    valid(name.name());
    return attempt("create", name, () -> tables.register(name, table));
  }

  @Override
  public void replace(ObjectName name, Entry entry) {
    UnityTables.Found found = require(name);
    DeltaTableMetadata delta = found.delta();
    if (delta == null || !(entry instanceof Entry.External external)) {
      throw new DeltaException("Cannot change " + name + ": it is not an external Delta table.");
    } else if (!UnityTable.parseLocation(delta.getLocation()).equals(external.table().root())) {
      throw new DeltaException(
          "Cannot set the location of %s: Unity Catalog never moves a name. Drop it, and create it again with the new LOCATION."
              .formatted(name));
    }
    attempt("alter", name, () -> tables.setOptions(found, delta, external.options()));
  }

  /** The catalog deletes the files of a managed table, in its own time. */
  @Override
  public void drop(ObjectName name) {
    UnityTables.Found found = require(name);
    UnityClient.Request<?> request =
        () -> client.tables.deleteTableWithHttpInfo(client.catalog(), found.schema(), found.name());
    attempt("drop", name, () -> client.change(request));
  }

  @Override
  public boolean rename(ObjectName name, String newName) {
    UnityTables.Found found = require(name);
    if (find(new ObjectName(name.database(), valid(newName))).isPresent()) {
      return false;
    }
    DeltaRenameTableRequest to = new DeltaRenameTableRequest().newName(newName);
    UnityClient.Request<?> request =
        () ->
            client.tables.renameTableWithHttpInfo(
                client.catalog(), found.schema(), found.name(), to);
    attempt("rename", name, () -> client.change(request));
    return true;
  }

  @Override
  public void close() {}

  private UnityTables.Found require(ObjectName name) {
    return attempt("look up", name, () -> tables.find(name))
        .orElseThrow(() -> new DeltaException(name + " is no longer in " + client + "."));
  }

  private static String valid(String name) {
    if (!UnityClient.isName(name)) {
      throw new DeltaException(
          "`%s` cannot name a table or schema in Unity Catalog. Use at most 255 letters, digits, underscores and hyphens."
              .formatted(name));
    }
    return name;
  }

  private <T> T attempt(String verb, Object name, Step<T> step) {
    try {
      return step.run();
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot %s %s.%s: %s.".formatted(verb, client.catalog(), name, e.getMessage()), e);
    }
  }
}
