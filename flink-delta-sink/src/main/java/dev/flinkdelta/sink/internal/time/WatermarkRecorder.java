package dev.flinkdelta.sink.internal.time;

import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.sink.internal.state.Progress;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.ReadableConfig;

/**
 * Decides what a commit says of one sink's watermark in one table, and when the watermark is worth
 * a commit of its own. Times are epoch milliseconds.
 */
public final class WatermarkRecorder {
  /** The first pause between commits without rows. It doubles up to the idle interval. */
  private static final long FIRST_PAUSE = 2_000;

  /** How often a writer shows that it is alive within one timeout. */
  private static final int HEARTBEATS = 3;

  private final long interval;
  private final long timeout;

  /** The pause once the table has had no rows for a whole timeout. */
  private final long quietInterval;

  private long rowsAt;
  private long recordedAt;

  /**
   * Takes whether the table is one of many. Such a table may never get rows again, so it counts as
   * long quiet until it does. While it is, it makes do with heartbeats, unless an interval is set.
   */
  public WatermarkRecorder(ReadableConfig options, boolean oneOfMany, long now) {
    this.interval = options.get(TimeOptions.WATERMARK_INTERVAL).toMillis();
    this.timeout = options.get(TimeOptions.WATERMARK_TIMEOUT).toMillis();
    boolean slowsDown = oneOfMany && options.getOptional(TimeOptions.WATERMARK_INTERVAL).isEmpty();
    this.quietInterval = slowsDown ? Math.max(interval, timeout / HEARTBEATS) : interval;
    this.rowsAt = oneOfMany ? 0 : now;
  }

  /** Tells whether a checkpoint without rows should record the watermark all the same. */
  public boolean isDue(Watermarks table, String writer, Progress progress, long now) {
    if (!progress.hasWatermark()) {
      return false;
    }
    WriterWatermark own = table.find(writer).orElse(null);
    if (own == null) {
      return true;
    }
    boolean advanced = progress.watermark() > own.watermark();
    if (progress.ended()) {
      return advanced || own.aliveUntil() != WriterWatermark.ENDED;
    }
    // Windows downstream wait for the watermarks that follow the last rows, so those go out
    // soonest.
    long quiet = recordedAt - rowsAt;
    long pause = Math.min(quiet < timeout ? interval : quietInterval, Math.max(FIRST_PAUSE, quiet));
    boolean needsHeartbeat = !own.isAliveAt(now + timeout - timeout / HEARTBEATS);
    return (advanced && now - recordedAt >= pause) || (needsHeartbeat && !progress.idle());
  }

  /** Returns the records for the table's next commit, which are none without a watermark. */
  public List<WriterWatermark> records(
      Watermarks table, String writer, Progress progress, long now) {
    if (!progress.hasWatermark()) {
      return List.of();
    }
    // The newest record must be the last one made, whatever the writers' clocks say.
    long time = Math.max(now, table.lastRecordedAt() + 1);
    WriterWatermark own = table.find(writer).orElse(null);
    List<WriterWatermark> records = new ArrayList<>();
    if (own != null && own.aliveUntil() != WriterWatermark.ENDED && !own.isAliveAt(time)) {
      // An outage may have stopped the others too, so they get a new timeout to come back in.
      // They get only one, or a writer that commits seldom would keep a dead one alive for ever.
      for (WriterWatermark other : table.alive()) {
        if (!other.equals(own) && !other.isAliveAt(time) && !other.isExtended()) {
          records.add(other.extendedAt(time));
        }
      }
    }
    // After a restart, Flink's watermark begins anew, and may be behind the recorded one.
    long watermark =
        own == null ? progress.watermark() : Math.max(own.watermark(), progress.watermark());
    records.add(
        new WriterWatermark(
            writer, watermark, time, progress.ended() ? WriterWatermark.ENDED : time + timeout));
    return records;
  }

  public void committed(boolean withRows, long now) {
    recordedAt = now;
    rowsAt = withRows ? now : rowsAt;
  }
}
