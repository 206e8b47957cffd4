package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.table.internal.maintenance.VacuumCommand;
import dev.flinkdelta.table.internal.session.Session;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.vacuum(`table` => 'db.t', retain_hours => 240, dry_run => true)}. */
public final class VacuumProcedure implements Procedure {
  private final TableResolver tables;

  VacuumProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "retain_hours", type = @DataTypeHint("DOUBLE"), isOptional = true),
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true),
        @ArgumentHint(name = "force", type = @DataTypeHint("BOOLEAN"), isOptional = true)
      },
      output = @DataTypeHint(VacuumCommand.RESULT_TYPE))
  public Row[] call(
      ProcedureContext context,
      String table,
      @Nullable Double retainHours,
      @Nullable Boolean dryRun,
      @Nullable Boolean force) {
    VacuumCommand vacuum =
        new VacuumCommand(
            retainHours == null ? null : VacuumCommand.hours(retainHours),
            Boolean.TRUE.equals(force),
            Boolean.TRUE.equals(dryRun));
    return vacuum.run(Session.of(context), tables.resolve(table)).toArray(Row[]::new);
  }
}
