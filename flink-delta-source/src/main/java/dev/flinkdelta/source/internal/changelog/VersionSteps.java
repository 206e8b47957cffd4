package dev.flinkdelta.source.internal.changelog;

import dev.flinkdelta.source.internal.split.SplitOrigin;

/**
 * How readers tell {@link VersionOrderOperator} where a row belongs and which versions they have
 * finished. A row's step travels as its timestamp, and finished steps as watermarks.
 *
 * <p>Version {@code v} has the step {@code 2v} if it may retract rows and {@code 2v + 1} if it only
 * appends. The initial snapshot comes before every version.
 */
final class VersionSteps {
  private static final long SNAPSHOT = Long.MIN_VALUE + 1;

  private VersionSteps() {}

  /** Returns the step of the rows that come from {@code origin}. */
  static long of(SplitOrigin origin) {
    return switch (origin.kind()) {
      case SNAPSHOT -> SNAPSHOT;
      case CHANGE -> 2 * origin.version();
      case APPEND -> 2 * origin.version() + 1;
    };
  }

  /** Returns the watermark that says: every row up to and including this version has been sent. */
  static long through(long version) {
    return 2 * version + 1;
  }

  /** Returns the last version that a watermark covers, which is negative if it covers none. */
  static long lastVersion(long watermark) {
    return watermark < 0 ? -1 : Math.floorDiv(watermark - 1, 2);
  }

  /** Tells whether a row is an insert with nothing left to come before it. */
  static boolean needNotWait(long step, long watermark) {
    return step == SNAPSHOT || ((step & 1) == 1 && watermark >= step - 2);
  }
}
