package dev.flinkdelta.rows.internal.files;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Spaces out a task's looks at the log: the longer a table has been quiet, the less often the store
 * is asked about it. One thread reports the looks, and any may ask whether the next is due.
 */
public final class QuietPause {
  private static final long LONGEST = Duration.ofMinutes(1).toNanos();
  private static final int QUIET_PER_PAUSE = 4;

  private final LongSupplier nanos;
  private long changedAt;
  private volatile long endsAt;

  public QuietPause(LongSupplier nanos) {
    this.nanos = nanos;
    this.changedAt = nanos.getAsLong();
    this.endsAt = changedAt;
  }

  public boolean isOver() {
    return nanos.getAsLong() - endsAt >= 0;
  }

  /** Notes a look, and whether it found a new version. */
  public void looked(boolean changed) {
    long now = nanos.getAsLong();
    changedAt = changed ? now : changedAt;
    endsAt = now + Math.min(LONGEST, (now - changedAt) / QUIET_PER_PAUSE);
  }

  /** Notes a look at a table that needs nothing from this task. */
  public void restLongest() {
    endsAt = nanos.getAsLong() + LONGEST;
  }
}
