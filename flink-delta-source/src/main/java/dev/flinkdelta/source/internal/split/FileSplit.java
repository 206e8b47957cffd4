package dev.flinkdelta.source.internal.split;

import java.util.Comparator;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The row groups in a byte range of one file. A split holds all that a reader needs, so readers
 * never look at the log.
 *
 * @param position the position in the file of the first row that has not been emitted
 */
public record FileSplit(
    SplitOrigin origin, DataFile file, RowSelection rows, long start, long end, long position)
    implements SourceSplit {

  /** The order in which splits are handed out and read. */
  public static final Comparator<FileSplit> ORDER =
      Comparator.<FileSplit>comparingLong(split -> split.origin().version())
          .thenComparing(FileSplit::startKey);

  /** Returns the split that covers the whole file. */
  public static FileSplit of(SplitOrigin origin, DataFile file, RowSelection rows) {
    return new FileSplit(origin, file, rows, 0, file.size(), 0);
  }

  @Override
  public String splitId() {
    return origin.version() + "-" + rows.kind() + "-" + start + "-" + file.path();
  }

  public long length() {
    return end - start;
  }

  public FileSplit range(long from, long to) {
    return new FileSplit(origin, file, rows, from, to, position);
  }

  public FileSplit resumedAt(long next) {
    return new FileSplit(origin, file, rows, start, end, next);
  }

  /**
   * Returns this split with no row left. A reader keeps that in state to show that it got the
   * split.
   */
  public FileSplit finished() {
    return resumedAt(Long.MAX_VALUE);
  }

  public boolean isFinished() {
    return position == Long.MAX_VALUE;
  }

  public SplitKey startKey() {
    return new SplitKey(file.minEventTime(), file.path(), rows.kind(), start);
  }

  public SplitKey endKey() {
    return new SplitKey(file.minEventTime(), file.path(), rows.kind(), end);
  }
}
