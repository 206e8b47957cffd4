package dev.flinkdelta.table.internal.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;

/** What a name in the warehouse stands for when its folder is not itself the table. */
sealed interface Entry {
  int VERSION = 1;

  /**
   * A Delta table at an outside location, whose log gives the schema.
   *
   * @param pending whether CREATE TABLE AS wrote this, so that it counts only once the table exists
   */
  record Link(Location location, Map<String, String> options, boolean pending) implements Entry {}

  /** A table with a schema of its own: another connector's, or another view of a Delta table. */
  record Declared(Map<String, String> properties) implements Entry {
    static Declared of(ResolvedCatalogTable table) {
      return new Declared(table.toProperties());
    }

    CatalogTable table() {
      return CatalogTable.fromProperties(properties);
    }
  }

  /** A view, whose columns, comment and options are kept in the form of a table's. */
  record View(Map<String, String> properties, String query, String expandedQuery) implements Entry {
    static View of(ResolvedCatalogView view) {
      CatalogTable shape =
          CatalogTable.newBuilder()
              .schema(view.getUnresolvedSchema())
              .comment(view.getComment())
              .options(view.getOptions())
              .build();
      return new View(
          new ResolvedCatalogTable(shape, view.getResolvedSchema()).toProperties(),
          view.getOriginalQuery(),
          view.getExpandedQuery());
    }

    CatalogBaseTable view() {
      CatalogTable shape = CatalogTable.fromProperties(properties);
      return CatalogView.of(
          shape.getUnresolvedSchema(),
          shape.getComment(),
          query,
          expandedQuery,
          shape.getOptions());
    }
  }

  default JsonNode toJson() {
    ObjectNode json = Json.object().put("version", VERSION);
    if (this instanceof Link link) {
      json.put("kind", "link").put("location", link.location().toString());
      json.put("pending", link.pending()).set("options", Json.object(link.options()));
    } else if (this instanceof Declared table) {
      json.put("kind", "table").set("properties", Json.object(table.properties()));
    } else if (this instanceof View view) {
      json.put("kind", "view").put("query", view.query());
      json.put("expandedQuery", view.expandedQuery());
      json.set("properties", Json.object(view.properties()));
    }
    return json;
  }

  static Entry fromJson(JsonNode json) {
    if (json.path("version").asInt() != VERSION) {
      throw new DeltaException("It is not of version " + VERSION + ".");
    }
    Map<String, String> properties = Json.map(json.path("properties"));
    return switch (Json.requiredText(json, "kind")) {
      case "link" ->
          new Link(
              Location.parse(Json.requiredText(json, "location")),
              Json.map(json.path("options")),
              json.path("pending").asBoolean());
      case "table" -> new Declared(properties);
      case "view" ->
          new View(
              properties,
              Json.requiredText(json, "query"),
              Json.requiredText(json, "expandedQuery"));
      default -> throw new DeltaException("Its kind is unknown.");
    };
  }
}
