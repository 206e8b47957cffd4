package dev.flinkdelta.core;

import org.jspecify.annotations.Nullable;

/**
 * Thrown when it cannot be told whether a commit became part of the table, for example because the
 * store stopped answering. Look at {@code DESCRIBE HISTORY} before you run the operation again, or
 * its rows may be written twice.
 */
public final class CommitStateUnknownException extends DeltaException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the exception.
   *
   * @param message names the table and the version in doubt
   * @param cause the store's failure, or null if there is none
   */
  public CommitStateUnknownException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
