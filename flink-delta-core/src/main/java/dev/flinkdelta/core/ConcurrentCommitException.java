package dev.flinkdelta.core;

/** Another writer's commit conflicts with this one. Nothing was committed; it is safe to retry. */
public class ConcurrentCommitException extends DeltaException {
  private static final long serialVersionUID = 1L;

  private final long winningVersion;

  public ConcurrentCommitException(String message, long winningVersion) {
    super(message);
    this.winningVersion = winningVersion;
  }

  /** Returns the version that the other writer committed. */
  public long winningVersion() {
    return winningVersion;
  }
}
