package dev.flinkdelta.table.internal.procedure;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Consumers;
import java.util.Objects;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** {@code CALL sys.drop_consumer('db.t', 'billing')}: frees the files that a consumer kept. */
public final class DropConsumerProcedure implements Procedure {
  private final TableResolver tables;

  DropConsumerProcedure(TableResolver tables) {
    this.tables = tables;
  }

  @ProcedureHint(
      argument = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "consumer_id", type = @DataTypeHint("STRING"))
      },
      output = @DataTypeHint("ROW<consumer_id STRING>"))
  public Row[] call(ProcedureContext context, String table, @Nullable String id) {
    Consumers consumers = new Consumers(tables.resolve(table));
    if (!consumers.drop(Objects.requireNonNullElse(id, ""))) {
      throw new DeltaException(
          "Cannot drop the consumer '%s' of %s: there is none of that name. It has %s."
              .formatted(id, consumers.table(), consumers.ids()));
    }
    return new Row[] {Row.of(id)};
  }
}
