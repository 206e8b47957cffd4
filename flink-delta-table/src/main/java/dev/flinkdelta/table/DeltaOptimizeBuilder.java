package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.maintenance.Optimize;
import dev.flinkdelta.table.internal.maintenance.Reorg;
import dev.flinkdelta.table.internal.maintenance.UniFormUpgrade;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import java.util.List;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.TableResult;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites a table's files without changing its rows. {@link DeltaTable#optimize} gives one.
 *
 * <pre>{@code
 * events.optimize().where("dt = '2024-01-15'").executeZOrderBy("user_id");
 * }</pre>
 *
 * <p>Each {@code execute} method runs Flink batch jobs to their end. It returns one row with {@code
 * path}, {@code version}, {@code num_removed_files}, {@code num_added_files}, {@code
 * num_removed_bytes} and {@code num_added_bytes}. The version is NULL if there was nothing to do.
 */
@Public
public final class DeltaOptimizeBuilder {
  private final Session session;
  private final TableRef table;
  private final @Nullable String where;

  DeltaOptimizeBuilder(Session session, TableRef table, @Nullable String where) {
    this.session = session;
    this.table = table;
    this.where = where;
  }

  /**
   * Limits the work to some partitions. After several calls, a partition must meet all conditions.
   *
   * @param condition a SQL condition that names only partition columns
   * @return a new builder; this one is unchanged
   */
  public DeltaOptimizeBuilder where(String condition) {
    return new DeltaOptimizeBuilder(
        session, table, where == null ? condition : "(" + where + ") AND (" + condition + ")");
  }

  /**
   * Packs small files up to {@code delta.targetFileSize}, and drops deleted rows. In a clustered
   * table, it clusters the new files and leaves most others alone.
   *
   * @return one row with the new version, and the files and bytes removed and added
   * @throws DeltaException if the condition names other than partition columns, or the table cannot
   *     be written
   */
  public TableResult executeCompaction() {
    return execute(List.of());
  }

  /**
   * Clusters rows so that a filter on any of these columns skips most files.
   *
   * @param columns the columns, or fields such as {@code address.city}. A name that holds a dot or
   *     a comma needs backticks.
   * @return one row with the new version, and the files and bytes removed and added
   * @throws DeltaException if no column is given, or the table cannot be ordered by one of them
   */
  public TableResult executeZOrderBy(String... columns) {
    List<ColumnPath> paths = ColumnPath.parseList(String.join(",", columns));
    if (paths.isEmpty()) {
      throw new DeltaException("Cannot Z-order " + table + " by no columns. Name at least one.");
    }
    return execute(paths);
  }

  /**
   * Clusters all of a clustered table by its present columns, as {@code OPTIMIZE t FULL} does.
   *
   * @return one row with the new version, and the files and bytes removed and added
   * @throws DeltaException if the table has no clustering columns, or a condition was given
   */
  public TableResult executeFull() {
    return RowsResult.of(Optimize.RESULT, List.of(Optimize.runFull(session, table, where)));
  }

  /**
   * Rewrites the files that hold deleted rows or dropped columns, as {@code REORG TABLE t APPLY
   * (PURGE)} does. The old files stay until VACUUM deletes them.
   *
   * @return one row with the new version, and the files and bytes removed and added
   * @throws DeltaException if the condition names other than partition columns, or the table cannot
   *     be written
   */
  public TableResult executePurge() {
    return RowsResult.of(Optimize.RESULT, List.of(Reorg.purge(session, table, where)));
  }

  /**
   * Makes the table readable for Iceberg, as {@code REORG TABLE t APPLY (UPGRADE UNIFORM (...))}
   * does.
   *
   * @param icebergCompatVersion the version of the rules that files follow, which must be 2
   * @return one row with the version of the rewrite, and the files and bytes removed and added
   * @throws DeltaException if there is a condition, or the jar for Iceberg is missing
   */
  public TableResult executeUpgradeUniform(int icebergCompatVersion) {
    if (where != null) {
      throw new DeltaException(
          "Cannot upgrade only a part of " + table + ". Leave out the condition.");
    }
    return RowsResult.of(
        Optimize.RESULT, List.of(UniFormUpgrade.run(session, table, icebergCompatVersion)));
  }

  private TableResult execute(List<ColumnPath> zOrderBy) {
    return RowsResult.of(Optimize.RESULT, List.of(Optimize.run(session, table, where, zOrderBy)));
  }
}
