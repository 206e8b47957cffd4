package dev.flinkdelta.format.testing;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.variant.Variant;
import org.apache.flink.types.variant.VariantBuilder;

/** Seeded schemas and rows that favour extreme values, repeats and nulls. */
public final class RandomData {
  private static final long FIRST_MICRO = -62_135_596_800_000_000L;
  private static final long LAST_MICRO = 253_402_300_799_999_999L;
  private static final int[] CHARACTERS = {'a', 'b', ' ', 0x7F, 'é', 0xD7FF, 0xFFFD, 0x1F600};
  private static final double[] ODD_NUMBERS = {
    0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE
  };

  private final SplittableRandom random;
  private final Map<Object, Habit> habits = new IdentityHashMap<>();

  /** How often a field is null, and how many values it has. */
  private record Habit(double nulls, int distinct, long seed) {}

  public RandomData(long seed) {
    random = new SplittableRandom(seed);
  }

  /**
   * Returns a schema of every kind of type.
   *
   * @param stringKeys whether all map keys are strings, as Avro's are
   */
  public StructType schema(int columns, boolean stringKeys) {
    return struct(columns, 3, stringKeys);
  }

  /** Returns rows of the type that {@code FlinkTypes.toFlink} gives for a schema. */
  public List<RowData> rows(StructType schema, int count) {
    List<RowData> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      rows.add(row(schema));
    }
    return rows;
  }

  private StructType struct(int size, int depth, boolean stringKeys) {
    List<StructField> fields = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      fields.add(new StructField("c" + i, type(depth, stringKeys), random.nextInt(5) > 0));
    }
    return new StructType(fields);
  }

  private DataType type(int depth, boolean stringKeys) {
    return switch (depth == 0 ? -1 : random.nextInt(8)) {
      case 0 -> struct(1 + random.nextInt(3), depth - 1, stringKeys);
      case 1 -> new ArrayType(type(depth - 1, stringKeys), random.nextInt(5) > 0);
      case 2 ->
          new MapType(
              stringKeys ? PrimitiveType.STRING : scalarType(),
              type(depth - 1, stringKeys),
              random.nextInt(5) > 0);
      default -> random.nextInt(15) == 0 ? PrimitiveType.VARIANT : scalarType();
    };
  }

  private DataType scalarType() {
    int choice = random.nextInt(PrimitiveType.VARIANT.ordinal() + 3);
    if (choice < PrimitiveType.VARIANT.ordinal()) {
      return PrimitiveType.values()[choice];
    }
    int precision = 1 + random.nextInt(DecimalType.MAX_PRECISION);
    return new DecimalType(precision, random.nextInt(precision + 1));
  }

  private RowData row(StructType struct) {
    GenericRowData row = new GenericRowData(struct.size());
    for (int i = 0; i < struct.size(); i++) {
      StructField field = struct.field(i);
      row.setField(i, value(field.type(), field.nullable(), field));
    }
    return row;
  }

  private Object value(DataType type, boolean nullable, Object owner) {
    Habit habit =
        habits.computeIfAbsent(
            owner,
            key ->
                new Habit(
                    new double[] {0, 0, 0.001, 0.2, 0.2, 0.5, 0.97, 1}[random.nextInt(8)],
                    new int[] {1, 3, 300, Integer.MAX_VALUE, Integer.MAX_VALUE}[random.nextInt(5)],
                    random.nextLong()));
    if (nullable && random.nextDouble() < habit.nulls) {
      return null;
    } else if (type instanceof StructType struct) {
      return row(struct);
    } else if (type instanceof ArrayType array) {
      Object[] elements = new Object[size()];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = value(array.elementType(), array.containsNull(), array);
      }
      return new GenericArrayData(elements);
    } else if (type instanceof MapType map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int i = size(); i > 0; i--) {
        entries.put(
            scalar(map.keyType(), random), value(map.valueType(), map.valueContainsNull(), map));
      }
      return new GenericMapData(entries);
    }
    return scalar(type, new SplittableRandom(habit.seed + random.nextInt(habit.distinct)));
  }

  private int size() {
    return random.nextInt(100) == 0 ? 40 : random.nextInt(4);
  }

  private static Object scalar(DataType type, SplittableRandom source) {
    if (type instanceof DecimalType decimal) {
      BigInteger digits =
          new BigInteger(1, bytes(source, source.nextInt(17)))
              .mod(BigInteger.TEN.pow(decimal.precision()));
      if (source.nextInt(20) == 0) {
        digits = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
      }
      return DecimalData.fromBigDecimal(
          new BigDecimal(source.nextBoolean() ? digits : digits.negate(), decimal.scale()),
          decimal.precision(),
          decimal.scale());
    }
    return switch ((PrimitiveType) type) {
      case BOOLEAN -> source.nextBoolean();
      case BYTE -> (byte) source.nextInt();
      case SHORT -> (short) source.nextInt();
      case INTEGER -> source.nextInt(20) == 0 ? Integer.MIN_VALUE : source.nextInt();
      case LONG ->
          source.nextInt(20) == 0 ? Long.MAX_VALUE : source.nextLong() >> source.nextInt(64);
      case FLOAT -> (float) floating(source);
      case DOUBLE -> floating(source);
      case STRING -> string(source);
      case BINARY -> bytes(source, length(source));
      case DATE -> source.nextInt(-719_162, 2_932_897);
      case TIMESTAMP, TIMESTAMP_NTZ ->
          FlinkValues.fromMicros(source.nextLong(FIRST_MICRO, LAST_MICRO + 1));
      case VARIANT -> variant(source);
      case VOID -> null;
    };
  }

  private static double floating(SplittableRandom source) {
    return source.nextInt(100) == 0
        ? ODD_NUMBERS[source.nextInt(ODD_NUMBERS.length)]
        : source.nextDouble(-1e6, 1e6);
  }

  private static int length(SplittableRandom source) {
    return source.nextInt(source.nextInt(5) == 0 ? 90 : 12);
  }

  private static byte[] bytes(SplittableRandom source, int length) {
    byte[] bytes = new byte[length];
    source.nextBytes(bytes);
    return bytes;
  }

  private static StringData string(SplittableRandom source) {
    StringBuilder text = new StringBuilder();
    for (int i = length(source); i > 0; i--) {
      text.appendCodePoint(CHARACTERS[source.nextInt(CHARACTERS.length)]);
    }
    return StringData.fromString(text.toString());
  }

  private static Variant variant(SplittableRandom source) {
    VariantBuilder builder = Variant.newBuilder();
    Variant number = builder.of(source.nextInt());
    return source.nextBoolean()
        ? number
        : builder.object().add("n", number).add("s", builder.of(string(source).toString())).build();
  }
}
