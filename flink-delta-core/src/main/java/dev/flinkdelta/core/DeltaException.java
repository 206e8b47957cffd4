package dev.flinkdelta.core;

import org.jspecify.annotations.Nullable;

/**
 * The base class of this library's failures. Its message names the table, the cause and the remedy.
 *
 * <p>When a Flink job fails with it, look for it among the causes of Flink's own exception.
 */
public class DeltaException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates an exception without a cause.
   *
   * @param message names the table, the cause and the remedy
   */
  public DeltaException(String message) {
    super(message);
  }

  /**
   * Creates an exception for an underlying failure.
   *
   * @param message names the table, the cause and the remedy
   * @param cause the underlying failure, or null if there is none
   */
  public DeltaException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
