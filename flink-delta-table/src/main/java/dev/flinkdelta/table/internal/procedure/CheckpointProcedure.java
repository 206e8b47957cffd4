package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;

/** {@code CALL sys.checkpoint('db.t')}: checkpoints the newest version, unless it has one. */
public final class CheckpointProcedure implements Procedure {
  private final TableResolver tables;

  CheckpointProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {@ArgumentHint(name = "table", type = @DataTypeHint("STRING"))},
      output = @DataTypeHint("ROW<version BIGINT, written BOOLEAN>"))
  public Row[] call(ProcedureContext context, String table) {
    Snapshot latest = tables.resolve(table).log().latest();
    boolean written = StoreCalls.read(latest.log().folder(), () -> CheckpointWriter.write(latest));
    return new Row[] {Row.of(latest.version(), written)};
  }
}
