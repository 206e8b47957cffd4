package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.jspecify.annotations.Nullable;

/** Writes files with parquet-java, and reads them with our reader into values that compare. */
final class Rows {
  private Rows() {}

  interface RowFiller {
    void fill(Group row, int position);
  }

  static void write(
      Path file,
      String fields,
      int rows,
      Consumer<ExampleParquetWriter.Builder> options,
      RowFiller filler)
      throws IOException {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema);
    options.accept(builder);
    try (ParquetWriter<Group> writer = builder.build()) {
      for (int position = 0; position < rows; position++) {
        Group row = new SimpleGroup(schema);
        filler.fill(row, position);
        writer.write(row);
      }
    }
  }

  static Metadata table(StructType schema) {
    return Metadata.create(schema, List.of(), Map.of());
  }

  static ReadPlan plan(Metadata table, Predicate filter) {
    return new ReadPlan(table, ReadColumn.allOf(FlinkTypes.toFlink(table.schema())), filter);
  }

  static FileRead file(ReadPlan plan, Path file) throws IOException {
    return plan.file(TableRef.of(file.toString()).storage(), Location.of(file), Files.size(file));
  }

  /** Returns rows by position. They are looked at only after the reader has moved on and closed. */
  static Map<Integer, List<?>> read(FileRead read) throws IOException {
    List<RowBatch> batches = new ArrayList<>();
    try (DataFileReader reader = read.open()) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        batches.add(batch);
      }
    }
    List<LogicalType> types = read.plan.columns().stream().map(ReadColumn::type).toList();
    Map<Integer, List<?>> rows = new LinkedHashMap<>();
    for (RowBatch batch : batches) {
      for (int i = 0; i < batch.size(); i++) {
        if (rows.put((int) batch.position(i), plain(batch.row(i), types)) != null) {
          throw new AssertionError("Position " + batch.position(i) + " came twice");
        }
      }
    }
    return rows;
  }

  /** Returns text that is equal for equal values, binaries too. */
  static String show(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Rows::show).toList().toString();
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(value);
  }

  static List<String> shown(FileRead read) throws IOException {
    return read(read).values().stream().map(Rows::show).toList();
  }

  /** Returns core values, with lists for structs, arrays, maps and a map's entries. */
  static List<?> plain(RowData row, List<LogicalType> types) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      LogicalType type = types.get(i);
      values.add(plainValue(RowData.createFieldGetter(type, i).getFieldOrNull(row), type));
    }
    return values;
  }

  private static @Nullable Object plainValue(@Nullable Object value, LogicalType type) {
    if (value == null) {
      return null;
    } else if (type instanceof RowType) {
      return plain((RowData) value, type.getChildren());
    } else if (value instanceof ArrayData array) {
      return elements(array, type.getChildren().get(0));
    } else if (value instanceof MapData map) {
      List<?> keys = elements(map.keyArray(), type.getChildren().get(0));
      List<?> values = elements(map.valueArray(), type.getChildren().get(1));
      List<Object> entries = new ArrayList<>();
      for (int i = 0; i < map.size(); i++) {
        entries.add(Arrays.<Object>asList(keys.get(i), values.get(i)));
      }
      return entries;
    }
    return FlinkTypes.isVariant(type) ? value.toString() : FlinkValues.toCore(value, type);
  }

  private static List<?> elements(ArrayData array, LogicalType type) {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      values.add(plainValue(ArrayData.createElementGetter(type).getElementOrNull(array, i), type));
    }
    return values;
  }
}
