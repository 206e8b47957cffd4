package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.spec.Pace;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Schedules the checks of the log by the time when the next commit is expected.
 *
 * <p>A streaming writer commits at each of its checkpoints, so the gaps between commits predict the
 * next. The extra checks cover one polling interval around that moment, and never outnumber the
 * regular ones between two commits. If the pace allows it, regular checks are left out the more,
 * the further that moment is. Times are epoch milliseconds.
 */
final class CommitRhythm {
  private static final int GAPS_KEPT = 7;
  private static final int MOST_LOOKS = 16;

  private final Pace pace;
  private final long interval;
  private final Deque<Long> gaps = new ArrayDeque<>();
  private @Nullable SplitOrigin last;
  private long appearedAt;
  private long emptyAt = Long.MIN_VALUE;
  private long checkedAt;

  CommitRhythm(Pace pace, long now) {
    this.pace = pace;
    this.interval = pace.intervalMillis();
    this.appearedAt = now;
    this.checkedAt = now;
  }

  /** Is asked once in each interval, and tells whether to check the log this time. */
  boolean takeRegularCheck(long now) {
    long early = appearedAt + period() - now;
    long pause = early > 0 ? pace.bounded(early - interval) : pace.pauseAfter(-early);
    // The timer is not exact, and the clock may be set back.
    boolean due = pause == interval || Math.abs(now - checkedAt) >= pause - interval / 2;
    if (due) {
      checkedAt = now;
    }
    return due;
  }

  void found(SplitOrigin origin, long now) {
    if (last != null && origin.version() <= last.version()) {
      return;
    } else if (last != null) {
      gaps.add(origin.timestamp() - last.timestamp());
      if (gaps.size() > GAPS_KEPT) {
        gaps.remove();
      }
    }
    last = origin;
    // The store's clock may differ from ours, but the commit came between our last two checks.
    appearedAt = Math.min(now, Math.max(emptyAt, origin.timestamp()));
  }

  /** Notes a check that found nothing, and returns the wait for an extra check, if one is next. */
  OptionalLong foundNothing(long now) {
    emptyAt = now;
    long period = period();
    long looks = Math.min(MOST_LOOKS, period / interval);
    if (looks < 2) {
      return OptionalLong.empty();
    }
    long step = Math.floorDiv(interval - 1, looks) + 1;
    long first = appearedAt + period - interval / 2 + step;
    long wait = now < first ? first - now : step;
    boolean inWindow = now + wait <= first + (looks - 1) * step;
    return inWindow && wait < interval ? OptionalLong.of(wait) : OptionalLong.empty();
  }

  private long period() {
    return gaps.stream().sorted().skip(gaps.size() / 2).findFirst().orElse(0L);
  }
}
