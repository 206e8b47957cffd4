package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.format.internal.encode.RowBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A partition's batches that wait to be encoded: the older on disk, the newer in memory. */
final class PendingBatches {
  private final List<RowBuffer> held = new ArrayList<>();
  private long[] spilled = {};
  private int spilledCount;
  private long bytes;
  private long memory;

  void add(RowBuffer batch) {
    held.add(batch);
    bytes += batch.size();
    memory += batch.capacity();
  }

  /** Returns the size of all its rows. */
  long bytes() {
    return bytes;
  }

  long memory() {
    return memory;
  }

  void spill(SpillFile file, BatchPool pool) throws IOException {
    for (RowBuffer batch : held) {
      if (spilledCount == spilled.length) {
        spilled = Arrays.copyOf(spilled, Math.max(4, 2 * spilledCount));
      }
      spilled[spilledCount++] = file.write(batch);
      pool.release(batch);
    }
    held.clear();
    memory = 0;
  }

  /** Hands over all batches, oldest first. */
  void drain(SpillFile file, BatchPool pool, BatchConsumer target) throws IOException {
    for (int i = 0; i < spilledCount; i++) {
      target.accept(file.read(spilled[i], pool));
    }
    for (RowBuffer batch : held) {
      target.accept(batch);
    }
    held.clear();
    spilled = new long[0];
    spilledCount = 0;
    bytes = 0;
    memory = 0;
  }

  @FunctionalInterface
  interface BatchConsumer {
    void accept(RowBuffer batch) throws IOException;
  }
}
