package dev.flinkdelta.source.internal.reader;

import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Reads and decodes splits on its own thread, a few batches ahead of the task. */
final class Fetcher {
  private static final int BATCHES_AHEAD = 4;

  /** How often a waiting reader is woken, so that it can find itself idle. */
  private static final long WAKE_MILLIS = 200;

  private static final long CLOSE_MILLIS = 30_000;

  /** A batch of the oldest unfinished split, or without one, that split's end. */
  record Fetched(SplitRows.@Nullable Batch batch) {}

  private final SplitOpener opener;
  private final Thread thread;
  private final BlockingQueue<List<FileSplit>> splits = new LinkedBlockingQueue<>();
  private final BlockingQueue<Fetched> fetched = new ArrayBlockingQueue<>(BATCHES_AHEAD);
  private volatile @Nullable Throwable failure;
  private volatile boolean closed;
  private long rowsWanted;
  private CompletableFuture<Void> available = CompletableFuture.completedFuture(null);

  Fetcher(SplitOpener opener, long rowsWanted) {
    this.rowsWanted = rowsWanted;
    this.opener = opener;
    this.thread = new Thread(this::run, "Delta fetcher for " + Thread.currentThread().getName());
    thread.setDaemon(true);
  }

  void start() {
    thread.start();
  }

  void add(List<FileSplit> more) {
    splits.add(more);
  }

  /** Returns what has been fetched. Only finding nothing here makes the reader unavailable. */
  synchronized @Nullable Fetched poll() throws IOException {
    Throwable error = failure;
    if (error != null) {
      ExceptionUtils.rethrowIOException(error);
    }
    Fetched next = fetched.poll();
    if (next == null && available.isDone()) {
      available = new CompletableFuture<>();
    }
    return next;
  }

  synchronized CompletableFuture<Void> available() {
    return available;
  }

  synchronized void wake() {
    available.complete(null);
  }

  void close() {
    closed = true;
    thread.interrupt();
    // A library may swallow the interrupt. Empty the queue, so that the thread cannot block on it.
    fetched.clear();
    try {
      thread.join(CLOSE_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    try {
      while (!closed) {
        List<FileSplit> next = splits.poll(WAKE_MILLIS, TimeUnit.MILLISECONDS);
        if (next != null) {
          read(next);
        }
        wake();
      }
    } catch (Throwable error) {
      failure = error;
      wake();
    } finally {
      opener.close();
    }
  }

  private void read(List<FileSplit> group) throws IOException, InterruptedException {
    try (OpenAhead<SplitRows> files = opener.open(rowsWanted > 0 ? group : List.of())) {
      for (int i = 0; i < group.size() && !closed; i++) {
        if (rowsWanted > 0) {
          read(files.next());
        }
        fetched.put(new Fetched(null));
        wake();
      }
    }
  }

  private void read(SplitRows opened) throws IOException, InterruptedException {
    try (SplitRows rows = opened) {
      while (rowsWanted > 0 && !closed) {
        SplitRows.Batch batch = rows.next();
        if (batch == null) {
          return;
        }
        rowsWanted -= batch.size();
        fetched.put(new Fetched(batch));
        wake();
      }
    }
  }
}
