package dev.flinkdelta.cli.internal.output;

import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Refreshes the screen a few times a second while the main thread waits for a job. */
public final class Ticker implements AutoCloseable {
  private static final long PERIOD_MILLIS = 200;

  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();

  public Ticker(Runnable refresh) {
    var unused =
        thread.scheduleWithFixedDelay(
            () -> tick(refresh), PERIOD_MILLIS, PERIOD_MILLIS, TimeUnit.MILLISECONDS);
  }

  private synchronized void tick(Runnable refresh) {
    if (!thread.isShutdown()) {
      refresh.run();
    }
  }

  /** After this returns, no refresh is running or will run. */
  @Override
  public synchronized void close() {
    thread.shutdown();
  }
}
