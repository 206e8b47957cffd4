package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.maintenance.Optimize;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.util.List;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a table's files without changing its rows. Each {@code execute} method runs a batch job
 * to its end, and returns one row with the version and the files and bytes removed and added.
 */
public final class DeltaOptimizeBuilder {
  private final Session session;
  private final TableRef table;
  private final @Nullable String where;

  DeltaOptimizeBuilder(Session session, TableRef table, @Nullable String where) {
    this.session = session;
    this.table = table;
    this.where = where;
  }

  /** Returns a builder for just the partitions that also meet a SQL condition. */
  public DeltaOptimizeBuilder where(String condition) {
    return new DeltaOptimizeBuilder(
        session, table, where == null ? condition : "(" + where + ") AND (" + condition + ")");
  }

  /** Packs small files up to {@code delta.targetFileSize}, and drops deleted rows. */
  public TableResult executeCompaction() {
    return execute(List.of());
  }

  /** Clusters rows so that a filter on any of these columns skips most files. */
  public TableResult executeZOrderBy(String... columns) {
    List<ColumnPath> paths = ColumnPath.parseList(String.join(",", columns));
    if (paths.isEmpty()) {
      throw new DeltaException("Cannot Z-order " + table + " by no columns. Name at least one.");
    }
    return execute(paths);
  }

  private TableResult execute(List<ColumnPath> zOrderBy) {
    return RowsResult.of(Optimize.RESULT, List.of(Optimize.run(session, table, where, zOrderBy)));
  }
}
