package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.format.internal.encode.RowBuffer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides, on the encoding thread, when each partition's rows are encoded.
 *
 * <p>A row group in progress costs megabytes, so only a few partitions are live and encode batches
 * as they come. The others keep a backlog, which spills to local disk. A backlog is encoded when it
 * makes a good row group, or at the end. So many partitions cost neither small files nor heap.
 */
final class FanOut {
  private static final int MAX_LIVE = 4;
  private static final long MIN_LIVE_MEMORY = 8 << 20;
  private static final int MAX_OPEN_FILES = 256;
  private static final long MAX_SPILL_BYTES = 16L << 30;

  private final MemoryBudget budget;
  private final BatchPool pool;
  private final SpillFile spill;
  private final EncodingThread thread;

  // Both least recently used first. A parked partition has an open file but no row group.
  private final Set<Partition> live = new LinkedHashSet<>();
  private final Set<Partition> parked = new LinkedHashSet<>();
  private final Set<Partition> waiting = new LinkedHashSet<>();
  private long backlogMemory;

  FanOut(MemoryBudget budget, BatchPool pool, Path spillDirectory, EncodingThread thread) {
    this.budget = budget;
    this.pool = pool;
    this.thread = thread;
    spill = new SpillFile(spillDirectory);
  }

  void accept(Partition partition, RowBuffer batch) throws IOException {
    if (live.remove(partition)) {
      live.add(partition);
      encode(partition, batch, rowGroupMemory() / live.size());
      return;
    }
    partition.backlog().add(batch);
    waiting.add(partition);
    backlogMemory += batch.capacity();
    if (isWorthEncoding(partition.backlog().bytes())) {
      makeLive(partition);
    } else if (backlogMemory > budget.share() / 8) {
      spill(partition);
    }
  }

  /** Gives up memory after the budget's share has shrunk. */
  void fitBudget() throws IOException {
    fitLive();
    for (Partition partition : waiting) {
      if (backlogMemory > budget.share() / 8) {
        spill(partition);
      }
    }
    pool.clear();
  }

  /**
   * Encodes all backlogs and ends all files, several at a time, and waits until they are durable.
   */
  void finish(List<Partition> partitions) throws IOException {
    // The live ones go first, since they free the memory that the others need.
    Set<Partition> order = new LinkedHashSet<>(live);
    order.addAll(partitions);
    List<Partition> queue = new ArrayList<>(order);
    int threads = Math.min(maxLive(), queue.size());
    thread.forEach(
        queue.size(),
        threads,
        index -> {
          Partition partition = queue.get(index);
          partition.files().expectAtMost(partition.rows);
          drain(partition, rowGroupMemory() / threads);
          partition.files().endFile();
        });
    for (Partition partition : queue) {
      partition.files().awaitUploads();
    }
  }

  void deleteSpill() {
    spill.delete();
  }

  private boolean isWorthEncoding(long backlogBytes) {
    if (live.size() < maxLive()) {
      return backlogBytes >= RowBuffer.FULL_CAPACITY;
    }
    long spilled = spill.usedBytes();
    return backlogBytes >= Math.max(budget.share() / 2, MIN_LIVE_MEMORY)
        || (spilled > MAX_SPILL_BYTES && backlogBytes >= spilled / 2 / waiting.size());
  }

  private void makeLive(Partition partition) throws IOException {
    waiting.remove(partition);
    parked.remove(partition);
    live.add(partition);
    fitLive();
    backlogMemory -= partition.backlog().memory();
    drain(partition, rowGroupMemory() / live.size());
  }

  private void fitLive() throws IOException {
    while (live.size() > maxLive()) {
      Partition idle = removeFirst(live);
      idle.files().limitMemory(0);
      parked.add(idle);
    }
    while (parked.size() > MAX_OPEN_FILES) {
      removeFirst(parked).files().endFile();
    }
    for (Partition partition : live) {
      partition.files().limitMemory(rowGroupMemory() / live.size());
    }
  }

  private void spill(Partition partition) throws IOException {
    backlogMemory -= partition.backlog().memory();
    partition.backlog().spill(spill, pool);
  }

  private void drain(Partition partition, long memoryLimit) throws IOException {
    partition.backlog().drain(spill, pool, batch -> encode(partition, batch, memoryLimit));
  }

  private void encode(Partition partition, RowBuffer batch, long memoryLimit) throws IOException {
    thread.checkHealthy();
    partition.files().write(batch, memoryLimit);
    pool.release(batch);
  }

  private long rowGroupMemory() {
    return budget.share() / 2;
  }

  private int maxLive() {
    return (int) Math.max(1, Math.min(MAX_LIVE, rowGroupMemory() / MIN_LIVE_MEMORY));
  }

  private static Partition removeFirst(Set<Partition> partitions) {
    Partition first = partitions.iterator().next();
    partitions.remove(first);
    return first;
  }
}
