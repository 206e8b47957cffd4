package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.Database;
import io.unitycatalog.client.model.CreateSchema;
import io.unitycatalog.client.model.ListSchemasResponse;
import io.unitycatalog.client.model.ListTablesResponse;
import io.unitycatalog.client.model.SchemaInfo;
import io.unitycatalog.client.model.TableInfo;
import io.unitycatalog.client.model.UpdateSchema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The schemas of a catalog and the names in them, which only Unity's older API serves. */
record UnitySchemas(UnityClient client) {
  /** The most that Databricks gives in a page of tables. */
  private static final int PAGE_SIZE = 50;

  List<String> names() throws IOException {
    List<String> names = new ArrayList<>();
    String token = null;
    do {
      String from = token;
      ListSchemasResponse page =
          client.call(() -> client.schemas.listSchemas(client.catalog(), PAGE_SIZE, from));
      orNone(page.getSchemas()).forEach(schema -> names.add(schema.getName()));
      token = page.getNextPageToken();
    } while (token != null && !token.isEmpty());
    return names;
  }

  List<TableInfo> tables(String schema) throws IOException {
    List<TableInfo> tables = new ArrayList<>();
    String token = null;
    do {
      String from = token;
      ListTablesResponse page =
          client.call(() -> client.anyTables.listTables(client.catalog(), schema, PAGE_SIZE, from));
      tables.addAll(orNone(page.getTables()));
      token = page.getNextPageToken();
    } while (token != null && !token.isEmpty());
    return tables;
  }

  /** Finds a schema in any case, which the open-source server does not do by itself. */
  Optional<SchemaInfo> find(String name) throws IOException {
    if (!UnityClient.isName(name)) {
      return Optional.empty();
    }
    Optional<SchemaInfo> exact = client.find(() -> client.schemas.getSchema(fullName(name)));
    String stored =
        exact.isPresent()
            ? null
            : names().stream().filter(name::equalsIgnoreCase).findAny().orElse(null);
    return stored == null ? exact : client.find(() -> client.schemas.getSchema(fullName(stored)));
  }

  /** Returns a schema's name as the catalog spells it. */
  String require(String name) throws IOException {
    return find(name)
        .orElseThrow(() -> new DeltaException("There is no schema " + fullName(name) + "."))
        .getName();
  }

  boolean create(String name, Database database) throws IOException {
    if (find(name).isPresent()) {
      return false;
    }
    CreateSchema request =
        new CreateSchema()
            .catalogName(client.catalog())
            .name(name)
            .comment(database.comment())
            .properties(database.properties());
    try {
      client.change(() -> client.schemas.createSchema(request));
      return true;
    } catch (UnityException e) {
      if (e.isNameTaken()) {
        return false;
      }
      throw e;
    }
  }

  SchemaInfo alter(String name, Database database) throws IOException {
    String stored = fullName(require(name));
    UpdateSchema request =
        new UpdateSchema().comment(database.comment()).properties(database.properties());
    return client.call(() -> client.schemas.updateSchema(stored, request));
  }

  /** Never by force, which would take the schema's volumes, functions and models with it. */
  boolean drop(String name) throws IOException {
    String stored = require(name);
    client.change(() -> client.schemas.deleteSchema(fullName(stored), false));
    return true;
  }

  private String fullName(String schema) {
    return client.catalog() + "." + schema;
  }

  private static <T> List<T> orNone(@Nullable List<T> items) {
    return requireNonNullElse(items, List.of());
  }
}
