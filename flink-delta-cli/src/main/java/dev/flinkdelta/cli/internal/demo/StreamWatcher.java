package dev.flinkdelta.cli.internal.demo;

import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.Ticker;
import dev.flinkdelta.core.DeltaException;
import java.util.BitSet;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/** Counts what the tailing job sees, shows the progress, and times the crash. */
final class StreamWatcher {
  private static final int BAR_WIDTH = 30;
  private static final int CATCH_UP_SECONDS = 120;

  private final Console console;
  private final int events;
  private final BitSet ids = new BitSet();
  private final CompletableFuture<Void> allSeen = new CompletableFuture<>();
  private long seen;
  private long shown = -1;
  private boolean crashShown;

  StreamWatcher(Console console, int events) {
    this.console = console;
    this.events = events;
  }

  /** Returns when the writer has finished and the tail has seen every id. */
  void watch(JobClient writer, TableResult tail) throws Exception {
    Ticker ticker = new Ticker(this::show);
    Thread reader = new Thread(() -> read(tail.collect()), "demo-tail");
    reader.start();
    try {
      writer.getJobExecutionResult().get();
      allSeen.get(CATCH_UP_SECONDS, TimeUnit.SECONDS);
    } catch (TimeoutException e) {
      throw new DeltaException("The tail saw only " + distinct() + " of " + events + " events.", e);
    } finally {
      ticker.close();
      // The tail may have failed already, and then there is nothing to cancel.
      tail.getJobClient().orElseThrow().cancel().exceptionally(ended -> null).join();
      reader.join();
    }
    show();
    if (console.isTerminal()) {
      console.print(progress());
    }
  }

  synchronized long seen() {
    return seen;
  }

  synchronized long distinct() {
    return ids.cardinality();
  }

  private void read(CloseableIterator<Row> rows) {
    try {
      rows.forEachRemaining(row -> count(row.<Long>getFieldAs(0)));
    } catch (RuntimeException e) {
      // Has no effect when this is the cancellation that follows the last event.
      allSeen.completeExceptionally(e);
    }
  }

  private synchronized void count(long id) {
    ids.set((int) id);
    seen++;
    if (seen > events / 5) {
      CrashOnce.STATE.compareAndSet(CrashOnce.State.WAITING, CrashOnce.State.ARMED);
    }
    if (seen >= events && distinct() == events) {
      allSeen.complete(null);
    }
  }

  private synchronized void show() {
    if (!crashShown && CrashOnce.STATE.get() == CrashOnce.State.CRASHED) {
      crashShown = true;
      console.print("  A task failed on purpose. Flink restarts it from the last checkpoint.");
    }
    if (console.isTerminal()) {
      console.status(progress());
    } else if (seen != shown) {
      console.print(progress());
    }
    shown = seen;
  }

  private synchronized String progress() {
    int filled = (int) Math.min(BAR_WIDTH, seen * BAR_WIDTH / events);
    return String.format(
        Locale.ROOT,
        "  [%s%s] the tail has seen %,d of %,d",
        "#".repeat(filled),
        ".".repeat(BAR_WIDTH - filled),
        seen,
        events);
  }
}
