package dev.flinkdelta.sink.internal.evolve;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One JSON object a row, in one of its columns. */
public record JsonColumn(TextColumn column) implements RecordFormat<RowData, JsonNode> {
  private static final JsonFormat JSON = new JsonFormat();

  @Override
  public JsonNode parse(RowData row) {
    String text = column.of(row);
    if (text == null) {
      throw new BadRowException("the record is null");
    }
    return JSON.parse(text);
  }

  @Override
  public StructType schemaOf(JsonNode record, StructType table, RecordLimits limits) {
    return JSON.schemaOf(record, table, limits);
  }

  @Override
  public Function<JsonNode, RowData> converter(StructType table, @Nullable Object[] absent) {
    return JSON.converter(table, absent);
  }

  @Override
  public Function<JsonNode, RowData> projection(StructType columns) {
    return JSON.projection(columns);
  }

  @Override
  public String describe(RowData row) {
    return String.valueOf(column.of(row));
  }
}
