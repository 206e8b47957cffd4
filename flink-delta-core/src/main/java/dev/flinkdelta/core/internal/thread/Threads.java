package dev.flinkdelta.core.internal.thread;

import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Makes and stops the threads of executors that work in the background. */
public final class Threads {
  private Threads() {}

  /** Returns a factory of threads that do not keep the process alive. */
  public static ThreadFactory daemons(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
  }

  /**
   * Waits for an executor that was shut down. Its work is interrupted if the time runs out or the
   * caller is interrupted.
   *
   * @return whether the time ran out
   */
  public static boolean awaitOrInterrupt(ExecutorService executor, Duration timeout) {
    try {
      if (!executor.awaitTermination(timeout.toMillis(), TimeUnit.MILLISECONDS)) {
        executor.shutdownNow();
        return true;
      }
    } catch (InterruptedException e) {
      executor.shutdownNow();
      Thread.currentThread().interrupt();
    }
    return false;
  }
}
