package dev.flinkdelta.core;

/**
 * Thrown when another writer committed under the same application id ({@code txn.appId} in the
 * log). Two jobs that were started from one savepoint are a typical cause.
 */
public final class ConcurrentTransactionException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the exception.
   *
   * @param message names the table, the other writer's commit and the remedy
   * @param winningVersion the version that the other writer committed
   */
  public ConcurrentTransactionException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
