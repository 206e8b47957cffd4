package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.source.internal.plan.SplitPlanner.Page;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The splits that wait for a reader, always in {@link FileSplit#ORDER}.
 *
 * <p>Planned splits are not state: the cursor passes a split only as it is taken, and a restored
 * scan plans again from there.
 */
final class SplitQueue {
  private final PriorityQueue<FileSplit> returned = new PriorityQueue<>(FileSplit.ORDER);
  private final Deque<FileSplit> planned = new ArrayDeque<>();
  private ScanPosition position;
  private Cursor plannedEnd;

  SplitQueue(ScanState state) {
    returned.addAll(state.returned());
    position = state.position();
    plannedEnd = position.cursor();
  }

  void add(Page page) {
    planned.addAll(page.splits());
    plannedEnd = page.end();
    if (planned.isEmpty()) {
      position = position.at(plannedEnd);
    }
  }

  void giveBack(List<FileSplit> splits) {
    returned.addAll(splits);
  }

  @Nullable FileSplit peek() {
    return returned.isEmpty() ? planned.peek() : returned.peek();
  }

  /** Removes the split that {@link #peek} shows. */
  void remove() {
    if (returned.poll() == null) {
      FileSplit split = planned.remove();
      position = position.at(planned.isEmpty() ? plannedEnd : Cursor.after(split));
    }
  }

  /**
   * Cuts the next planned split in two if it holds more than one of so many shares of all that
   * waits, unless a part would be smaller than {@code leastBytes}.
   */
  void cutNext(int shares, long leastBytes) {
    FileSplit next = planned.peek();
    if (next == null || !returned.isEmpty()) {
      return;
    }
    long bytes = Math.max(leastBytes, planned.stream().mapToLong(FileSplit::length).sum() / shares);
    if (next.length() >= bytes + leastBytes) {
      planned.remove();
      planned.addFirst(next.range(next.start() + bytes, next.end()));
      planned.addFirst(next.range(next.start(), next.start() + bytes));
    }
  }

  int size() {
    return returned.size() + planned.size();
  }

  boolean endsBetweenVersions() {
    return plannedEnd.isBetweenVersions();
  }

  Cursor cursor() {
    return position.cursor();
  }

  /** Returns the first version with a split that waits here or is among these. */
  ConsumerPosition firstUnread(Collection<FileSplit> beingRead) {
    return Stream.concat(beingRead.stream(), Stream.ofNullable(returned.peek()))
        .map(split -> Cursor.after(split).wholeVersion())
        .reduce(cursor().wholeVersion(), ConsumerPosition::min);
  }

  ScanState state(List<FileSplit> unconfirmed) {
    return new ScanState(position, new ArrayList<>(returned), unconfirmed);
  }
}
