package dev.flinkdelta.sharing.internal.server.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;

/** An error whose message is meant for the recipient. Every other failure stays on the server. */
public final class ApiException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int status;
  private final String code;

  public ApiException(int status, String code, String message) {
    super(message, null, false, false);
    this.status = status;
    this.code = code;
  }

  public static ApiException malformed(String message) {
    return new ApiException(400, "MALFORMED_REQUEST", message);
  }

  public static ApiException invalid(String message) {
    return new ApiException(400, "INVALID_PARAMETER_VALUE", message);
  }

  public static ApiException unsupported(String message) {
    return new ApiException(400, "UNSUPPORTED_OPERATION", message);
  }

  public static ApiException unauthenticated(String message) {
    return new ApiException(401, "UNAUTHENTICATED", message);
  }

  public static ApiException forbidden(String message) {
    return new ApiException(403, "PERMISSION_DENIED", message);
  }

  public static ApiException notFound(String what) {
    return new ApiException(404, "RESOURCE_DOES_NOT_EXIST", what + " does not exist.");
  }

  public static ApiException internal(String message) {
    return new ApiException(500, "INTERNAL_ERROR", message);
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
