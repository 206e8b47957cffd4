package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A call to a remote store that goes on while its caller does something else. Such a store answers
 * in tens of milliseconds, however many requests it has.
 *
 * <p>Calls never queue. If the process already runs many, the caller makes the next one itself. So
 * one call may wait for another without a deadlock.
 */
public final class BackgroundCall<T> {
  private static final int MAX_THREADS = 64;

  /** Short, because a thread keeps the classes of a finished job in memory. */
  private static final int IDLE_SECONDS = 3;

  private static final ThreadPoolExecutor THREADS =
      new ThreadPoolExecutor(
          0,
          MAX_THREADS,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          BackgroundCall::newThread,
          new ThreadPoolExecutor.CallerRunsPolicy());

  private final CompletableFuture<T> result = new CompletableFuture<>();

  /** What a call does. */
  @FunctionalInterface
  public interface Work<T> {
    T run() throws IOException;
  }

  private BackgroundCall() {}

  public static <T> BackgroundCall<T> start(Work<T> work) {
    BackgroundCall<T> call = new BackgroundCall<>();
    THREADS.execute(() -> call.run(work));
    return call;
  }

  /** Starts a call about a file. On the local disk it is made at once, on the caller's thread. */
  public static <T> BackgroundCall<T> start(Location file, Work<T> work) {
    if (!file.isLocal()) {
      return start(work);
    }
    BackgroundCall<T> call = new BackgroundCall<>();
    call.run(work);
    return call;
  }

  /** Waits for the result, or throws what the call threw. */
  public T await() throws IOException {
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was cancelled");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      } else if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      throw (Error) Objects.requireNonNull(e.getCause());
    }
  }

  /** Gives up the result, and has it cleaned up if the call succeeds, now or later. */
  public void abandon(Consumer<T> cleanUp) {
    var unused = result.thenAccept(cleanUp);
  }

  private void run(Work<T> work) {
    try {
      result.complete(work.run());
    } catch (IOException | RuntimeException | Error e) {
      result.completeExceptionally(e);
    }
  }

  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(body, "delta-storage-call");
    thread.setContextClassLoader(BackgroundCall.class.getClassLoader());
    thread.setDaemon(true);
    return thread;
  }
}
