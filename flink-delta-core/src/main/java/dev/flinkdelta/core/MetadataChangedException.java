package dev.flinkdelta.core;

/** Another writer changed the table's schema or properties. */
public final class MetadataChangedException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  public MetadataChangedException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
