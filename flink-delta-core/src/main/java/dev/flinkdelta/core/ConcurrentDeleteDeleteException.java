package dev.flinkdelta.core;

/** Another writer removed or changed data that this operation changes too. */
public final class ConcurrentDeleteDeleteException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  public ConcurrentDeleteDeleteException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
