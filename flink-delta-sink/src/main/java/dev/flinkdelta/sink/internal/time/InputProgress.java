package dev.flinkdelta.sink.internal.time;

import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.sink.internal.state.Progress;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Follows the watermark that reaches the gather, which is the least of all writers'.
 *
 * <p>A writer closes its files just before it passes a barrier on. So when the barriers are
 * aligned, every row before the current watermark is in a file that the gather has received.
 */
public final class InputProgress {
  private final int lag;
  private final Deque<Long> atBarriers = new ArrayDeque<>();
  private long watermark;
  private long reported;
  private boolean idle;

  /**
   * Takes the number of checkpoints by which a writer can be ahead of the gather. That is 0 unless
   * the checkpoints are at-least-once, which does not align barriers.
   *
   * @param restored what was {@link #reported} before a restart. Flink's own watermark begins anew,
   *     and without one the writer would stop showing that it is alive.
   */
  public InputProgress(int lag, long restored) {
    this.lag = lag;
    this.watermark = restored;
    this.reported = restored;
  }

  /**
   * Ignores the last watermark of an input that ends. Every batch job sends that one, and it says
   * nothing of the rows that other jobs will write.
   */
  public void advance(long time) {
    if (time != Long.MAX_VALUE) {
      watermark = Math.max(watermark, time);
    }
  }

  public void setIdle(boolean isIdle) {
    idle = isIdle;
  }

  public Progress atBarrier() {
    atBarriers.add(watermark);
    if (atBarriers.size() > lag) {
      reported = atBarriers.remove();
    }
    return new Progress(reported, idle, false);
  }

  /** Returns the watermark of the last barrier, or {@link WriterWatermark#NONE}. */
  public long reported() {
    return reported;
  }

  public Progress atEnd() {
    return new Progress(watermark, false, true);
  }
}
