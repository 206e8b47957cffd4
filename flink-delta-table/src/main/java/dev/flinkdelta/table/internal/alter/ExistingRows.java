package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.format.internal.json.JsonRows;
import dev.flinkdelta.table.internal.session.PathCatalog;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Checks, by a batch job, that the rows of one version keep a rule that the table is to get. */
final class ExistingRows {
  private final Session session;
  private final Snapshot snapshot;

  ExistingRows(Session session, Snapshot snapshot) {
    this.session = session;
    this.snapshot = snapshot;
  }

  /** Requires a condition in Spark's SQL to be true, and not NULL, for every row. */
  void require(String rule, String condition) {
    if (isEmpty()) {
      return;
    }
    long count = Violations.count(session, snapshot, condition);
    if (count > 0) {
      throw new DeltaException(
          "Cannot add "
              + rule
              + " to "
              + snapshot
              + ": "
              + condition
              + " is not true for "
              + count
              + (count == 1 ? " row" : " rows")
              + ". Change or delete those first.");
    }
  }

  void requireUnique(List<String> key) {
    if (isEmpty()) {
      return;
    }
    String columns = key.stream().map(SqlText::name).collect(Collectors.joining(", "));
    List<Row> repeated = select(columns, "GROUP BY " + columns + " HAVING COUNT(*) > 1 LIMIT 1");
    if (!repeated.isEmpty()) {
      throw new DeltaException(
          "Cannot make "
              + key
              + " the primary key of "
              + snapshot
              + ": several rows have "
              + JsonRows.format(repeated.get(0))
              + ". Remove the duplicates first.");
    }
  }

  /** Returns the highest or lowest value of a BIGINT column, or null if it has none. */
  @Nullable Long extreme(String column, boolean highest) {
    String aggregate = (highest ? "MAX(" : "MIN(") + SqlText.name(column) + ")";
    return isEmpty() ? null : (Long) select(aggregate, "").get(0).getField(0);
  }

  private List<Row> select(String columns, String clauses) {
    TableEnvironment env = session.batchTableEnvironment();
    List<String> name = PathCatalog.nameOf(env, snapshot.table());
    String version = name.get(2) + "@v" + snapshot.version();
    String table = SqlText.qualifiedName(List.of(name.get(0), name.get(1), version));
    return Session.drain(
        env.executeSql("SELECT " + columns + " FROM " + table + " " + clauses).collect());
  }

  private boolean isEmpty() {
    try (CloseableIterator<AddFile> files = snapshot.files()) {
      return !files.hasNext();
    }
  }
}
