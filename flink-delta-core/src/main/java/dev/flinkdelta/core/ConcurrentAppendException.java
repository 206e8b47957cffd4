package dev.flinkdelta.core;

/** Another writer added rows that this operation should have read. */
public final class ConcurrentAppendException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  public ConcurrentAppendException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
