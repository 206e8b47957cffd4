package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** A batch within one commit attempt, and whether it still does what its writer expected. */
final class AppliedBatch {
  private final UpsertBatch batch;
  private final RowDelta delta;
  private final List<LiveFile> files;
  private final Map<LiveFile, RoaringBitmap> removed = new LinkedHashMap<>();
  private boolean asPlanned = true;

  /** Adds the batch's files, and deletes those of its positions that still exist. */
  AppliedBatch(UpsertBatch batch, RowDelta delta) {
    this.batch = batch;
    this.delta = delta;
    this.files = batch.files().stream().map(delta::add).toList();
    batch
        .deleted()
        .forEach(
            (path, positions) -> {
              // If a file is gone, its surviving rows are in files that the writer did not see.
              LiveFile file = delta.find(path);
              asPlanned &= file != null && delete(file, positions) == positions.getCardinality();
            });
    files.forEach(removed::remove);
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
  void alsoDelete(LiveFile file, RoaringBitmap positions) {
    asPlanned = false;
    delete(file, positions);
  }

  /** Withdraws a new row, because the table has a newer one. */
  void withdraw(LiveFile file, int position) {
    asPlanned = false;
    delta.withdraw(file, position);
  }

  private int delete(LiveFile file, RoaringBitmap positions) {
    RoaringBitmap live = delta.delete(file, positions);
    if (!live.isEmpty()) {
      removed.computeIfAbsent(file, absent -> new RoaringBitmap()).or(live);
    }
    return live.getCardinality();
  }
}
