package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.maintenance.Optimize;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** {@code OPTIMIZE t WHERE dt = '2024-01-15' ZORDER BY (a, b)}. */
final class OptimizeStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("OPTIMIZE TABLE", "OPTIMIZE")) {
      return Optional.empty();
    }
    List<String> name =
        sql.usage("OPTIMIZE t [WHERE partition condition] [ZORDER BY (a, b)]").tableName();
    String where = sql.accept("WHERE") ? sql.expression("ZORDER BY") : null;
    List<ColumnPath> columns = new ArrayList<>();
    if (sql.accept("ZORDER BY")) {
      for (Tokens column : (sql.sees("(") ? sql.parenthesized() : sql).commaSeparated()) {
        columns.add(new ColumnPath(column.qualifiedName()));
        column.expectEnd();
      }
    }
    sql.expectEnd();
    Row result = Optimize.run(Session.of(env), NamedTable.resolve(env, name).ref(), where, columns);
    return Optional.of(RowsResult.of(Optimize.RESULT, List.of(result)));
  }
}
