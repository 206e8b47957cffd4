package dev.flinkdelta.core;

import org.jspecify.annotations.Nullable;

/** The store did not say whether a commit landed. Check the history before writing again. */
public final class CommitStateUnknownException extends DeltaException {
  private static final long serialVersionUID = 1L;

  public CommitStateUnknownException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
