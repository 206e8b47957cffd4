package dev.flinkdelta.core.internal.log;

import static java.util.Objects.requireNonNull;

import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Bounds the wait for a store or a server, whose client may otherwise block for ever. */
public final class Deadline {
  private Deadline() {}

  /**
   * Runs a step in a thread of its own. After a timeout the step may still take effect.
   *
   * @throws InterruptedIOException if time ran out, or the caller was interrupted
   */
  public static <T> T call(Duration timeout, Supplier<T> step) throws InterruptedIOException {
    try {
      return inThread("delta-store-call", timeout, step::get);
    } catch (TimeoutException e) {
      throw new InterruptedIOException(
          "the store did not answer within "
              + timeout.toMillis()
              + " ms (the 'sink.commit.timeout')");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was cancelled");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (RuntimeException) requireNonNull(e.getCause());
    }
  }

  /** Like {@link #call}, for a caller that words its own errors. */
  public static <T> T inThread(String name, Duration timeout, Callable<T> step)
      throws ExecutionException, InterruptedException, TimeoutException {
    FutureTask<T> task = new FutureTask<>(step);
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    thread.start();
    try {
      return task.get(timeout.toMillis(), TimeUnit.MILLISECONDS);
    } finally {
      task.cancel(true);
    }
  }
}
