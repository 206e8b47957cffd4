package dev.flinkdelta.core;

/**
 * Thrown when another writer's commit conflicts with this one. The conflicting commit was not made,
 * so it is safe to run the operation again.
 *
 * <p>A subclass names the kind of conflict. This class itself is thrown when a writer has lost the
 * race for the next version more often than its retries allow.
 */
public class ConcurrentCommitException extends DeltaException {
  private static final long serialVersionUID = 1L;

  private final long winningVersion;

  /**
   * Creates the exception.
   *
   * @param message names the table, the other writer's commit and the remedy
   * @param winningVersion the version that the other writer committed
   */
  public ConcurrentCommitException(String message, long winningVersion) {
    super(message);
    this.winningVersion = winningVersion;
  }

  /** Returns the version that the other writer committed. */
  public long winningVersion() {
    return winningVersion;
  }
}
