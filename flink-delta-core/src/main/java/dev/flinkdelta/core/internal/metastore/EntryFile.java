package dev.flinkdelta.core.internal.metastore;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.Map;
import java.util.function.Function;

/**
 * The file in a name's folder that says what the name stands for, such as a view or a table
 * elsewhere. A managed table needs none.
 *
 * @param pending whether CREATE TABLE AS wrote this, so that it counts only once the table exists
 */
record EntryFile(Entry entry, boolean pending) {
  private static final int VERSION = 1;

  JsonNode toJson() {
    ObjectNode json = Json.object().put("version", VERSION);
    if (entry instanceof Entry.External link) {
      json.put("kind", "link").put("location", link.table().root().toString());
      json.put("pending", pending).set("options", Json.object(link.options()));
    } else if (entry instanceof Entry.Declared table) {
      json.put("kind", "table").set("properties", Json.object(table.properties()));
    } else if (entry instanceof Entry.View view) {
      json.put("kind", "view").put("query", view.query());
      json.put("expandedQuery", view.expandedQuery());
      json.set("properties", Json.object(view.properties()));
    } else {
      throw new IllegalArgumentException(entry + " has no file.");
    }
    return json;
  }

  static EntryFile fromJson(JsonNode json, Function<Location, TableRef> locator) {
    if (json.path("version").asInt() != VERSION) {
      throw new DeltaException("It is not of version " + VERSION + ".");
    }
    Map<String, String> properties = Json.map(json.path("properties"));
    Entry entry =
        switch (Json.requiredText(json, "kind")) {
          case "link" ->
              new Entry.External(
                  locator.apply(Location.parse(Json.requiredText(json, "location"))),
                  Json.map(json.path("options")));
          case "table" -> new Entry.Declared(properties);
          case "view" ->
              new Entry.View(
                  properties,
                  Json.requiredText(json, "query"),
                  Json.requiredText(json, "expandedQuery"));
          default -> throw new DeltaException("Its kind is unknown.");
        };
    return new EntryFile(entry, json.path("pending").asBoolean());
  }

  /** Whether this is the link of a CREATE TABLE AS that has not committed. */
  boolean leadsNowhere() {
    return pending && entry instanceof Entry.External link && !link.table().log().exists();
  }
}
