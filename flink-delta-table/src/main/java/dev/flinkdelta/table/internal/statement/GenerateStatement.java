package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.internal.manifest.SymlinkManifests;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.sql.RowsResult;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code GENERATE symlink_format_manifest FOR TABLE t}. */
final class GenerateStatement implements Statement {
  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("GENERATE")) {
      return Optional.empty();
    }
    String mode = sql.usage("GENERATE symlink_format_manifest FOR TABLE t").name();
    sql.expect("FOR TABLE");
    List<String> name = sql.tableName();
    sql.expectEnd();
    SymlinkManifests.generate(NamedTable.resolve(env, name).ref(), mode);
    return Optional.of(RowsResult.ok());
  }
}
