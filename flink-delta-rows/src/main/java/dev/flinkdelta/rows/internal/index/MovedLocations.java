package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.rows.internal.files.NewPositions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leads from the locations that an index still holds to where compactions have moved those rows.
 *
 * <p>Once as many rows have moved as the index has keys, the index is updated, a part for each
 * batch, and those moves are forgotten. So they take a few bits of heap for each key.
 */
final class MovedLocations {
  /** The memory of one file's entry, as the rows whose positions would take as much. */
  private static final int ROWS_PER_FILE = 2_000;

  private static final int LEAST_WEIGHT = 16 * ROWS_PER_FILE;

  /** Bounds the slots and records that one batch updates, and so how long that delays it. */
  private static final int STEPS_PER_BATCH = 1 << 21;

  private record Move(long start, long end, long target, NewPositions positions, long number) {}

  private final Map<Integer, List<Move>> byBlock = new HashMap<>();
  private long added;

  /** The rows that have moved since the last update began. */
  private long weight;

  /** The moves before this number go when the update that is under way ends. Else it is 0. */
  private long updatingUpTo;

  /** Notes that a file's rows are now in the file whose first location is {@code target}. */
  void add(RowLocations.Placed from, long target, NewPositions positions) {
    byBlock
        .computeIfAbsent(RowLocations.blockOf(from.start()), absent -> new ArrayList<>(1))
        .add(new Move(from.start(), from.start() + from.rows(), target, positions, added++));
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

  /** Does one batch's part of updating the index, if that is due. */
  void updateSome(LayeredIndex index) throws IOException {
    if (updatingUpTo == 0 && weight > index.size() + LEAST_WEIGHT) {
      updatingUpTo = added;
      weight = 0;
      index.startRelocating(this::current);
    }
    if (updatingUpTo > 0 && index.relocate(STEPS_PER_BATCH)) {
      byBlock.values().forEach(moves -> moves.removeIf(move -> move.number < updatingUpTo));
      byBlock.values().removeIf(List::isEmpty);
      updatingUpTo = 0;
    }
  }

  /** Updates the index without pauses for as long as rows move faster than batches make up for. */
  void limitMemory(LayeredIndex index) throws IOException {
    while (weight > 2 * (index.size() + LEAST_WEIGHT)) {
      updateSome(index);
    }
  }
}
