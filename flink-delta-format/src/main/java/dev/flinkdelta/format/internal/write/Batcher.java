package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.format.internal.encode.RowBuffer;
import dev.flinkdelta.format.internal.encode.RowEncoder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Copies rows into a batch for each partition, on the caller's thread, and hands full batches to
 * the encoding thread. Batches start small, and grow while the budget lets all of them.
 */
final class Batcher {
  private static final int MIN_CAPACITY = 1024;

  private final MemoryBudget budget;
  private final BatchPool pool;
  private final EncodingThread thread;
  private final FanOut fanOut;
  private final int maxCapacity;
  private final List<Partition> open = new ArrayList<>();
  private long openBytes;
  private List<Sealed> sealed = new ArrayList<>();
  private long sealedBytes;

  private record Sealed(Partition partition, RowBuffer batch) {}

  Batcher(
      MemoryBudget budget, BatchPool pool, EncodingThread thread, FanOut fanOut, long fileSize) {
    this.budget = budget;
    this.pool = pool;
    this.thread = thread;
    this.fanOut = fanOut;
    // Files end between batches.
    maxCapacity = (int) Math.min(RowBuffer.FULL_CAPACITY, fileSize / 2);
  }

  void add(Partition partition, RowEncoder row) throws IOException {
    RowBuffer batch = partition.open;
    if (batch == null || !batch.add(row)) {
      addToNewBatch(partition, row);
    }
  }

  private void addToNewBatch(Partition partition, RowEncoder row) throws IOException {
    if (row.length() > RowBuffer.MAX_ROW_BYTES) {
      throw new DeltaException(
          "a row of " + row.length() + " bytes is over the limit of 500 MB. Split its values.");
    }
    long limit = budget.share() / 4;
    if (openBytes > limit) {
      flush();
    }
    if (partition.open == null) {
      open.add(partition);
      partition.nextCapacity = MIN_CAPACITY;
    } else {
      seal(partition);
    }
    long affordable = Long.highestOneBit(Math.min(maxCapacity, limit / open.size()));
    int capacity = (int) Math.max(MIN_CAPACITY, Math.min(affordable, partition.nextCapacity));
    RowBuffer batch = pool.take(Math.max(capacity, RowBuffer.capacityFor(row.length())));
    partition.open = batch;
    partition.nextCapacity = 8 * capacity;
    openBytes += batch.capacity();
    if (!batch.add(row)) {
      throw new IllegalStateException("A row does not fit the batch made for it");
    }
  }

  /** Hands over every row. */
  void flush() throws IOException {
    for (Partition partition : open) {
      seal(partition);
    }
    open.clear();
    submit();
  }

  private void seal(Partition partition) throws IOException {
    RowBuffer batch = partition.open;
    if (batch != null) {
      partition.open = null;
      openBytes -= batch.capacity();
      sealed.add(new Sealed(partition, batch));
      sealedBytes += batch.capacity();
    }
    // Small batches travel together, because waking a thread costs more than encoding one.
    if (sealedBytes >= Math.min(RowBuffer.FULL_CAPACITY, budget.share() / 16)) {
      submit();
    }
  }

  private void submit() throws IOException {
    List<Sealed> batches = sealed;
    long bytes = sealedBytes;
    sealed = new ArrayList<>();
    sealedBytes = 0;
    EncodingThread.Task encode =
        () -> {
          for (Sealed next : batches) {
            fanOut.accept(next.partition, next.batch);
          }
        };
    if (budget.isEveryCoreWriting()) {
      // Another thread would only take turns with this one, and find the rows in another core's
      // cache.
      thread.runHere(encode);
    } else {
      thread.submit(bytes, budget.share() / 8, encode);
    }
  }
}
