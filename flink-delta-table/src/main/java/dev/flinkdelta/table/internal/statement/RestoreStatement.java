package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.command.Restore;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code RESTORE TABLE t TO VERSION AS OF n}. */
final class RestoreStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("RESTORE TABLE", "RESTORE")) {
      return Optional.empty();
    }
    sql.usage("RESTORE TABLE t TO VERSION AS OF 3, or TO TIMESTAMP AS OF '2024-01-15 10:00:00'");
    List<String> name = sql.tableName();
    sql.accept("TO");
    PointInTime point = TimeTravelSyntax.read(sql, Session.of(env));
    sql.expectEnd();
    return Optional.of(
        RowsResult.of(
            Restore.RESULT, List.of(Restore.run(NamedTable.resolve(env, name).ref(), point))));
  }
}
