package dev.flinkdelta.sharing.internal.client;

import java.io.IOException;
import java.time.Duration;

/** A request failed in a way that a retry may mend. */
final class TransientException extends IOException {
  private static final long serialVersionUID = 1L;

  private final Duration retryAfter;
  private final boolean connected;

  TransientException(String message) {
    this(message, Duration.ZERO, true);
  }

  TransientException(String message, Duration retryAfter, boolean connected) {
    super(message);
    this.retryAfter = retryAfter;
    this.connected = connected;
  }

  /** Returns the pause that the server asked for. */
  Duration retryAfter() {
    return retryAfter;
  }

  boolean connected() {
    return connected;
  }
}
