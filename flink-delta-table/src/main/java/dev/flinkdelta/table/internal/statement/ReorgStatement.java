package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.maintenance.Optimize;
import dev.flinkdelta.table.internal.maintenance.Reorg;
import dev.flinkdelta.table.internal.maintenance.UniFormUpgrade;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** {@code REORG TABLE t WHERE dt = '2024-01-15' APPLY (PURGE)}. */
final class ReorgStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("REORG TABLE", "REORG")) {
      return Optional.empty();
    }
    List<String> name =
        sql.usage(
                "REORG TABLE t [WHERE partition condition] APPLY (PURGE), or REORG TABLE t APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 2))")
            .tableName();
    String where = sql.accept("WHERE") ? sql.expression("APPLY (") : null;
    sql.expect("APPLY");
    Tokens action = sql.parenthesized();
    if (where == null && action.accept("UPGRADE UNIFORM")) {
      Tokens setting = action.parenthesized();
      setting.expect("ICEBERG_COMPAT_VERSION =");
      long version = setting.integer();
      Stream.of(setting, action, sql).forEach(Tokens::expectEnd);
      Row result =
          UniFormUpgrade.run(Session.of(env), NamedTable.resolve(env, name).ref(), version);
      return Optional.of(RowsResult.of(Optimize.RESULT, List.of(result)));
    }
    action.expect("PURGE");
    action.expectEnd();
    sql.expectEnd();
    Row result = Reorg.purge(Session.of(env), NamedTable.resolve(env, name).ref(), where);
    return Optional.of(RowsResult.of(Optimize.RESULT, List.of(result)));
  }
}
