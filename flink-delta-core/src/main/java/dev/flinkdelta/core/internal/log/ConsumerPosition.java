package dev.flinkdelta.core.internal.log;

/**
 * The first thing that a consumer has yet to read. Every later commit follows it.
 *
 * @param snapshot whether that is all rows of the version, rather than its commit
 */
public record ConsumerPosition(long version, boolean snapshot) {
  public static ConsumerPosition atCommit(long version) {
    return new ConsumerPosition(version, false);
  }

  public long firstCommit() {
    return snapshot ? version + 1 : version;
  }

  /** Returns the version that must still open, for its rows or for its schema. */
  public long baseVersion() {
    return firstCommit() - 1;
  }

  /** Returns the position that leaves more to read. */
  public ConsumerPosition min(ConsumerPosition other) {
    long ahead = firstCommit() - other.firstCommit();
    return ahead < 0 || (ahead == 0 && snapshot) ? this : other;
  }

  @Override
  public String toString() {
    return (snapshot ? "the snapshot of version " : "version ") + version;
  }
}
