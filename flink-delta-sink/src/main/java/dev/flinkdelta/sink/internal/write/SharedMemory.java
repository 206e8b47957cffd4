package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.format.internal.write.MemoryBudget;

/**
 * Keeps the writers of many tables within one budget. A writer shrinks its buffers as it gets
 * records, so one that has stopped getting them must be told when its share falls.
 */
public final class SharedMemory {
  private final MemoryBudget budget;
  private long share;

  public SharedMemory(MemoryBudget budget) {
    this.budget = budget;
  }

  /** Tells whether the share has fallen since the last call, so that all writers must trim. */
  public boolean hasShrunk() {
    long before = share;
    share = budget.share();
    return share < before;
  }
}
