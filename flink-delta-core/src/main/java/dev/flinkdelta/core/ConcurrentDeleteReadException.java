package dev.flinkdelta.core;

/** Another writer removed or changed data that this operation read. */
public final class ConcurrentDeleteReadException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  public ConcurrentDeleteReadException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
