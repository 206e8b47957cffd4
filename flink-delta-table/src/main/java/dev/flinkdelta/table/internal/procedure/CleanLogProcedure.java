package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import java.time.Instant;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

/** {@code CALL sys.clean_log('db.t')}: deletes the log's files from before its retention. */
public final class CleanLogProcedure implements Procedure {
  private final TableResolver tables;

  CleanLogProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {@ArgumentHint(name = "table", type = @DataTypeHint("STRING"))},
      output =
          @DataTypeHint(
              "ROW<num_deleted_files BIGINT, num_deleted_bytes BIGINT, earliest_version BIGINT>"))
  public Row[] call(ProcedureContext context, String table) {
    DeltaLog log = tables.resolve(table).log();
    LogCleaner.Result result =
        StoreCalls.read(log.folder(), () -> LogCleaner.clean(log.latest(), Instant.now()));
    return new Row[] {Row.of(result.files(), result.bytes(), result.earliestVersion())};
  }
}
