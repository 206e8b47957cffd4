package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.LogCompactor;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * {@code CALL sys.compact_log(`table` => 'db.t')}: by default, the commits since the checkpoint.
 */
public final class CompactLogProcedure implements Procedure {
  private final TableResolver tables;

  CompactLogProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "from_version", type = @DataTypeHint("BIGINT"), isOptional = true),
        @ArgumentHint(name = "to_version", type = @DataTypeHint("BIGINT"), isOptional = true)
      },
      output = @DataTypeHint("ROW<from_version BIGINT, to_version BIGINT, written BOOLEAN>"))
  public Row[] call(
      ProcedureContext context,
      String table,
      @Nullable Long fromVersion,
      @Nullable Long toVersion) {
    DeltaLog log = tables.resolve(table).log();
    History history = log.history();
    long to = toVersion != null ? toVersion : history.latestVersion();
    long from =
        fromVersion != null
            ? fromVersion
            : 1
                + history.checkpointVersions().stream()
                    .filter(version -> version <= to)
                    .reduce(-1L, Math::max);
    boolean nothingToDo = fromVersion == null && from >= to;
    boolean written =
        !nothingToDo && StoreCalls.read(log.folder(), () -> LogCompactor.compact(log, from, to));
    return new Row[] {Row.of(Math.min(from, to), to, written)};
  }
}
