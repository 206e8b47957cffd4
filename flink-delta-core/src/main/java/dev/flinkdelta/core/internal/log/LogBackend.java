package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Whoever orders a table's commits: the file system, or a catalog that ratifies them.
 *
 * <p>A backend travels in the job graph as a part of its {@link TableRef}, and never into a
 * checkpoint. It is thread-safe, and its {@code toString} shows no secret. {@code
 * LogBackendContract} is the test that each one must pass.
 */
public interface LogBackend extends Serializable {
  /** Tries once to commit actions as a version. Of all attempts at a version, at most one lands. */
  CommitOutcome commit(TableRef table, long version, List<Action> actions);

  /** Tells whether a catalog, and not the log's folder, says which commits exist. */
  default boolean isCatalogManaged() {
    return false;
  }

  /** Asks the catalog for the log's tip. Only a catalog-managed backend is asked. */
  default RatifiedCommits ratified(TableRef table) throws IOException {
    throw new UnsupportedOperationException("No catalog manages " + table);
  }

  /** Makes sure that the commits up to a version are files of the log's folder. */
  default void publish(TableRef table, long version) throws IOException {}

  /**
   * Does what follows a commit, such as copying a new schema to the metastore. The commit stands
   * whatever happens here, so a later call must make up for one that failed.
   */
  default void afterCommit(Snapshot committed) throws IOException {
    publish(committed.table(), committed.version());
  }

  default boolean permits(UpkeepKind maintenance) {
    return !isCatalogManaged();
  }

  /**
   * Returns the {@code fs.*} options with which to reach the table's files now. It is called for
   * each use of the store, so that credentials can be renewed, and must be cheap between renewals.
   */
  default Map<String, String> storageOptions(TableRef table) throws IOException {
    return table.fsOptions();
  }

  /** Called when the store refuses these options, so that new credentials can replace them. */
  default void storageRefused(TableRef table, Map<String, String> options) {}

  /** Returns the keys of the table properties that must keep the values they were created with. */
  default Set<String> requiredProperties() {
    return Set.of();
  }
}
