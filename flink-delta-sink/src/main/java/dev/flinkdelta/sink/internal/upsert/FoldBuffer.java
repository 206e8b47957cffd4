package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import java.io.IOException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Folds changes per key within a memory budget.
 *
 * <p>When a fold is full, a second takes over and the first is passed on a little with each new
 * change. So the upstream never stalls for a whole fold, and a barrier finds a bounded backlog.
 */
final class FoldBuffer {
  private static final int CHUNK = KeyIndex.READ_AHEAD;
  private static final long NEVER_TRIMMED = 32 << 10;

  /** Takes folded changes, in the order in which they must apply. */
  interface Target {
    /** Takes the changes from {@code from} up to, but not including, {@code to}. */
    void apply(ChangeFold fold, int from, int to) throws IOException;
  }

  private final Supplier<ChangeFold> newFold;
  private final LongSupplier budget;
  private final Target target;
  private long bytesPerFold;
  private ChangeFold filling;
  private ChangeFold draining;
  private int drained;
  private int credit;

  /** Takes the bytes that both folds may hold, which shrink when other writers start. */
  FoldBuffer(
      int arity, LongSupplier budget, ChangeFold.@Nullable Combiner combiner, Target target) {
    this.newFold = () -> new ChangeFold(arity, () -> bytesPerFold, combiner);
    this.budget = budget;
    this.target = target;
    this.filling = newFold.get();
    this.draining = newFold.get();
  }

  void add(RowKey key, @Nullable BinaryRowData row) throws IOException {
    bytesPerFold = budget.getAsLong() / 2;
    filling.add(key, row);
    // The halves of an update are merged in one step, so they must be in one fold.
    boolean firstHalf = row != null && row.getRowKind() == RowKind.UPDATE_BEFORE;
    if (filling.usedBytes() >= (firstHalf ? 2 : 1) * bytesPerFold) {
      swap();
    } else if (++credit == CHUNK) {
      credit = 0;
      drainChunk();
    }
  }

  void flush() throws IOException {
    swap();
    swap();
  }

  /** Passes all changes on and frees the folds, if they take well over some bytes. */
  void trim(long bytes) throws IOException {
    if (allocatedBytes() > Math.max(bytes + bytes / 4, NEVER_TRIMMED)) {
      flush();
      filling = newFold.get();
      draining = newFold.get();
    }
  }

  long allocatedBytes() {
    return filling.allocatedBytes() + draining.allocatedBytes();
  }

  private void swap() throws IOException {
    while (drained < draining.size()) {
      drainChunk();
    }
    ChangeFold empty = draining;
    if (empty.allocatedBytes() > bytesPerFold + bytesPerFold / 4) {
      empty = newFold.get();
    }
    empty.clear();
    draining = filling;
    filling = empty;
    drained = 0;
  }

  private void drainChunk() throws IOException {
    int end = Math.min(draining.size(), drained + CHUNK);
    if (drained < end) {
      target.apply(draining, drained, end);
      drained = end;
    }
  }
}
