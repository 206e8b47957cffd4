package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.format.internal.encode.RowBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** Keeps emptied batches for reuse, up to a part of the budget. It is thread-safe. */
final class BatchPool {
  private final MemoryBudget budget;
  private final Map<Integer, Deque<RowBuffer>> byCapacity = new HashMap<>();
  private long bytes;

  BatchPool(MemoryBudget budget) {
    this.budget = budget;
  }

  /** Rounds a size up to a power of two. */
  static int roundUp(int size) {
    return 2 * Integer.highestOneBit(size - 1);
  }

  /** Returns an empty batch of at least some capacity. */
  RowBuffer take(int capacity) {
    if (capacity > RowBuffer.FULL_CAPACITY) {
      return new RowBuffer(capacity);
    }
    int rounded = roundUp(capacity);
    synchronized (this) {
      Deque<RowBuffer> free = byCapacity.get(rounded);
      if (free != null && !free.isEmpty()) {
        bytes -= rounded;
        return free.pop();
      }
    }
    return new RowBuffer(rounded);
  }

  synchronized void release(RowBuffer batch) {
    if (batch.capacity() <= RowBuffer.FULL_CAPACITY) {
      // Starting over also rids the pool of sizes that are no longer asked for.
      if (bytes > budget.share() / 8) {
        clear();
      }
      batch.clear();
      byCapacity.computeIfAbsent(batch.capacity(), size -> new ArrayDeque<>()).push(batch);
      bytes += batch.capacity();
    }
  }

  synchronized void clear() {
    byCapacity.clear();
    bytes = 0;
  }
}
