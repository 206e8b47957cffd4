package dev.flinkdelta.format.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.Schema.Type;
import org.apache.avro.generic.GenericData;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.avro.AvroWriteSupport;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random records through parquet-avro's writer, with its old and its new form of lists. */
class AvroFilesPropertyTest {
  /** One value as Avro takes it, and as {@link Rows#plain} must give it back. */
  private record Value(@Nullable Object avro, @Nullable Object plain) {}

  private record Column(Schema schema, DataType type, Supplier<Value> values) {}

  private final Random random = new Random();
  private boolean oldLists;
  private int records;

  @Test
  void everyValueIsReadExactly(@TempDir Path dir) throws IOException {
    for (int seed = 0; seed < Integer.getInteger("seeds", 20); seed++) {
      random.setSeed(seed);
      oldLists = seed % 2 == 0;
      Column root = struct(8, 3);
      List<Value> rows = Stream.generate(root.values).limit(300).toList();
      Path file = dir.resolve("f" + seed);
      try (ParquetWriter<Object> writer =
          AvroParquetWriter.builder(new LocalOutputFile(file))
              .withSchema(root.schema)
              .withDataModel(new GenericData())
              .config(AvroWriteSupport.WRITE_OLD_LIST_STRUCTURE, String.valueOf(oldLists))
              .withWriterVersion(WriterVersion.values()[random.nextInt(2)])
              .withDictionaryEncoding(random.nextBoolean())
              .withPageRowCountLimit(100)
              .build()) {
        for (Value row : rows) {
          writer.write(row.avro);
        }
      }

      ReadPlan plan = Rows.plan(Rows.table((StructType) root.type), Predicate.TRUE);
      assertThat(Rows.shown(Rows.file(plan, file)))
          .as("seed %d", seed)
          .isEqualTo(rows.stream().map(row -> Rows.show(row.plain)).toList());
    }
  }

  private Column column(int depth) {
    return switch (random.nextInt(depth == 0 ? 9 : 15)) {
      case 0 -> leaf(Schema.create(Type.BOOLEAN), PrimitiveType.BOOLEAN, n -> n % 2 == 0);
      case 1 -> leaf(Schema.create(Type.INT), PrimitiveType.INTEGER, n -> (int) n);
      case 2 -> leaf(Schema.create(Type.LONG), PrimitiveType.LONG, n -> n);
      case 3 -> leaf(Schema.create(Type.FLOAT), PrimitiveType.FLOAT, n -> n / 7f);
      case 4 -> leaf(Schema.create(Type.DOUBLE), PrimitiveType.DOUBLE, n -> n / 7d);
      case 5 -> leaf(Schema.create(Type.STRING), PrimitiveType.STRING, n -> "é" + n);
      case 6 ->
          leaf(
              LogicalTypes.date().addToSchema(Schema.create(Type.INT)),
              PrimitiveType.DATE,
              n -> (int) (n % 700_000));
      case 7 ->
          leaf(
              LogicalTypes.timestampMicros().addToSchema(Schema.create(Type.LONG)),
              PrimitiveType.TIMESTAMP,
              n -> n / 64);
      case 8 -> decimal();
      case 9, 10 -> struct(1 + random.nextInt(3), depth - 1);
      case 11, 12 -> array(oldLists ? column(depth - 1) : nullable(column(depth - 1)));
      default -> map(nullable(column(depth - 1)));
    };
  }

  private long number() {
    return random.nextLong() >> random.nextInt(64);
  }

  private Column leaf(Schema schema, DataType type, LongFunction<Object> of) {
    return new Column(
        schema,
        type,
        () -> {
          Object value = of.apply(number());
          return new Value(value, value);
        });
  }

  private Column decimal() {
    return new Column(
        LogicalTypes.decimal(25, 4).addToSchema(Schema.create(Type.BYTES)),
        new DecimalType(25, 4),
        () -> {
          BigInteger unscaled = BigInteger.valueOf(number());
          return new Value(ByteBuffer.wrap(unscaled.toByteArray()), new BigDecimal(unscaled, 4));
        });
  }

  private Column nullable(Column column) {
    return random.nextBoolean()
        ? column
        : new Column(
            Schema.createUnion(Schema.create(Type.NULL), column.schema),
            column.type,
            () -> random.nextInt(4) == 0 ? new Value(null, null) : column.values.get());
  }

  private Column struct(int size, int depth) {
    List<Column> members = Stream.generate(() -> nullable(column(depth))).limit(size).toList();
    List<Schema.Field> avroFields = new ArrayList<>();
    List<StructField> fields = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      avroFields.add(new Schema.Field("c" + i, members.get(i).schema));
      fields.add(new StructField("c" + i, members.get(i).type, true));
    }
    Schema schema = Schema.createRecord("r" + records++, null, null, false, avroFields);
    return new Column(
        schema,
        new StructType(fields),
        () -> {
          List<Value> values = members.stream().map(member -> member.values.get()).toList();
          GenericData.Record row = new GenericData.Record(schema);
          for (int i = 0; i < size; i++) {
            row.put(i, values.get(i).avro);
          }
          return new Value(row, values.stream().map(Value::plain).toList());
        });
  }

  private Column array(Column element) {
    return new Column(
        Schema.createArray(element.schema),
        new ArrayType(element.type, true),
        () -> {
          List<Value> values = Stream.generate(element.values).limit(random.nextInt(4)).toList();
          return new Value(
              values.stream().map(Value::avro).toList(),
              values.stream().map(Value::plain).toList());
        });
  }

  private Column map(Column value) {
    return new Column(
        Schema.createMap(value.schema),
        new MapType(PrimitiveType.STRING, value.type, true),
        () -> {
          Map<String, @Nullable Object> entries = new LinkedHashMap<>();
          List<Object> plain = new ArrayList<>();
          for (int key = random.nextInt(4); key > 0; key--) {
            Value next = value.values.get();
            entries.put("k" + key, next.avro);
            plain.add(Arrays.<Object>asList("k" + key, next.plain));
          }
          return new Value(entries, plain);
        });
  }
}
