package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/** Produces a scan's splits in {@link FileSplit#ORDER}, a page at a time, on one thread. */
public interface SplitPlanner extends Closeable {
  /**
   * Returns up to {@code limit} further splits. With a limit of 0 it only refreshes the backlog.
   */
  Page next(int limit) throws IOException;

  /** Why a page ends where it does. */
  enum Status {
    MORE,
    CAUGHT_UP,
    FINISHED
  }

  /**
   * Some splits, and what lies beyond them.
   *
   * @param end where the scan stands once these splits are handed out
   * @param watermark the table's at the version in hand, if the scan follows that
   */
  record Page(
      List<FileSplit> splits, Cursor end, Status status, Backlog backlog, OptionalLong watermark) {}

  /**
   * The figures that a planner knows.
   *
   * @param latestVersion the newest version that the scan is known to have to read
   * @param pendingFiles files of the version in hand that are not yet in a page
   */
  record Backlog(long latestVersion, long pendingFiles, long plannedFiles, long skippedFiles) {
    public static final Backlog UNKNOWN = new Backlog(-1, 0, 0, 0);
  }
}
