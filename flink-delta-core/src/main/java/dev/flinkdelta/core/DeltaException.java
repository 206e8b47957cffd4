package dev.flinkdelta.core;

import org.jspecify.annotations.Nullable;

/** A failure whose message names the table, the cause and the remedy. */
public class DeltaException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public DeltaException(String message) {
    super(message);
  }

  public DeltaException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
