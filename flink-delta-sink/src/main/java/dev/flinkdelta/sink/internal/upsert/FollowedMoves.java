package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.NewPositions;
import dev.flinkdelta.rows.internal.files.RowMove;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * The compactions that landed after writers looked at the table. A row that a batch deletes has
 * left its writer's index, so the commit must delete it wherever it has moved.
 */
final class FollowedMoves {
  /** Some rows of a file. */
  record Rows(String path, RoaringBitmap positions) {}

  private record Loaded(RowMove move, RoaringBitmap skipped) {}

  private final TableRef table;
  private final Map<String, Loaded> bySource = new HashMap<>();
  private final Map<LiveFile, List<RowMove>> byTarget = new HashMap<>();

  FollowedMoves(TableRef table) {
    this.table = table;
  }

  void add(List<RowMove> intoOneFile) {
    RowMove.readSkipped(table, intoOneFile)
        .ifPresent(
            skipped -> {
              skipped.forEach(
                  (move, rows) -> bySource.put(move.from().path(), new Loaded(move, rows)));
              byTarget.put(intoOneFile.get(0).to(), intoOneFile);
            });
  }

  /** Forgets where a file went, because it is back, as after a RESTORE. */
  void returned(LiveFile file) {
    bySource.remove(file.path());
  }

  /** Forgets the moves up to a version, and returns the version of the last, or -1. */
  long forgetUpTo(long version) {
    bySource.values().removeIf(loaded -> loaded.move.to().since() <= version);
    List<LiveFile> old =
        byTarget.keySet().stream().filter(file -> file.since() <= version).toList();
    old.forEach(byTarget::remove);
    return old.stream().mapToLong(LiveFile::since).max().orElse(-1);
  }

  /** Returns where rows are now, without those that were deleted before they would have moved. */
  Rows follow(String path, RoaringBitmap positions) {
    Rows rows = new Rows(path, positions);
    for (Loaded next = bySource.get(path); next != null; next = bySource.get(rows.path)) {
      NewPositions moved = new NewPositions(next.move.firstRow(), next.skipped);
      rows = new Rows(next.move.to().path(), moved.of(rows.positions));
    }
    return rows;
  }

  /** Tells whether a writer searched a file, or all those that it was copied from. */
  boolean isCovered(LiveFile file, LookupCoverage coverage) {
    // No recursion: a restored batch may be thousands of copies behind.
    Deque<LiveFile> open = new ArrayDeque<>(List.of(file));
    while (!open.isEmpty()) {
      LiveFile next = open.pop();
      if (!coverage.covers(next)) {
        List<RowMove> moves = byTarget.get(next);
        if (moves == null) {
          return false;
        }
        moves.forEach(move -> open.push(move.from()));
      }
    }
    return true;
  }
}
