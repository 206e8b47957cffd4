package dev.flinkdelta.sharing.internal.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;

/** An error whose message is meant for the recipient. Every other failure stays on the server. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String code;

  public Refusal(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  public static Refusal malformed(String message) {
    return new Refusal(400, "MALFORMED_REQUEST", message);
  }

  public static Refusal invalid(String message) {
    return new Refusal(400, "INVALID_PARAMETER_VALUE", message);
  }

  public static Refusal unsupported(String message) {
    return new Refusal(400, "UNSUPPORTED_OPERATION", message);
  }

  public static Refusal unauthenticated(String message) {
    return new Refusal(401, "UNAUTHENTICATED", message);
  }

  public static Refusal forbidden(String message) {
    return new Refusal(403, "PERMISSION_DENIED", message);
  }

  public static Refusal notFound(String what) {
    return new Refusal(404, "RESOURCE_DOES_NOT_EXIST", what + " does not exist.");
  }

  public static Refusal internal(String message) {
    return new Refusal(500, "INTERNAL_ERROR", message);
  }

  int status() {
    return status;
  }

  String code() {
    return code;
  }

  ObjectNode body() {
    return Json.object().put("errorCode", code).put("message", getMessage());
  }
}
