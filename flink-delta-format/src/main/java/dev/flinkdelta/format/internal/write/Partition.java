package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.format.internal.encode.RowBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one partition since the last finish. In order, they are in its files, its backlog, on
 * their way between the threads, and in its open batch.
 */
final class Partition {
  private final int number;
  private final PartitionFiles files;
  private final PendingBatches backlog = new PendingBatches();

  // Only the caller's thread uses the fields below. Those above belong to the encoding threads.
  @Nullable RowBuffer open;
  int nextCapacity;
  long rows;

  Partition(int number, PartitionFiles files) {
    this.number = number;
    this.files = files;
  }

  int number() {
    return number;
  }

  PartitionFiles files() {
    return files;
  }

  PendingBatches backlog() {
    return backlog;
  }
}
