package dev.flinkdelta.format.internal.decode;

import dev.flinkdelta.format.internal.decode.FileBytes.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Decides which requests fetch the bytes that a read needs from a remote file, and in what order.
 *
 * <p>Columns are decoded side by side. A large row group is therefore cut into stripes, each with
 * about the same rows of every column, so that only a stripe or two need be in memory. Ranges that
 * are not cut are merged with their neighbours, also across row groups.
 */
final class FetchPlan {
  private static final long MIB = 1 << 20;

  static final long STRIPE_BYTES = 32 * MIB;

  /** Fetching about this much takes as long as waiting for the answer to one more request. */
  static final long SMALL_BYTES = MIB;

  private static final long MAX_REQUEST_BYTES = 16 * MIB;

  /** Fewer bytes than this are fetched at once, even if the read may do without them. */
  private static final long MIN_DEFERRED_BYTES = 4 * MIB;

  /**
   * What one column needs of a row group.
   *
   * @param ranges in ascending order
   * @param optional whether the column is decoded only if some row passes the filter
   */
  record Column(List<Range> ranges, boolean optional) {
    long bytes() {
      return ranges.stream().mapToLong(Range::length).sum();
    }
  }

  /**
   * One request.
   *
   * @param parts the ranges in it that columns need, once for each reader
   * @param stripe the first stripe that needs it
   */
  record Fetch(Range range, List<Range> parts, int stripe, boolean optional) {}

  private record Part(Range range, int stripe, boolean optional, boolean cut) {}

  private final long limit;
  private final List<Part> parts = new ArrayList<>();
  private int stripes;

  /** Starts a plan that fetches nothing from {@code limit} on. */
  FetchPlan(long limit) {
    this.limit = limit;
  }

  void addRowGroup(List<Column> columns) {
    long count =
        1 + Math.min(limit, columns.stream().mapToLong(Column::bytes).sum()) / STRIPE_BYTES;
    for (Column column : columns) {
      long bytes = column.bytes();
      long step = Math.max(SMALL_BYTES, Math.min(MAX_REQUEST_BYTES, 1 + bytes / count));
      long done = 0;
      for (Range range : column.ranges()) {
        // A damaged footer may name any range. The reader reports that when it gets there.
        long end = range.start() < 0 ? 0 : Math.min(range.end(), limit);
        for (long start = Math.max(0, range.start()); start < end; start += step) {
          Range part = new Range(start, Math.min(start + step, end));
          int stripe = stripes + (int) (done * count / Math.max(1, bytes));
          parts.add(new Part(part, stripe, column.optional(), count > 1 && bytes > step));
          done += part.length();
        }
      }
    }
    stripes += (int) Math.max(1, count);
  }

  /** Returns the requests, those that are needed first in front. */
  List<Fetch> fetches() {
    boolean defer =
        parts.stream().filter(Part::optional).mapToLong(part -> part.range().length()).sum()
            >= MIN_DEFERRED_BYTES;
    parts.sort(Comparator.comparingLong(part -> part.range().start()));
    List<Fetch> fetches = new ArrayList<>();
    for (int first = 0, next; first < parts.size(); first = next) {
      Part head = parts.get(first);
      long start = head.range().start();
      long end = head.range().end();
      for (next = first + 1; next < parts.size(); next++) {
        Part part = parts.get(next);
        boolean joins =
            !head.cut()
                && !part.cut()
                && (!defer || part.optional() == head.optional())
                && part.range().start() - end <= SMALL_BYTES
                && part.range().end() - start <= MAX_REQUEST_BYTES;
        if (!joins && part.range().end() > end) {
          break;
        }
        end = Math.max(end, part.range().end());
      }
      List<Part> run = parts.subList(first, next);
      fetches.add(
          new Fetch(
              new Range(start, end),
              run.stream().map(Part::range).toList(),
              run.stream().mapToInt(Part::stripe).min().orElseThrow(),
              defer && run.stream().allMatch(Part::optional)));
    }
    fetches.sort(Comparator.comparingInt(Fetch::stripe));
    return fetches;
  }
}
