package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.catalogs.internal.hivestyle.CatalogClient;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredDatabase;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.ClientCapabilities;
import org.apache.hadoop.hive.metastore.api.ClientCapability;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;

/** The client of a Hive metastore. It sends only requests that Hive 2.3 to 4 all have. */
final class HiveClient implements CatalogClient {
  private final HiveConnection connection;

  private interface Change {
    void on(ThriftHiveMetastore.Client hive) throws TException;
  }

  HiveClient(HiveConnection connection) {
    this.connection = connection;
  }

  @Override
  public List<String> databases() {
    return connection.call("list the databases", ThriftHiveMetastore.Client::get_all_databases);
  }

  @Override
  public Optional<StoredDatabase> database(String name) {
    return connection.call(
        "read the database " + name,
        hive -> {
          try {
            var found = hive.get_database(name);
            Map<String, String> properties =
                found.isSetParameters() ? found.getParameters() : Map.of();
            return Optional.of(
                new StoredDatabase(
                    new Database(found.getDescription(), properties), found.getLocationUri()));
          } catch (NoSuchObjectException e) {
            return Optional.empty();
          }
        });
  }

  @Override
  public boolean createDatabase(String name, StoredDatabase database) {
    Database description = database.description();
    var created =
        new org.apache.hadoop.hive.metastore.api.Database(
            name, description.comment(), database.location(), description.properties());
    created.setOwnerName(HiveConnection.userName());
    created.setOwnerType(PrincipalType.USER);
    return unless(
        AlreadyExistsException.class,
        "create the database " + name,
        hive -> hive.create_database(created));
  }

  @Override
  public void alterDatabase(String name, Database description) {
    connection.call(
        "change the database " + name,
        hive -> {
          var changed = hive.get_database(name);
          changed.setDescription(description.comment());
          changed.setParameters(description.properties());
          hive.alter_database(name, changed);
          return changed;
        });
  }

  @Override
  public void dropDatabase(String name) {
    unless(
        NoSuchObjectException.class,
        "drop the database " + name,
        hive -> hive.drop_database(name, /* deleteData= */ false, /* cascade= */ false));
  }

  @Override
  public List<String> names(String database) {
    return connection.call("list the tables of " + database, hive -> hive.get_all_tables(database));
  }

  @Override
  public List<String> views(String database) {
    return connection.call(
        "list the views of " + database,
        hive -> hive.get_tables_by_type(database, "*", StoredTable.VIEW));
  }

  @Override
  public Optional<StoredTable> table(ObjectName name) {
    return connection.call("read " + name, hive -> get(hive, name).map(ThriftTables::read));
  }

  @Override
  public boolean createTable(ObjectName name, StoredTable table) {
    Table created = ThriftTables.write(ThriftTables.blank(name), table);
    return unless(
        AlreadyExistsException.class, "create " + name, hive -> hive.create_table(created));
  }

  @Override
  public boolean alterTable(ObjectName name, UnaryOperator<StoredTable> change) {
    return connection.call(
        "change " + name,
        hive -> {
          Optional<Table> found = get(hive, name);
          if (found.isPresent()) {
            StoredTable before = ThriftTables.read(found.get());
            StoredTable after = change.apply(before);
            if (!after.equals(before)) {
              alterColumnsFreely(hive, name, found.get(), after);
            }
          }
          return found.isPresent();
        });
  }

  /**
   * Hive compares old and new types by position, and by default refuses most differences, as when a
   * column in the middle is dropped. It has nothing to compare if the columns are removed first.
   */
  private static void alterColumnsFreely(
      ThriftHiveMetastore.Client hive, ObjectName name, Table base, StoredTable wanted)
      throws TException {
    try {
      alter(hive, name, ThriftTables.write(base, wanted));
    } catch (InvalidOperationException e) {
      if (!String.valueOf(e.getMessage()).contains("incompatible")) {
        throw e;
      }
      alter(hive, name, ThriftTables.write(base, wanted.withColumns(List.of())));
      alter(hive, name, ThriftTables.write(base, wanted));
    }
  }

  @Override
  public void dropTable(ObjectName name) {
    unless(
        NoSuchObjectException.class,
        "drop " + name,
        hive -> hive.drop_table(name.database(), name.name(), /* deleteData= */ false));
  }

  @Override
  public void renameTable(ObjectName name, String newName) {
    connection.call(
        "rename " + name,
        hive -> {
          Optional<Table> found = get(hive, name);
          if (found.isEmpty()) {
            // An earlier attempt may have done it, and lost its reply.
            return get(hive, new ObjectName(name.database(), newName))
                .orElseThrow(() -> new NoSuchObjectException("There is no such table."));
          }
          found.get().setTableName(newName);
          alter(hive, name, found.get());
          return found.get();
        });
  }

  @Override
  public void close() {
    connection.close();
  }

  /** Hive 4.0.1 removed the older {@code get_table}. */
  private static Optional<Table> get(ThriftHiveMetastore.Client hive, ObjectName name)
      throws TException {
    GetTableRequest request = new GetTableRequest(name.database(), name.name());
    // Without this Hive fails on such a table, which we want to refuse by name.
    request.setCapabilities(new ClientCapabilities(List.of(ClientCapability.INSERT_ONLY_TABLES)));
    try {
      return Optional.of(hive.get_table_req(request).getTable());
    } catch (NoSuchObjectException e) {
      return Optional.empty();
    }
  }

  private static void alter(ThriftHiveMetastore.Client hive, ObjectName name, Table table)
      throws TException {
    EnvironmentContext noListing = new EnvironmentContext(Map.of("DO_NOT_UPDATE_STATS", "true"));
    hive.alter_table_with_environment_context(name.database(), name.name(), table, noListing);
  }

  /** Makes a change, and returns false if Hive gives the refusal that is expected. */
  private boolean unless(Class<? extends TException> refusal, String action, Change change) {
    return connection.call(
        action,
        hive -> {
          try {
            change.on(hive);
            return true;
          } catch (TException e) {
            if (refusal.isInstance(e)) {
              return false;
            }
            throw e;
          }
        });
  }
}
