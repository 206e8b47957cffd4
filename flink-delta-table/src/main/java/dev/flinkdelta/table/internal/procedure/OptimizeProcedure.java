package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.maintenance.Optimize;
import dev.flinkdelta.table.internal.session.Session;
import java.util.List;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.optimize(`table` => 'db.t', zorder_by => 'a,b')}. */
public final class OptimizeProcedure implements Procedure {
  private final TableResolver tables;

  OptimizeProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "zorder_by", type = @DataTypeHint("STRING"), isOptional = true),
        @ArgumentHint(name = "where", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output = @DataTypeHint(Optimize.RESULT_TYPE))
  public Row[] call(
      ProcedureContext context, String table, @Nullable String zOrderBy, @Nullable String where) {
    List<ColumnPath> columns = zOrderBy == null ? List.of() : ColumnPath.parseList(zOrderBy);
    String condition = where == null || where.isBlank() ? null : where;
    return new Row[] {Optimize.run(Session.of(context), tables.resolve(table), condition, columns)};
  }
}
