package dev.flinkdelta.catalogs.internal.unity;

import java.io.IOException;

/**
 * A request to Unity Catalog that did not succeed. It has no cause, because the library's
 * exceptions quote whole replies, which may hold credentials.
 */
final class UnityException extends IOException {
  private static final long serialVersionUID = 1L;

  /** The status of a request that got no usable reply. */
  static final int NO_REPLY = 0;

  private final int status;
  private final String type;

  /** The type is the server's name for the error, or empty if the reply was not Unity's. */
  UnityException(String message, int status, String type) {
    super(message);
    this.status = status;
    this.type = type;
  }

  int status() {
    return status;
  }

  /** A bare 404 is not enough: it comes from a wrong address, or a server without the Delta API. */
  boolean isAbsent() {
    return status == 404 && !type.isEmpty();
  }

  boolean isNameTaken() {
    return type.equals("AlreadyExistsException") || type.endsWith("ALREADY_EXISTS");
  }

  boolean isVersionTaken() {
    return status == 409 && !type.equals("UpdateRequirementConflictException");
  }

  boolean isOtherFormat() {
    return type.equals("UnsupportedTableFormatException");
  }

  /** Tells whether the request is known to have had no effect. */
  boolean isRefusal() {
    return status >= 400 && status < 500 && status != 408;
  }

  boolean mayPass() {
    return status == 429 || (!isRefusal() && status != 501);
  }
}
