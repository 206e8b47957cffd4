package dev.flinkdelta.source.internal.split;

import java.util.Comparator;

/**
 * A place in the order in which one version's splits are read. The order follows from the files
 * alone, so it stays the same when the log is checkpointed or compacted between two runs.
 *
 * @param offset a byte offset in the file
 */
public record SplitKey(long minEventTime, String path, RowSelection.Kind rows, long offset)
    implements Comparable<SplitKey> {
  private static final Comparator<SplitKey> ORDER =
      Comparator.comparingLong(SplitKey::minEventTime)
          .thenComparing(SplitKey::path)
          .thenComparing(SplitKey::rows)
          .thenComparingLong(SplitKey::offset);

  @Override
  public int compareTo(SplitKey other) {
    return ORDER.compare(this, other);
  }
}
