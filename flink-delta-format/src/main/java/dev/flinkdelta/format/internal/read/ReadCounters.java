package dev.flinkdelta.format.internal.read;

import java.util.concurrent.atomic.LongAdder;

/** What readers have read and left out. One thread may count while another looks. */
public final class ReadCounters {
  final LongAdder bytesRead = new LongAdder();
  final LongAdder rowGroupsRead = new LongAdder();
  final LongAdder rowGroupsSkipped = new LongAdder();
  final LongAdder pagesSkipped = new LongAdder();
  final LongAdder rowsSkipped = new LongAdder();

  public long bytesRead() {
    return bytesRead.sum();
  }

  public long rowGroupsRead() {
    return rowGroupsRead.sum();
  }

  /** Returns the row groups that the filter ruled out. */
  public long rowGroupsSkipped() {
    return rowGroupsSkipped.sum();
  }

  /** Returns the pages of the filter's columns that their statistics ruled out. */
  public long pagesSkipped() {
    return pagesSkipped.sum();
  }

  /** Returns the rows that the filter ruled out, by statistics or by their values. */
  public long rowsSkipped() {
    return rowsSkipped.sum();
  }
}
