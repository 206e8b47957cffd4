package dev.flinkdelta.source.internal.spec;

import java.io.Serializable;

/**
 * How fast a scan hands out splits.
 *
 * @param intervalMillis the shortest time between two regular looks at the log, which is one
 *     trigger
 * @param idleMillis the time between two looks when no commit is to be expected
 */
public record Pace(long intervalMillis, long idleMillis, long maxFiles, long maxBytes)
    implements Serializable {
  public static final long UNLIMITED = Long.MAX_VALUE;

  /** A stream that has waited for a commit waits a quarter as long again before it looks. */
  private static final int QUIET_PER_PAUSE = 4;

  /** Returns the time between two looks, when a commit has been awaited for some time. */
  public long pauseAfter(long quietMillis) {
    return bounded(quietMillis / QUIET_PER_PAUSE);
  }

  /** Brings a pause within the shortest and the longest. */
  public long bounded(long millis) {
    return Math.max(intervalMillis, Math.min(idleMillis, millis));
  }
}
