package dev.flinkdelta.sink.internal.upkeep;

import java.io.IOException;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Work on a thread of its own, one run at a time, whose failure is only a warning. */
final class BackgroundTask implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundTask.class);
  private static final int MAX_SKIPPED_TURNS = 256;
  private static final long CLOSE_WAIT_MILLIS = 20_000;

  /** A step of a run, which is taken even if an earlier one failed. */
  @FunctionalInterface
  interface Work {
    void run() throws IOException;
  }

  private final String name;
  private final Counter failures;
  private @Nullable Thread thread;
  private volatile boolean closed;

  // The back-off after failures. It needs no lock, because offer uses it only while no run is under
  // way.
  private int penalty;
  private int turnsToSkip;

  BackgroundTask(String name, Counter failures) {
    this.name = name;
    this.failures = failures;
  }

  /** Starts a run, unless one is under way or the last failed recently. */
  void offer(List<Work> steps) {
    if (thread != null && thread.isAlive()) {
      return;
    }
    if (turnsToSkip > 0) {
      turnsToSkip--;
      return;
    }
    thread = new Thread(() -> run(steps), "flink-delta-" + name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((ended, error) -> report(error));
    thread.start();
  }

  private void run(List<Work> steps) {
    // Assume failure, and set the back-off now. An Error ends this thread at once, and the work
    // would otherwise be started again at the very next offer.
    penalty = Math.min(MAX_SKIPPED_TURNS, 2 * penalty + 1);
    turnsToSkip = penalty;
    boolean failed = false;
    for (int i = 0; i < steps.size() && !closed; i++) {
      try {
        steps.get(i).run();
      } catch (IOException | RuntimeException e) {
        report(e);
        failed = true;
      }
    }
    if (!failed) {
      penalty = 0;
      turnsToSkip = 0;
    }
  }

  private void report(Throwable cause) {
    if (!closed) {
      LOG.warn("A {} failed, and will be tried again.", name, cause);
      failures.inc();
    }
  }

  @Override
  public void close() {
    closed = true;
    if (thread == null) {
      return;
    }
    thread.interrupt();
    // A cancelled task arrives here interrupted, and must still not leave the thread behind.
    boolean interrupted = Thread.interrupted();
    try {
      thread.join(CLOSE_WAIT_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
