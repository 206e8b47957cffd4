package dev.flinkdelta.core;

/**
 * Thrown when another writer created the table first, or changed its protocol after this operation
 * read it.
 */
public final class ProtocolChangedException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the exception.
   *
   * @param message names the table, the other writer's commit and the remedy
   * @param winningVersion the version that the other writer committed
   */
  public ProtocolChangedException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
