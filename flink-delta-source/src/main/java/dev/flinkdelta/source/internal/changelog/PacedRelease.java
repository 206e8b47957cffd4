package dev.flinkdelta.source.internal.changelog;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.streaming.api.operators.InternalTimeServiceManager;
import org.apache.flink.streaming.api.watermark.Watermark;

/**
 * Fires the timers of finished versions a few at a time, so that the task goes on reading its input
 * and finds the checkpoint barriers in it.
 *
 * <p>Timers fire in two ways. For each row that arrives, one key's change is emitted, so a slow
 * consumer still slows the readers and waiting rows cannot pile up. While no input arrives, timers
 * fire in turns of 20 ms.
 */
final class PacedRelease {
  private static final long TURN_NANOS = Duration.ofMillis(20).toNanos();

  private final InternalTimeServiceManager<?> timers;
  private final ProcessingTimeService clock;
  private final BooleanSupplier mayGoOn;
  private final LongConsumer onReleased;

  // Watermarks in VersionSteps. Rows up to `released` have been emitted, those up to `releasing`
  // are being emitted, and those up to `finished` have all arrived.
  private long released = Long.MIN_VALUE;
  private long releasing = Long.MIN_VALUE;
  private long finished = Long.MIN_VALUE;

  private long keysOwed;
  private boolean inputIsBusy;
  private boolean turnScheduled;

  /**
   * Prepares to release.
   *
   * @param mayGoOn tells whether the output has room and nothing else waits for the task
   * @param onReleased takes a watermark whose rows are all out, before any later one's
   */
  PacedRelease(
      InternalTimeServiceManager<?> timers,
      ProcessingTimeService clock,
      BooleanSupplier mayGoOn,
      LongConsumer onReleased) {
    this.timers = timers;
    this.clock = clock;
    this.mayGoOn = mayGoOn;
    this.onReleased = onReleased;
  }

  /** Returns the watermark up to which no row waits. */
  long released() {
    return released;
  }

  /** Takes the readers' watermark. After the last one there is no later turn, so all rows leave. */
  void finish(long watermark) throws Exception {
    finished = Math.max(finished, watermark);
    if (watermark == Long.MAX_VALUE) {
      releaseWhile(() -> true);
    } else if (!turnScheduled) {
      takeTurn();
    }
  }

  /** Emits one key's change in exchange for a row that now waits. It may change the current key. */
  void rowCameIn() throws Exception {
    if (released < finished) {
      inputIsBusy = true;
      keysOwed++;
      if (keysOwed > 0) {
        releaseWhile(() -> keysOwed > 0);
      }
    }
  }

  /** Counts the keys whose changes a timer released. */
  void keysWentOut(int keys) {
    // Only the last timer's keys count in advance. If all keys of a turn did, many rows could then
    // arrive without any being emitted.
    keysOwed = Math.max(keysOwed - keys, -keys);
  }

  private void takeTurn() throws Exception {
    long start = System.nanoTime();
    releaseWhile(() -> mayGoOn.getAsBoolean() && System.nanoTime() - start < TURN_NANOS);
    scheduleTurn();
  }

  private void scheduleTurn() {
    inputIsBusy = false;
    turnScheduled = released < finished;
    if (turnScheduled) {
      var unused = clock.registerTimer(clock.getCurrentProcessingTime() + 1, time -> onTurn());
    }
  }

  /**
   * Skips the turn while input arrives. A turn between any two rows would delay the checkpoint
   * barrier behind them for too long.
   */
  private void onTurn() throws Exception {
    if (inputIsBusy || !mayGoOn.getAsBoolean()) {
      scheduleTurn();
    } else {
      takeTurn();
    }
  }

  /** Fires one timer if any is due, and more while a condition holds. */
  private void releaseWhile(BooleanSupplier condition) throws Exception {
    while (released < finished) {
      if (releasing == released) {
        releasing = finished;
      }
      if (!timers.tryAdvanceWatermark(new Watermark(releasing), () -> !condition.getAsBoolean())) {
        return;
      }
      released = releasing;
      onReleased.accept(released);
    }
  }
}
