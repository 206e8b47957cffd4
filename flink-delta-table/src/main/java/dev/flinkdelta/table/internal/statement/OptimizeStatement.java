package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.maintenance.Optimize;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** {@code OPTIMIZE t WHERE dt = '2024-01-15' ZORDER BY (a, b)}, or {@code OPTIMIZE t FULL}. */
final class OptimizeStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("OPTIMIZE TABLE", "OPTIMIZE")) {
      return Optional.empty();
    }
    List<String> name =
        sql.usage("OPTIMIZE t [FULL] [WHERE partition condition] [ZORDER BY (a, b)]").tableName();
    boolean full = sql.accept("FULL");
    String where = sql.accept("WHERE") ? sql.expression("ZORDER BY") : null;
    List<ColumnPath> columns =
        !full && sql.accept("ZORDER BY")
            ? ColumnListSyntax.read(sql.sees("(") ? sql.parenthesized() : sql)
            : List.of();
    sql.expectEnd();
    TableRef table = NamedTable.resolve(env, name).ref();
    Session session = Session.of(env);
    Row result =
        full
            ? Optimize.runFull(session, table, where)
            : Optimize.run(session, table, where, columns);
    return Optional.of(RowsResult.of(Optimize.RESULT, List.of(result)));
  }
}
