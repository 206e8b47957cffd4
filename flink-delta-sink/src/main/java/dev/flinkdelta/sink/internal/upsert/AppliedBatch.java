package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One writer's batch during a commit attempt. It tracks whether the batch still adds and deletes
 * exactly the rows that its writer expected, which another writer's commit can change.
 */
final class AppliedBatch {
  private final UpsertBatch batch;
  private final List<LiveFile> written;
  private List<LiveFile> files;
  private Map<LiveFile, RoaringBitmap> removed = Map.of();
  private boolean asPlanned;

  AppliedBatch(TableRef table, UpsertBatch batch) {
    this.batch = batch;
    this.written = batch.files().stream().map(file -> LiveFile.of(table, file)).toList();
    this.files = written;
  }

  /**
   * Starts an attempt: adds the batch's files, and deletes those of its positions that still exist.
   */
  void applyTo(RowDelta delta, Function<String, @Nullable LiveFile> byPath, FollowedMoves moves) {
    apply(delta, byPath, moves, List.of(), batch.deleted());
  }

  /** Starts an attempt with a merged batch as it stands after catching up. */
  void applyTo(
      RowDelta delta,
      Function<String, @Nullable LiveFile> byPath,
      FollowedMoves moves,
      Remerge merged) {
    apply(delta, byPath, moves, merged.newFiles(), merged.deleted());
    asPlanned &=
        !merged.hasRewritten() && merged.deleted().equals(RowSet.of(batch.deleted()).byPath());
  }

  private void apply(
      RowDelta delta,
      Function<String, @Nullable LiveFile> byPath,
      FollowedMoves moves,
      List<LiveFile> more,
      Map<String, RoaringBitmap> deleted) {
    removed = new LinkedHashMap<>();
    asPlanned = true;
    files = Stream.concat(written.stream(), more.stream()).toList();
    // Even a file with no live row is added, because its writer waits to see it in the log.
    written.forEach(delta::add);
    more.forEach(delta::addWritten);
    deleted.forEach(
        (path, positions) -> {
          FollowedMoves.Rows now = moves.follow(path, positions);
          // If that file is gone, its surviving rows are in files that the writer did not see.
          LiveFile file = byPath.apply(now.path());
          asPlanned &=
              file != null && delete(delta, file, now.positions()) == positions.getCardinality();
        });
    files.forEach(removed::remove);
  }

  /** Returns the rows of other files that the writer meant to take out. */
  RowSet planned() {
    RowSet planned = RowSet.of(batch.deleted());
    written.forEach(file -> planned.in(file.path()).clear());
    return planned;
  }

  UpsertBatch batch() {
    return batch;
  }

  List<LiveFile> files() {
    return files;
  }

  /** Returns the rows of other files that this batch takes out. */
  Map<LiveFile, RoaringBitmap> removed() {
    return removed;
  }

  boolean isAsPlanned() {
    return asPlanned;
  }

  /** Deletes old rows that the writer did not know of. */
  void alsoDelete(RowDelta delta, LiveFile file, RoaringBitmap positions) {
    asPlanned &= delete(delta, file, positions) == 0;
  }

  /** Withdraws a new row, because the table has a newer one. */
  void withdraw(RowDelta delta, LiveFile file, int position) {
    asPlanned = false;
    delta.withdraw(file, position);
  }

  private int delete(RowDelta delta, LiveFile file, RoaringBitmap positions) {
    RoaringBitmap live = delta.delete(file, positions);
    if (!live.isEmpty()) {
      removed.computeIfAbsent(file, absent -> new RoaringBitmap()).or(live);
    }
    return live.getCardinality();
  }
}
