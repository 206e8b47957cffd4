package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the splits that answer a reader's request. From a remote store a reader gets several
 * small splits at once, so that it can open the next ones while it reads the first.
 */
final class SplitDealer {
  private static final int MAX_REMOTE_SPLITS = 32;

  /** No split is added to so many bytes, which keeps the readers' shares even. */
  private static final long ENOUGH_BYTES = 64 << 20;

  /** A smaller part of a local file would seldom hold a row group. */
  private static final long LEAST_LOCAL_BYTES = 16 << 20;

  private final SplitQueue queue;
  private final PartitionPruner pruner;
  private final TriggerBudget budget;
  private final int maxSplits;
  private final long leastBytes;

  SplitDealer(SplitQueue queue, PartitionPruner pruner, TriggerBudget budget, boolean remote) {
    this.queue = queue;
    this.pruner = pruner;
    this.budget = budget;
    this.maxSplits = remote ? MAX_REMOTE_SPLITS : 1;
    this.leastBytes = remote ? ENOUGH_BYTES : LEAST_LOCAL_BYTES;
  }

  /**
   * Takes at most one reader's share from the queue. It is empty if no split may go out now.
   *
   * @param allPlanned whether the queue holds the scan's last split. The splits then get smaller,
   *     so that the readers end together.
   */
  List<FileSplit> next(int readers, boolean allPlanned) {
    if (allPlanned && readers > 1 && queue.size() <= 2 * readers) {
      queue.cutNext(2 * readers, leastBytes);
    }
    int share = Math.min(maxSplits, 1 + (queue.size() - 1) / readers);
    List<FileSplit> splits = new ArrayList<>();
    long bytes = 0;
    while (splits.size() < share && bytes < ENOUGH_BYTES) {
      FileSplit split = queue.peek();
      if (split == null) {
        break;
      } else if (!pruner.prunes(split)) {
        if (!budget.admit(split)) {
          break;
        }
        splits.add(split);
        bytes += split.length();
      }
      queue.remove();
    }
    return splits;
  }
}
