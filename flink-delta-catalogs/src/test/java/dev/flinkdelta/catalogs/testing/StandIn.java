package dev.flinkdelta.catalogs.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/**
 * One catalog of a Unity server in memory, written from the specification of its APIs. It serves
 * the Delta API, and leaves schemas and lists to {@link StandInSchemas}.
 */
final class StandIn implements Function<Request, Reply> {
  private final String catalog;
  private final String storageRoot;
  private final StandInSchemas schemas;
  private final Map<String, String> reservedIdsByLocation = new HashMap<>();

  StandIn(String catalog, String storageRoot) {
    this.catalog = catalog;
    this.storageRoot = storageRoot;
    this.schemas = new StandInSchemas(catalog);
  }

  @Override
  public synchronized Reply apply(Request request) {
    List<String> path = List.of(request.path().substring(1).split("/"));
    if (!path.get(0).equals("delta")) {
      return schemas.serve(request, path);
    } else if (path.get(2).equals("temporary-path-credentials")) {
      return credentials(request.query().get("location"), request);
    } else if (path.get(2).equals("staging-tables")) {
      String location = location(path.get(3));
      return reservedIdsByLocation.containsKey(location)
          ? credentials(location, request)
          : Reply.error(404, "NoSuchTableException", "No such staging table.");
    } else if (!path.get(3).equals(catalog)) {
      return Reply.error(404, "NoSuchCatalogException", "Catalog not found: " + path.get(3));
    }
    Map<String, StandInTable> tables = schemas.tables(path.get(5));
    if (tables == null) {
      return Reply.error(404, "NoSuchSchemaException", "Schema not found: " + path.get(5));
    } else if (path.size() > 7) {
      return onTable(
          request, tables, path.get(7), path.size() > 8 ? path.get(8) : request.method());
    }
    String name = request.body().path("name").asText();
    if (!StandInSchemas.isName(name)) {
      return Reply.invalid("That is not a valid name.");
    } else if (tables.containsKey(name)) {
      return taken(name);
    }
    return path.get(6).equals("staging-tables")
        ? reserve(request)
        : create(tables, name, request.body());
  }

  private Reply onTable(
      Request request, Map<String, StandInTable> tables, String name, String action) {
    StandInTable table = tables.get(name);
    String newName = request.body().path("new-name").asText();
    if (table == null) {
      return Reply.error(404, "NoSuchTableException", "Table not found: " + name);
    } else if (tables.containsKey(newName)) {
      return taken(newName);
    } else if (action.equals("rename")) {
      tables.put(newName, tables.remove(name));
      return new Reply(204, Json.object());
    } else if (action.equals("DELETE")) {
      tables.remove(name).deleteFiles();
      return new Reply(204, Json.object());
    } else if (!table.format.equals("DELTA")) {
      return Reply.error(400, "UnsupportedTableFormatException", "It is not a Delta table.");
    }
    return switch (action) {
      case "GET" -> table.load();
      case "POST" -> table.update(request);
      case "credentials" -> credentials(table.metadata.path("location").asText(), request);
      default -> Reply.error(501, "NotImplementedException", action);
    };
  }

  private Reply reserve(Request request) {
    String id = UUID.randomUUID().toString();
    reservedIdsByLocation.put(location(id), id);
    ObjectNode body = (ObjectNode) credentials(location(id), request).body();
    body.put("table-id", id).put("table-type", "MANAGED").put("location", location(id));
    body.set("required-properties", Json.object(StandInTable.requiredProperties(id)));
    ObjectNode protocol = body.putObject("required-protocol");
    protocol.put("min-reader-version", 3).put("min-writer-version", 7);
    protocol.set("reader-features", Json.array(StandInTable.READER_FEATURES));
    protocol.set("writer-features", Json.array(StandInTable.WRITER_FEATURES));
    return Reply.ok(body);
  }

  private Reply create(Map<String, StandInTable> tables, String name, JsonNode request) {
    String location = request.path("location").asText();
    boolean managed = request.path("table-type").asText().equals("MANAGED");
    String id = managed ? reservedIdsByLocation.get(location) : UUID.randomUUID().toString();
    if (id == null) {
      return Reply.error(404, "NoSuchTableException", "No staging table is at " + location);
    }
    StandInTable table = new StandInTable(id, "DELTA", request);
    if (managed && !StandInTable.meetsRequirements(table.metadata)) {
      return Reply.invalid("A required feature or property is missing.");
    }
    reservedIdsByLocation.remove(location);
    tables.put(name, table);
    return table.load();
  }

  private String location(String id) {
    return storageRoot + "/__unitystorage/tables/" + id;
  }

  private static Reply taken(String name) {
    return Reply.error(409, "AlreadyExistsException", "Table already exists: " + name);
  }

  /** Gives what a server gives for the local disk. {@link UnityServer} may add keys. */
  private static Reply credentials(String location, Request request) {
    ObjectNode body = Json.object();
    body.putArray("storage-credentials")
        .addObject()
        .put("prefix", location)
        .put("operation", request.query().getOrDefault("operation", "READ_WRITE"))
        .putObject("config");
    return Reply.ok(body);
  }
}
