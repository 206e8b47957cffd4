package dev.flinkdelta.catalogs.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;

/** Unity Catalog's answer. */
public record Reply(int status, JsonNode body) {
  /** Stands for a connection that is closed without an answer. */
  public static final Reply LOST = new Reply(0, Json.object());

  static Reply ok(JsonNode body) {
    return new Reply(200, body);
  }

  /** Returns an error in the form of the Delta API. */
  public static Reply error(int status, String type, String message) {
    ObjectNode body = Json.object();
    body.putObject("error").put("message", message).put("type", type).put("code", status);
    return new Reply(status, body);
  }

  static Reply invalid(String message) {
    return error(400, "InvalidParameterValueException", message);
  }

  /** Returns an error in the form of the older API. */
  static Reply olderError(int status, String code, String message) {
    return new Reply(status, Json.object().put("error_code", code).put("message", message));
  }

  public String errorType() {
    return body.path("error").path("type").asText(body.path("error_code").asText());
  }
}
