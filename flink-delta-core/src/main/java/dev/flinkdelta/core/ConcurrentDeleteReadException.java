package dev.flinkdelta.core;

/** Thrown when another writer removed or changed data that this operation read. */
public final class ConcurrentDeleteReadException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the exception.
   *
   * @param message names the table, the other writer's commit and the remedy
   * @param winningVersion the version that the other writer committed
   */
  public ConcurrentDeleteReadException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
