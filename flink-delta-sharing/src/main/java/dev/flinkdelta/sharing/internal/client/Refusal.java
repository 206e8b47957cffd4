package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;

/** A server's answer that another try would not change. */
final class Refusal extends DeltaException {
  private static final long serialVersionUID = 1L;

  private final int status;

  Refusal(String message, int status) {
    super(message);
    this.status = status;
  }

  boolean isNotFound() {
    return status == 404;
  }

  /** Tells whether the server objects to what was asked of the table, and might take less. */
  boolean isAboutTheRequest() {
    return status == 400 || status == 403;
  }
}
