package dev.flinkdelta.core;

/** Another writer committed under the same application id. */
public final class ConcurrentTransactionException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  public ConcurrentTransactionException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
