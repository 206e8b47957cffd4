package dev.flinkdelta.rows.internal.commit;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * A change to single rows: an upsert, an UPDATE, DELETE or MERGE, or a compaction. One object
 * serves all attempts of a {@link RowCommit}, so it can keep what it has found out.
 */
public interface RowChange {
  /**
   * Says what the change does to the table as it is now, or throws a conflict if what it read no
   * longer holds.
   *
   * @param tip never older than in the last call, which may have failed midway
   * @param delta empty
   */
  void applyTo(Snapshot tip, RowDelta delta) throws IOException;

  /** Returns the history's metrics for the actions that a delta came to. */
  default Map<String, Long> metrics(RowDelta delta, List<Action> actions) {
    return Map.of();
  }
}
