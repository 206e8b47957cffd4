package dev.flinkdelta.core;

/**
 * Thrown when another writer changed the table's metadata, such as its schema or properties, after
 * this operation read it.
 */
public final class MetadataChangedException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  /**
   * Creates the exception.
   *
   * @param message names the table, the other writer's commit and the remedy
   * @param winningVersion the version that the other writer committed
   */
  public MetadataChangedException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
