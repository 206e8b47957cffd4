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
  private long watermark = WriterWatermark.NONE;
  private boolean idle;

  /**
   * Takes the number of checkpoints by which a writer can be ahead of the gather. That is 0 unless
   * the checkpoints are at-least-once, which does not align barriers.
   */
  public InputProgress(int lag) {
    this.lag = lag;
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
    return new Progress(
        atBarriers.size() > lag ? atBarriers.remove() : WriterWatermark.NONE, idle, false);
  }

  public Progress atEnd() {
    return new Progress(watermark, false, true);
  }
}
