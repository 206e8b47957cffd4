package dev.flinkdelta.catalogs.testing;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import java.util.Map;

/** A request to Unity Catalog. The path is decoded, and starts below the API's root. */
public record Request(String method, String path, Map<String, String> query, JsonNode body) {
  public boolean isCommit() {
    return update("add-commit").isObject();
  }

  /** Returns the body's update of a kind, or a missing node. */
  public JsonNode update(String action) {
    return body.path("updates")
        .valueStream()
        .filter(update -> update.path("action").asText().equals(action))
        .findFirst()
        .orElse(Json.MAPPER.missingNode());
  }
}
