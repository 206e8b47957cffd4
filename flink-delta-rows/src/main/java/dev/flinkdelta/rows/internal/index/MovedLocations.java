package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.rows.internal.files.NewPositions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leads from the locations that an index still holds to where compactions have moved those rows.
 */
final class MovedLocations {
  /** The memory of one file's entry, as the rows whose positions would take as much. */
  private static final int ROWS_PER_FILE = 2_000;

  private record Move(long start, long end, long target, NewPositions positions) {}

  private final Map<Integer, List<Move>> byBlock = new HashMap<>();
  private long weight;

  /** Notes that a file's rows are now in the file whose first location is {@code target}. */
  void add(RowLocations.Placed from, long target, NewPositions positions) {
    byBlock
        .computeIfAbsent(RowLocations.blockOf(from.start()), absent -> new ArrayList<>(1))
        .add(new Move(from.start(), from.start() + from.rows(), target, positions));
    weight += ROWS_PER_FILE + from.file().add().numRecords().orElse(0);
  }

  /** Returns where a row is now. A row that a move skipped keeps a location that does not exist. */
  long current(long location) {
    long at = location;
    for (Move move = find(at); move != null; move = find(at)) {
      long position = move.positions.of((int) (at - move.start));
      if (position == NewPositions.SKIPPED) {
        break;
      }
      at = move.target + position;
    }
    return at;
  }

  private @Nullable Move find(long location) {
    for (Move move : byBlock.getOrDefault(RowLocations.blockOf(location), List.of())) {
      if (move.start <= location && location < move.end) {
        return move;
      }
    }
    return null;
  }

  /**
   * Tells whether it is time to update an index and {@link #clear} these. That is a pass over all
   * its keys, so it waits until as many rows have moved.
   */
  boolean outweigh(long keys) {
    return weight > keys + 16 * ROWS_PER_FILE;
  }

  void clear() {
    byBlock.clear();
    weight = 0;
  }
}
