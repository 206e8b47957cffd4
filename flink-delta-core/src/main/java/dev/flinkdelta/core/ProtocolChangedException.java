package dev.flinkdelta.core;

/** Another writer created the table, or changed its protocol. */
public final class ProtocolChangedException extends ConcurrentCommitException {
  private static final long serialVersionUID = 1L;

  public ProtocolChangedException(String message, long winningVersion) {
    super(message, winningVersion);
  }
}
