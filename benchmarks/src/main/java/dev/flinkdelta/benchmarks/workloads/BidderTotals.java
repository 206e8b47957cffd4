package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Bids;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * The newest totals of each bidder that a reader has seen, and how late they came. Nexmark numbers
 * its bidders densely, so arrays hold them in a small part of the heap that the jobs share.
 */
final class BidderTotals {
  private long[] counts = {};
  private long[] prices = {};
  private DoubleStream.Builder delays = DoubleStream.builder();
  private long bids;

  /** Tells whether these are the totals of a file's first bids. It uses them up. */
  synchronized boolean match(Path file, long rows) throws IOException {
    try (Bids all = new Bids(file)) {
      for (long i = 0; i < rows; i++) {
        RowData bid = all.next(0);
        int bidder = slotOf(bid.getLong(1));
        counts[bidder]--;
        prices[bidder] -= bid.getLong(2);
      }
    }
    return LongStream.concat(Arrays.stream(counts), Arrays.stream(prices))
        .allMatch(rest -> rest == 0);
  }

  /** Takes a change of the table of totals. */
  synchronized void add(Row change) {
    if (change.getKind() == RowKind.UPDATE_BEFORE || change.getKind() == RowKind.DELETE) {
      return;
    }
    int bidder = slotOf(change.getFieldAs(0));
    long count = change.getFieldAs(1);
    // A log of totals need not be read in order, but totals only grow.
    if (count > counts[bidder]) {
      bids += count - counts[bidder];
      counts[bidder] = count;
      prices[bidder] = change.getFieldAs(2);
      delays.add(
          (double) (System.currentTimeMillis() - change.<Instant>getFieldAs(3).toEpochMilli()));
    }
  }

  synchronized long bids() {
    return bids;
  }

  private int slotOf(long bidder) {
    int slot = Math.toIntExact(bidder);
    if (slot >= counts.length) {
      counts = Arrays.copyOf(counts, 2 * slot + 1);
      prices = Arrays.copyOf(prices, counts.length);
    }
    return slot;
  }

  /** Returns, in order, the milliseconds from each total's last bid, since the last call. */
  synchronized double[] takeDelays() {
    double[] sorted = delays.build().sorted().toArray();
    delays = DoubleStream.builder();
    return sorted;
  }
}
