package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Commits the rewrites of one statement, and sums them up for its result. */
final class RewriteCommits {
  private final TableRef table;
  private final String operation;
  private final Map<String, String> parameters;
  private final Map<String, Long> removed = new HashMap<>();
  private final Map<String, Long> added = new HashMap<>();
  private @Nullable Long version;

  /** Takes the operation and its parameters for the history, besides the WHERE clause. */
  RewriteCommits(
      TableRef table, String operation, @Nullable String where, Map<String, String> parameters) {
    this.table = table;
    this.operation = operation;
    this.parameters = new HashMap<>(parameters);
    this.parameters.put(
        "predicate", Json.write(Json.array(where == null ? List.of() : List.of(where))));
  }

  /**
   * Commits those of the rewrites that can still be used.
   *
   * @throws ConcurrentDeleteReadException if other writers have made them all useless
   */
  void commit(Snapshot read, List<Rewrite> rewrites) {
    CompactionCommit.Result result =
        CompactionCommit.commit(
            read, rewrites, Transaction.on(read).operation(operation, parameters));
    version = result.version();
    for (RemoveFile file : result.removed()) {
      if (added.remove(file.path()) == null) {
        removed.put(file.path(), file.size());
      }
    }
    result.added().forEach(file -> added.put(file.path(), file.size()));
  }

  boolean hasAdded(AddFile file) {
    return added.containsKey(file.path());
  }

  boolean hasRemoved(AddFile file) {
    return removed.containsKey(file.path());
  }

  /** Returns a row of {@link Optimize#RESULT}. */
  Row result() {
    return Row.of(
        table.toString(),
        version,
        (long) removed.size(),
        (long) added.size(),
        sum(removed),
        sum(added));
  }

  static List<AddFile> files(Snapshot snapshot, Predicate<AddFile> wanted) {
    return snapshot.files().mapNonNull(file -> wanted.test(file) ? file : null).toList();
  }

  private static long sum(Map<String, Long> sizes) {
    return sizes.values().stream().mapToLong(Long::longValue).sum();
  }
}
