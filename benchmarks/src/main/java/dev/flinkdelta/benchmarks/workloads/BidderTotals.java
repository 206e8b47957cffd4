package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Bids;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** The newest totals of each bidder that a reader has seen, and how late they came. */
final class BidderTotals {
  private final Map<Long, Total> byBidder = new HashMap<>();
  private DoubleStream.Builder delays = DoubleStream.builder();
  private long bids;

  record Total(long bids, long prices) {}

  /** Works the totals out without any table. */
  static Map<Long, Total> expected(Path file, long rows) throws IOException {
    Map<Long, Total> totals = new HashMap<>();
    try (Bids bids = new Bids(file)) {
      for (long i = 0; i < rows; i++) {
        RowData bid = bids.next(0);
        totals.merge(
            bid.getLong(1),
            new Total(1, bid.getLong(2)),
            (a, b) -> new Total(a.bids + b.bids, a.prices + b.prices));
      }
    }
    return totals;
  }

  /** Takes a change of the table of totals. */
  synchronized void add(Row change) {
    if (change.getKind() == RowKind.UPDATE_BEFORE || change.getKind() == RowKind.DELETE) {
      return;
    }
    Total total = new Total(change.getFieldAs(1), change.getFieldAs(2));
    Total before = byBidder.getOrDefault(change.<Long>getFieldAs(0), new Total(0, 0));
    // A log of totals need not be read in order, but totals only grow.
    if (total.bids > before.bids) {
      byBidder.put(change.getFieldAs(0), total);
      bids += total.bids - before.bids;
      delays.add(
          (double) (System.currentTimeMillis() - change.<Instant>getFieldAs(3).toEpochMilli()));
    }
  }

  synchronized long bids() {
    return bids;
  }

  synchronized Map<Long, Total> byBidder() {
    return Map.copyOf(byBidder);
  }

  /** Returns, in order, the milliseconds from each total's last bid, since the last call. */
  synchronized double[] takeDelays() {
    double[] sorted = delays.build().sorted().toArray();
    delays = DoubleStream.builder();
    return sorted;
  }
}
