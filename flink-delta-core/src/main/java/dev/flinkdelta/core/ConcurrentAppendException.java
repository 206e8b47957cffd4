package dev.flinkdelta.core;

/**
 * Thrown when another writer added rows that this operation would have read had it started later. A
 * condition that names the partitions to change makes this conflict less likely.
 */
public final class ConcurrentAppendException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the exception.
   *
   * @param message names the table, the other writer's commit and the remedy
   * @param winningVersion the version that the other writer committed
   */
  public ConcurrentAppendException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
