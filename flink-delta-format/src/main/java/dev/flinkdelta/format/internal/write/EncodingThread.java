package dev.flinkdelta.format.internal.write;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs a writer's tasks in order, beside the caller. After one fails no other runs, and every later
 * call throws that failure.
 */
final class EncodingThread {
  private static final String NAME = "flink-delta-encoder";
  private static final int IDLE_SECONDS = 30;

  private final ThreadPoolExecutor executor =
      new ThreadPoolExecutor(
          0,
          1,
          IDLE_SECONDS,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          EncodingThread::newThread);
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private long queuedBytes;

  @FunctionalInterface
  interface Task {
    void run() throws IOException;
  }

  @FunctionalInterface
  interface IndexedTask {
    void run(int index) throws IOException;
  }

  /** Queues a task that holds some bytes, once the tasks before it hold no more than a limit. */
  void submit(long bytes, long limit, Task task) throws IOException {
    awaitAtMost(limit);
    count(bytes + 1);
    executor.execute(
        () -> {
          attempt(task);
          count(-bytes - 1);
        });
  }

  /** Runs a task on the caller's thread, after those that are queued. */
  void runHere(Task task) throws IOException {
    await();
    attempt(task);
    checkHealthy();
  }

  /** Queues a task that runs even after a failure, and that only closing waits for. */
  void cleanUp(Runnable task) {
    executor.execute(task);
  }

  /** Waits for all tasks. */
  void await() throws IOException {
    awaitAtMost(0);
  }

  /** From within a task, runs another for each index, on this thread and some more. */
  void forEach(int count, int threads, IndexedTask task) throws IOException {
    AtomicInteger next = new AtomicInteger();
    Task loop =
        () -> {
          for (int i = next.getAndIncrement(); i < count; i = next.getAndIncrement()) {
            checkHealthy();
            task.run(i);
          }
        };
    Thread[] helpers = new Thread[threads - 1];
    for (int i = 0; i < helpers.length; i++) {
      helpers[i] = newThread(() -> attempt(loop));
      helpers[i].start();
    }
    attempt(loop);
    try {
      for (Thread helper : helpers) {
        helper.join();
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
    checkHealthy();
  }

  void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
  }

  void checkHealthy() throws IOException {
    Throwable cause = failure.get();
    if (cause instanceof IOException io) {
      throw io;
    } else if (cause instanceof Error error) {
      throw error;
    } else if (cause != null) {
      throw (RuntimeException) cause;
    }
  }

  /** Skips the queued tasks, runs a last one, and waits for it unless the store hangs. */
  void close(Runnable last) {
    if (executor.isShutdown()) {
      return;
    }
    fail(new IllegalStateException("The writer is closed"));
    executor.execute(last);
    executor.shutdown();
    try {
      if (!executor.awaitTermination(IDLE_SECONDS, TimeUnit.SECONDS)) {
        executor.shutdownNow();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void attempt(Task task) {
    try {
      if (failure.get() == null) {
        task.run();
      }
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
    }
  }

  private synchronized void count(long bytes) {
    queuedBytes += bytes;
    notifyAll();
  }

  private synchronized void awaitAtMost(long limit) throws IOException {
    try {
      // Waiting for half the queue spares a wake-up for each task.
      long wanted = queuedBytes > limit ? limit / 2 : limit;
      while (queuedBytes > wanted) {
        wait();
      }
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
    checkHealthy();
  }

  private static IOException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    IOException e = new InterruptedIOException("the write was interrupted");
    e.initCause(cause);
    return e;
  }

  private static Thread newThread(Runnable body) {
    Thread thread = new Thread(body, NAME);
    thread.setDaemon(true);
    return thread;
  }
}
