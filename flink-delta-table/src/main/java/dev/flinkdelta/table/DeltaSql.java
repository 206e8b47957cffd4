package dev.flinkdelta.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.session.Failures;
import dev.flinkdelta.table.internal.statement.Statements;
import org.apache.flink.annotation.Public;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * Runs Flink SQL together with the Delta statements that it lacks, such as {@code MERGE INTO},
 * {@code RESTORE}, {@code DESCRIBE HISTORY} and {@code VERSION AS OF}.
 *
 * <pre>{@code
 * DeltaSql.execute(tableEnv, "SELECT * FROM events VERSION AS OF 3").print();
 * }</pre>
 */
@Public
public final class DeltaSql {
  private DeltaSql() {}

  /**
   * Runs one statement. A Delta statement has finished when this returns. Any other behaves as in
   * {@link TableEnvironment#executeSql}: a query or an INSERT returns once its job is submitted.
   *
   * @param env the environment whose catalogs, views and configuration the statement uses
   * @param statement the text of one SQL statement
   * @return the statement's result, such as a query's rows or the counts of a MERGE
   * @throws DeltaException if the statement cannot be applied to a Delta table
   */
  public static TableResult execute(TableEnvironment env, String statement) {
    return Failures.plainly(() -> Statements.execute(env, statement));
  }
}
