package dev.flinkdelta.catalogs.internal.glue;

import dev.flinkdelta.catalogs.internal.hivestyle.CatalogClient;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredDatabase;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Database;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.model.AlreadyExistsException;
import software.amazon.awssdk.services.glue.model.ConcurrentModificationException;
import software.amazon.awssdk.services.glue.model.DatabaseInput;
import software.amazon.awssdk.services.glue.model.EntityNotFoundException;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** The client of Glue. The SDK follows pages, and repeats what was throttled or cut off. */
final class GlueCatalogClient implements CatalogClient {
  private static final int UPDATE_ATTEMPTS = 5;

  private final GlueServer server;
  private final GlueClient glue;
  private final @Nullable String id;

  GlueCatalogClient(GlueServer server, GlueClient glue) {
    this.server = server;
    this.glue = glue;
    this.id = server.catalogId();
  }

  @Override
  public List<String> databases() {
    return call(
        "list the databases",
        () ->
            glue.getDatabasesPaginator(request -> request.catalogId(id)).stream()
                .flatMap(page -> page.databaseList().stream().map(database -> database.name()))
                .toList());
  }

  @Override
  public Optional<StoredDatabase> database(String name) {
    return unless(
            EntityNotFoundException.class,
            "read the database " + name,
            () -> glue.getDatabase(request -> request.catalogId(id).name(name)).database())
        .map(
            found ->
                new StoredDatabase(
                    new Database(found.description(), found.parameters()), found.locationUri()));
  }

  @Override
  public boolean createDatabase(String name, StoredDatabase database) {
    DatabaseInput input =
        input(name, database.description()).locationUri(database.location()).build();
    return unless(
            AlreadyExistsException.class,
            "create the database " + name,
            () -> glue.createDatabase(request -> request.catalogId(id).databaseInput(input)))
        .isPresent();
  }

  @Override
  public void alterDatabase(String name, Database description) {
    call(
        "change the database " + name,
        () -> {
          var old = glue.getDatabase(request -> request.catalogId(id).name(name)).database();
          DatabaseInput input =
              input(name, description)
                  .locationUri(old.locationUri())
                  .createTableDefaultPermissions(old.createTableDefaultPermissions())
                  .targetDatabase(old.targetDatabase())
                  .federatedDatabase(old.federatedDatabase())
                  .build();
          return glue.updateDatabase(
              request -> request.catalogId(id).name(name).databaseInput(input));
        });
  }

  @Override
  public void dropDatabase(String name) {
    unless(
        EntityNotFoundException.class,
        "drop the database " + name,
        () -> glue.deleteDatabase(request -> request.catalogId(id).name(name)));
  }

  @Override
  public List<String> names(String database) {
    return list(database, table -> true);
  }

  @Override
  public List<String> views(String database) {
    return list(database, table -> StoredTable.VIEW.equals(table.tableType()));
  }

  @Override
  public Optional<StoredTable> table(ObjectName name) {
    return get(name).map(GlueTables::read);
  }

  @Override
  public boolean createTable(ObjectName name, StoredTable table) {
    TableInput input = GlueTables.write(GlueTables.blank(name), table);
    return unless(
            AlreadyExistsException.class,
            "create " + name,
            () ->
                glue.createTable(
                    request ->
                        request.catalogId(id).databaseName(name.database()).tableInput(input)))
        .isPresent();
  }

  @Override
  public boolean alterTable(ObjectName name, UnaryOperator<StoredTable> change) {
    for (int attempt = 0; attempt < UPDATE_ATTEMPTS; attempt++) {
      Optional<Table> found = get(name);
      if (found.isEmpty()) {
        return false;
      }
      StoredTable before = GlueTables.read(found.get());
      StoredTable after = change.apply(before);
      if (after.equals(before) || update(name, found.get(), after)) {
        return true;
      }
    }
    throw new DeltaException(
        "Cannot change %s: others keep changing it in %s. Try again.".formatted(name, server));
  }

  @Override
  public void dropTable(ObjectName name) {
    unless(
        EntityNotFoundException.class,
        "drop " + name,
        () ->
            glue.deleteTable(
                request -> request.catalogId(id).databaseName(name.database()).name(name.name())));
  }

  /** A copy and a drop could leave two names, either of which would delete the files of both. */
  @Override
  public void renameTable(ObjectName name, String newName) {
    throw new DeltaException(
        "Cannot rename %s: a catalog of type 'glue' renames nothing. Copy it with CREATE TABLE AS."
            .formatted(name));
  }

  @Override
  public void close() {
    glue.close();
  }

  private List<String> list(String database, Predicate<Table> wanted) {
    return call(
        "list the tables of " + database,
        () ->
            glue
                .getTablesPaginator(request -> request.catalogId(id).databaseName(database))
                .stream()
                .flatMap(page -> page.tableList().stream().filter(wanted).map(Table::name))
                .toList());
  }

  private Optional<Table> get(ObjectName name) {
    return unless(
            EntityNotFoundException.class,
            "read " + name,
            () ->
                glue.getTable(
                    request ->
                        request.catalogId(id).databaseName(name.database()).name(name.name())))
        .map(response -> response.table());
  }

  /** Returns false if the table has changed since it was read. */
  private boolean update(ObjectName name, Table read, StoredTable wanted) {
    return unless(
            ConcurrentModificationException.class,
            "change " + name,
            () ->
                glue.updateTable(
                    request ->
                        request
                            .catalogId(id)
                            .databaseName(name.database())
                            .versionId(read.versionId())
                            .tableInput(GlueTables.write(read, wanted))))
        .isPresent();
  }

  private static DatabaseInput.Builder input(String name, Database description) {
    return DatabaseInput.builder()
        .name(name)
        .description(description.comment())
        .parameters(description.properties());
  }

  /** Makes a request, and returns empty if Glue gives the refusal that is expected. */
  private <T> Optional<T> unless(
      Class<? extends SdkException> refusal, String action, Supplier<T> request) {
    return call(
        action,
        () -> {
          try {
            return Optional.of(request.get());
          } catch (SdkException e) {
            if (refusal.isInstance(e)) {
              return Optional.empty();
            }
            throw e;
          }
        });
  }

  private <T> T call(String action, Supplier<T> request) {
    try {
      return request.get();
    } catch (AwsServiceException e) {
      // After a bad signature AWS quotes the request, with its session token, on further lines. So
      // those are dropped, and so is the exception that holds them.
      String reason = String.valueOf(e.awsErrorDetails().errorMessage());
      throw new DeltaException(
          "Cannot %s: %s answered %d %s: %s"
              .formatted(
                  action,
                  server,
                  e.statusCode(),
                  e.awsErrorDetails().errorCode(),
                  reason.lines().findFirst().orElse("")));
    } catch (SdkException e) {
      throw new DeltaException(
          "Cannot %s: the request to %s failed (%s). Check the region, the credentials and the network."
              .formatted(action, server, e.getMessage()),
          e);
    }
  }
}
