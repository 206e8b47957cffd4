package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.command.Truncate;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** TRUNCATE TABLE, which Flink has only in batch mode although it runs no job. */
final class TruncateStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("TRUNCATE TABLE", "TRUNCATE")) {
      return Optional.empty();
    }
    sql.usage("TRUNCATE TABLE t. For some of the rows, DELETE FROM t WHERE condition");
    return NamedTable.find(env, sql.tableName())
        .map(
            table -> {
              sql.expectEnd();
              Truncate.run(table.ref());
              return RowsResult.ok();
            });
  }
}
