package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.command.Fsck;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code FSCK REPAIR TABLE t DRY RUN}. */
final class FsckStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("FSCK")) {
      return Optional.empty();
    }
    sql.usage("FSCK REPAIR TABLE t [DRY RUN]").expect("REPAIR TABLE");
    List<String> name = sql.tableName();
    boolean dryRun = sql.accept("DRY RUN");
    sql.expectEnd();
    return Optional.of(Fsck.execute(Session.of(env), NamedTable.resolve(env, name).ref(), dryRun));
  }
}
