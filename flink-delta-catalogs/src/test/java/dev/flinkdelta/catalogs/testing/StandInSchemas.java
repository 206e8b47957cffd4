package dev.flinkdelta.catalogs.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** The stand-in's part of Unity's older API: schemas, and tables of any format. */
final class StandInSchemas {
  private final String catalog;
  private final NavigableMap<String, ObjectNode> schemas = new TreeMap<>();
  private final Map<String, Map<String, StandInTable>> tables = new HashMap<>();

  StandInSchemas(String catalog) {
    this.catalog = catalog;
  }

  static boolean isName(String name) {
    return name.matches("[\\w@-]{1,255}");
  }

  /** Returns a schema's tables by name, or null if there is no such schema. */
  Map<String, StandInTable> tables(String schema) {
    return tables.get(schema);
  }

  Reply serve(Request request, List<String> path) {
    JsonNode body = request.body();
    boolean ofSchemas = path.get(0).equals("schemas");
    List<String> name =
        path.size() > 1
            ? List.of(path.get(1).split("\\."))
            : Stream.of("catalog_name", "schema_name")
                .map(key -> request.query().getOrDefault(key, body.path(key).asText()))
                .toList();
    if (!name.get(0).equals(catalog)) {
      return Reply.olderError(404, "CATALOG_NOT_FOUND", "Catalog not found: " + name.get(0));
    } else if (ofSchemas && path.size() == 1) {
      return request.method().equals("GET") ? page(request, "schemas", schemas) : create(body);
    } else if (!schemas.containsKey(name.get(1))) {
      return Reply.olderError(404, "SCHEMA_NOT_FOUND", "Schema not found: " + name.get(1));
    }
    return ofSchemas ? onSchema(request, name.get(1)) : onTables(request, name);
  }

  private Reply create(JsonNode schema) {
    String name = schema.path("name").asText();
    if (!isName(name)) {
      return Reply.olderError(400, "INVALID_ARGUMENT", "That is not a valid name.");
    } else if (schemas.putIfAbsent(name, schema.deepCopy()) != null) {
      return Reply.olderError(400, "SCHEMA_ALREADY_EXISTS", "Schema already exists: " + name);
    }
    tables.put(name, new TreeMap<>());
    return Reply.ok(schema);
  }

  private Reply onSchema(Request request, String name) {
    ObjectNode schema = schemas.get(name);
    if (request.method().equals("PATCH")) {
      request
          .body()
          .forEachEntry(
              (key, value) -> {
                if (value.isTextual() || !value.isEmpty()) {
                  schema.set(key, value);
                }
              });
    } else if (request.method().equals("DELETE")) {
      if (!tables.get(name).isEmpty() && !"true".equals(request.query().get("force"))) {
        return Reply.olderError(400, "FAILED_PRECONDITION", "The schema has tables.");
      }
      schemas.remove(name);
      tables.remove(name);
    }
    return Reply.ok(schema.deepCopy());
  }

  private Reply onTables(Request request, List<String> name) {
    Map<String, StandInTable> inSchema = tables.get(name.get(1));
    if (request.method().equals("POST")) {
      JsonNode body = request.body();
      inSchema.put(
          body.path("name").asText(),
          new StandInTable(
              UUID.randomUUID().toString(),
              body.path("data_source_format").asText(),
              Json.object().put("table-type", body.path("table_type").asText())));
      return Reply.ok(body);
    }
    NavigableMap<String, ObjectNode> described = new TreeMap<>();
    inSchema.forEach(
        (table, found) ->
            described.put(
                table,
                Json.object()
                    .put("name", table)
                    .put("comment", Json.text(found.metadata, "comment"))
                    .put("table_type", Json.text(found.metadata, "table-type"))
                    .put("data_source_format", found.format)));
    if (name.size() < 3) {
      return page(request, "tables", described);
    }
    return described.containsKey(name.get(2))
        ? Reply.ok(described.get(name.get(2)))
        : Reply.olderError(404, "TABLE_NOT_FOUND", "Table not found: " + name.get(2));
  }

  private static Reply page(Request request, String field, NavigableMap<String, ObjectNode> all) {
    int size = Integer.parseInt(request.query().getOrDefault("max_results", "100"));
    List<ObjectNode> items =
        all.tailMap(request.query().getOrDefault("page_token", ""), false).values().stream()
            .limit(size)
            .toList();
    ObjectNode body = Json.object();
    body.putArray(field).addAll(items);
    body.set("next_page_token", items.size() < size ? null : items.get(size - 1).get("name"));
    return Reply.ok(body.deepCopy());
  }
}
