package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.convert.ConvertToDelta;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Tokens;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.convert_to_delta(path => '/data/sales', partitioned_by => 'dt DATE')}. */
public final class ConvertProcedure implements Procedure {
  private final TableResolver tables;

  ConvertProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "path", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "partitioned_by", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output = @DataTypeHint(ConvertToDelta.RESULT_TYPE))
  public Row[] call(ProcedureContext context, String path, @Nullable String partitionedBy) {
    StructType partitions =
        partitionedBy == null || partitionedBy.isBlank()
            ? StructType.of()
            : TypeSyntax.readColumns(
                Tokens.of(partitionedBy).usage("partitioned_by => 'name type, ...'"));
    return new Row[] {ConvertToDelta.run(Session.of(context), tables.resolve(path), partitions)};
  }
}
