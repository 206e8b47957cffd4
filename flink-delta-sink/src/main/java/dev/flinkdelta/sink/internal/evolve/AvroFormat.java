package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.time.DateTimeException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Avro records. Only the classes named for Avro use it, so other users need not have it. */
public record AvroFormat() implements RecordFormat<GenericRecord, GenericRecord> {
  private static final int CACHED_SCHEMAS = 256;

  @Override
  public GenericRecord parse(GenericRecord record) {
    return record;
  }

  @Override
  public StructType schemaOf(GenericRecord record, StructType table, RecordLimits limits) {
    return AvroTypes.toDelta(record.getSchema(), limits);
  }

  @Override
  public Function<GenericRecord, RowData> converter(StructType table, @Nullable Object[] absent) {
    return bySchema(schema -> AvroValues.rows(schema.getFields(), table, absent, ""));
  }

  @Override
  public Function<GenericRecord, RowData> projection(StructType columns) {
    return bySchema(
        schema ->
            AvroValues.rows(
                schema.getFields().stream().filter(f -> columns.indexOf(f.name()) >= 0).toList(),
                columns,
                new Object[columns.size()],
                ""));
  }

  private static Function<GenericRecord, RowData> bySchema(
      Function<Schema, Function<GenericRecord, RowData>> compile) {
    Map<Schema, Function<GenericRecord, RowData>> bySchema = new HashMap<>();
    return record -> {
      if (bySchema.size() > CACHED_SCHEMAS) {
        bySchema.clear();
      }
      try {
        return bySchema.computeIfAbsent(record.getSchema(), compile).apply(record);
      } catch (ClassCastException | ArithmeticException | DateTimeException e) {
        throw new BadRowException("a value does not match the record's own schema: " + e);
      }
    };
  }
}
