package dev.flinkdelta.format.internal.write;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Bytes of heap that are split evenly among the writers that hold rows. One thread must drive all
 * of them.
 *
 * <p>All budgets of a JVM together also stay within a third of its heap, so that the default is
 * safe for any number of slots.
 */
public final class MemoryBudget {
  private static final long MIN_SHARE = 256 << 10;
  private static final long HEAP_SHARE = Runtime.getRuntime().maxMemory() / 3;
  private static final AtomicInteger BUDGETS_IN_USE = new AtomicInteger();

  private final long bytes;
  private final List<TableFileWriter> writers = new ArrayList<>();
  private volatile int shares = 1;

  public MemoryBudget(long bytes) {
    this.bytes = bytes;
  }

  /** Returns what each writer may use at present. Any thread may ask. */
  long share() {
    long available = Math.min(bytes, HEAP_SHARE / Math.max(1, BUDGETS_IN_USE.get()));
    return Math.max(MIN_SHARE, available / shares);
  }

  void join(TableFileWriter writer) {
    if (writers.isEmpty()) {
      BUDGETS_IN_USE.incrementAndGet();
    }
    writers.add(writer);
    // Halving the share, rather than trimming it for each newcomer, keeps this rare.
    if (writers.size() > shares) {
      shares = 2 * Integer.highestOneBit(writers.size() - 1);
      for (TableFileWriter other : writers) {
        other.fitBudget();
      }
    }
  }

  void leave(TableFileWriter writer) {
    if (writers.remove(writer) && writers.isEmpty()) {
      BUDGETS_IN_USE.decrementAndGet();
      shares = 1;
    }
  }
}
