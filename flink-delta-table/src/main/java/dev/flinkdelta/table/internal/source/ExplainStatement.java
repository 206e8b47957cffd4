package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** Flink's EXPLAIN, followed by the files that each Delta scan reads and skips. */
public final class ExplainStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.sees("EXPLAIN")) {
      return Optional.empty();
    }
    String plan =
        ScanReports.appendTo(
            () -> Session.drain(FlinkSql.execute(env, sql.rest()).collect()).get(0).getFieldAs(0));
    return Optional.of(
        RowsResult.of(
            DataTypes.ROW(DataTypes.FIELD("result", DataTypes.STRING())), List.of(Row.of(plan))));
  }
}
