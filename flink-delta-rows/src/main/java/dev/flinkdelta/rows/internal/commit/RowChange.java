package dev.flinkdelta.rows.internal.commit;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A change to single rows: an upsert, an UPDATE, DELETE or MERGE, or a compaction. One object
 * serves all attempts of a {@link RowCommit}, so it can reuse the look-ups of earlier attempts.
 */
public interface RowChange {
  /**
   * Records what the change does to the table as it is now, or throws a conflict if what it read no
   * longer holds.
   *
   * @param tip the newest snapshot. It is never older than in the last call, but that call may have
   *     failed midway.
   * @param delta an empty delta, to be filled with the files to add and the rows to delete
   */
  void applyTo(Snapshot tip, RowDelta delta) throws IOException;

  /** Returns the metrics for the table's history, given a delta and the actions made from it. */
  default Map<String, Long> metrics(RowDelta delta, List<Action> actions) {
    return Map.of();
  }
}
