package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;

/** The server refused a request, and a retry would get the same answer. */
final class RefusedRequestException extends DeltaException {
  private static final long serialVersionUID = 1L;

  private final int status;

  RefusedRequestException(String message, int status) {
    super(message);
    this.status = status;
  }

  boolean isNotFound() {
    return status == 404;
  }

  /**
   * Tells whether the server objects to the request's parameters, so that a narrower request might
   * succeed.
   */
  boolean isAboutTheRequest() {
    return status == 400 || status == 403;
  }
}
