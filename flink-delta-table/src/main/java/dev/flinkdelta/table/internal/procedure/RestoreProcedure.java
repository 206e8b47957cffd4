package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.command.Restore;
import dev.flinkdelta.table.internal.session.Session;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.restore(`table` => 'db.t', version => 3)}. */
public final class RestoreProcedure implements Procedure {
  private final TableResolver tables;

  RestoreProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "version", type = @DataTypeHint("BIGINT"), isOptional = true),
        @ArgumentHint(name = "timestamp", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output = @DataTypeHint(Restore.RESULT_TYPE))
  public Row[] call(
      ProcedureContext context, String table, @Nullable Long version, @Nullable String timestamp) {
    PointInTime point;
    if (version != null && timestamp == null) {
      point = new PointInTime.Version(version);
    } else if (version == null && timestamp != null) {
      point = PointInTime.parse(timestamp, Session.of(context).zone());
    } else {
      throw new DeltaException(
          "To restore " + table + ", give either version => 3 or `timestamp` => '2024-01-15'.");
    }
    return new Row[] {Restore.run(tables.resolve(table), point)};
  }
}
