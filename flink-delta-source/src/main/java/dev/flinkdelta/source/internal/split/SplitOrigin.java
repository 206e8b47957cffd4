package dev.flinkdelta.source.internal.split;

/**
 * The snapshot or commit that a split belongs to.
 *
 * @param timestamp the version's commit time, in epoch milliseconds
 * @param oldestAhead the event time of the oldest row known to be in a later version. For a scan
 *     that follows the table's watermark, it is at most the first time after that.
 */
public record SplitOrigin(Kind kind, long version, long timestamp, long oldestAhead) {
  public static final long NOTHING_AHEAD = Long.MAX_VALUE;

  /** What the version is to the scan. The names are in checkpoints. */
  public enum Kind {
    /** All rows of the table at this version. */
    SNAPSHOT,
    /** A commit from which only inserts are read. */
    APPEND,
    /** A commit that may also retract rows. */
    CHANGE
  }
}
