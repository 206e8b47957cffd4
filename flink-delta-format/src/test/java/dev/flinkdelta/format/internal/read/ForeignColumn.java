package dev.flinkdelta.format.internal.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongFunction;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * A column in one of the forms that Parquet's writers use, and the values it must be read as.
 *
 * @param form the column in Parquet's schema language, with {@code %s} for its name
 */
record ForeignColumn(String form, DataType type, Filler filler) {
  /** Adds a random value to a group's field, and returns it as {@link Rows#plain} gives it. */
  interface Filler {
    Object add(Group parent, String name, Random random);
  }

  private record Leaf(
      String form, DataType type, LongFunction<Object> stored, LongFunction<Object> read) {
    Leaf(String form, DataType type, LongFunction<Object> both) {
      this(form, type, both, both);
    }
  }

  private static final long DAY = 86_400_000_000L;
  private static final List<Leaf> LEAVES =
      List.of(
          new Leaf("boolean %s;", PrimitiveType.BOOLEAN, n -> n % 2 == 0),
          new Leaf("int32 %s (INT_8);", PrimitiveType.BYTE, n -> (int) (byte) n),
          new Leaf("int32 %s (INT_16);", PrimitiveType.SHORT, n -> (int) (short) n),
          new Leaf("int32 %s;", PrimitiveType.INTEGER, n -> (int) n),
          new Leaf("int32 %s;", PrimitiveType.LONG, n -> (int) n, n -> (long) (int) n),
          new Leaf("int32 %s;", PrimitiveType.DOUBLE, n -> (int) n, n -> (double) (int) n),
          new Leaf("int32 %s (UINT_32);", PrimitiveType.LONG, n -> (int) n, n -> n & 0xFFFFFFFFL),
          new Leaf("int64 %s;", PrimitiveType.LONG, n -> n),
          new Leaf("int64 %s;", new DecimalType(22, 2), n -> n, n -> decimal(n, 0).setScale(2)),
          new Leaf(
              "int64 %s (UINT_64);",
              new DecimalType(20, 0), n -> n, n -> new BigDecimal(Long.toUnsignedString(n))),
          new Leaf("float %s;", PrimitiveType.FLOAT, n -> (float) real(n)),
          new Leaf(
              "float %s;",
              PrimitiveType.DOUBLE, n -> (float) real(n), n -> (double) (float) real(n)),
          new Leaf("double %s;", PrimitiveType.DOUBLE, ForeignColumn::real),
          new Leaf("binary %s (UTF8);", PrimitiveType.STRING, ForeignColumn::text),
          new Leaf("binary %s;", PrimitiveType.BINARY, n -> text(n).getBytes(UTF_8)),
          new Leaf("fixed_len_byte_array(9) %s;", PrimitiveType.BINARY, n -> fixed(big(n), 9)),
          new Leaf("int32 %s (DATE);", PrimitiveType.DATE, n -> (int) (n % 700_000)),
          new Leaf(
              "int32 %s (DATE);",
              PrimitiveType.TIMESTAMP_NTZ, n -> (int) (n % 700_000), n -> n % 700_000 * DAY),
          new Leaf("int64 %s (TIMESTAMP_MICROS);", PrimitiveType.TIMESTAMP, n -> n / 64),
          new Leaf(
              "int64 %s (TIMESTAMP_MILLIS);",
              PrimitiveType.TIMESTAMP, n -> n >> 16, n -> (n >> 16) * 1000),
          new Leaf(
              "int64 %s (TIMESTAMP(NANOS,false));",
              PrimitiveType.TIMESTAMP_NTZ, n -> n, n -> Math.floorDiv(n, 1000L)),
          new Leaf("int96 %s;", PrimitiveType.TIMESTAMP, n -> int96(n / 64), n -> n / 64),
          new Leaf(
              "int32 %s (DECIMAL(9,2));",
              new DecimalType(9, 2), n -> (int) (n % 999_999), n -> decimal(n % 999_999, 2)),
          new Leaf(
              "int64 %s (DECIMAL(18,3));",
              new DecimalType(18, 3), n -> n / 10, n -> decimal(n / 10, 3)),
          new Leaf(
              "int32 %s (DECIMAL(9,2));",
              new DecimalType(12, 4),
              n -> (int) (n % 999_999),
              n -> decimal(n % 999_999, 2).setScale(4)),
          new Leaf(
              "fixed_len_byte_array(11) %s (DECIMAL(18,3));",
              new DecimalType(18, 3), n -> fixed(big(n / 10), 11), n -> decimal(n / 10, 3)),
          new Leaf(
              "binary %s (DECIMAL(18,3));",
              new DecimalType(18, 3), n -> big(n / 10).toByteArray(), n -> decimal(n / 10, 3)),
          new Leaf(
              "fixed_len_byte_array(16) %s (DECIMAL(38,10));",
              new DecimalType(38, 10), n -> fixed(huge(n), 16), n -> new BigDecimal(huge(n), 10)),
          new Leaf(
              "binary %s (DECIMAL(38,10));",
              new DecimalType(38, 10),
              n -> huge(n).toByteArray(),
              n -> new BigDecimal(huge(n), 10)));

  static final int LEAF_KINDS = LEAVES.size();

  /** Returns a column whose values are few, ascending, or of any size. */
  static ForeignColumn leaf(int kind, Random random) {
    Leaf leaf = LEAVES.get(kind);
    int spread = random.nextInt(3);
    long[] counter = {-200};
    return new ForeignColumn(
        leaf.form,
        leaf.type,
        (parent, name, next) -> {
          long number =
              switch (spread) {
                case 0 -> next.nextInt(9) - 4;
                case 1 -> counter[0]++;
                default -> next.nextLong() >> next.nextInt(64);
              };
          add(parent, name, leaf.stored.apply(number));
          return leaf.read.apply(number);
        });
  }

  static ForeignColumn random(Random random, int depth) {
    return switch (depth == 0 ? 5 : random.nextInt(6)) {
      case 0 -> struct(List.of(random(random, depth - 1), random(random, depth - 1)), random);
      case 1 -> list(random(random, depth - 1), random);
      case 2 -> twoLevelList(random(random, depth - 1));
      case 3 -> map(leaf(random.nextInt(LEAF_KINDS), random), random(random, depth - 1));
      default -> leaf(random.nextInt(LEAF_KINDS), random);
    };
  }

  /** Returns a struct whose members are named c0, c1 and so on. */
  static ForeignColumn struct(List<ForeignColumn> members, Random random) {
    StringBuilder form = new StringBuilder();
    List<StructField> fields = new ArrayList<>();
    int[] nullPercents = new int[members.size()];
    for (int i = 0; i < members.size(); i++) {
      nullPercents[i] = new int[] {-1, 0, 2, 30, 30, 100}[random.nextInt(6)];
      form.append(members.get(i).declare(nullPercents[i] < 0 ? "required" : "optional", "c" + i));
      fields.add(new StructField("c" + i, members.get(i).type, true));
    }
    return new ForeignColumn(
        "group %s {" + form + "}",
        new StructType(fields),
        (parent, name, next) -> {
          Group group = name.isEmpty() ? parent : parent.addGroup(name);
          List<@Nullable Object> values = new ArrayList<>();
          for (int i = 0; i < members.size(); i++) {
            values.add(members.get(i).maybe(group, "c" + i, next, nullPercents[i]));
          }
          return values;
        });
  }

  private static ForeignColumn list(ForeignColumn element, Random random) {
    boolean optional = random.nextBoolean();
    // Spark's legacy format has other names.
    String middle = random.nextBoolean() ? "list" : "bag";
    String inner = element.declare(optional ? "optional" : "required", "element");
    return repeated(
        "group %s (LIST) { repeated group " + middle + " {" + inner + "}}",
        new ArrayType(element.type, true),
        (list, next) -> element.maybe(list.addGroup(middle), "element", next, optional ? 20 : 0));
  }

  private static ForeignColumn twoLevelList(ForeignColumn element) {
    return repeated(
        "group %s (LIST) {" + element.declare("repeated", "array") + "}",
        new ArrayType(element.type, true),
        (list, next) -> element.filler.add(list, "array", next));
  }

  private static ForeignColumn map(ForeignColumn key, ForeignColumn value) {
    String parts = key.declare("required", "key") + value.declare("optional", "value");
    return repeated(
        "group %s (MAP) { repeated group key_value {" + parts + "}}",
        new MapType(key.type, value.type, true),
        (map, next) -> {
          Group entry = map.addGroup("key_value");
          return Arrays.asList(
              key.filler.add(entry, "key", next), value.maybe(entry, "value", next, 20));
        });
  }

  private interface Element {
    @Nullable Object add(Group list, Random random);
  }

  private static ForeignColumn repeated(String form, DataType type, Element element) {
    return new ForeignColumn(
        form,
        type,
        (parent, name, next) -> {
          Group list = parent.addGroup(name);
          List<@Nullable Object> values = new ArrayList<>();
          for (int size = next.nextInt(4); size > 0; size--) {
            values.add(element.add(list, next));
          }
          return values;
        });
  }

  private String declare(String repetition, String name) {
    return " " + repetition + " " + form.replace("%s", name);
  }

  private @Nullable Object maybe(Group parent, String name, Random random, int nullPercent) {
    return random.nextInt(100) < nullPercent ? null : filler.add(parent, name, random);
  }

  private static void add(Group parent, String name, Object value) {
    if (value instanceof Boolean flag) {
      parent.add(name, flag.booleanValue());
    } else if (value instanceof Integer number) {
      parent.add(name, number.intValue());
    } else if (value instanceof Long number) {
      parent.add(name, number.longValue());
    } else if (value instanceof Float number) {
      parent.add(name, number.floatValue());
    } else if (value instanceof Double number) {
      parent.add(name, number.doubleValue());
    } else if (value instanceof NanoTime time) {
      parent.add(name, time);
    } else if (value instanceof String text) {
      parent.add(name, text);
    } else {
      parent.add(name, Binary.fromConstantByteArray((byte[]) value));
    }
  }

  static NanoTime int96(long micros) {
    return new NanoTime(
        (int) Math.floorDiv(micros, DAY) + 2_440_588, Math.floorMod(micros, DAY) * 1000);
  }

  private static double real(long number) {
    return number == 3 ? Double.NaN : number == -4 ? Double.NEGATIVE_INFINITY : number / 7.0;
  }

  private static String text(long number) {
    return number == 0 ? "" : (number + "é😀").repeat(number % 50 == 1 ? 30 : 1);
  }

  private static BigDecimal decimal(long unscaled, int scale) {
    return BigDecimal.valueOf(unscaled, scale);
  }

  private static BigInteger big(long number) {
    return BigInteger.valueOf(number);
  }

  private static BigInteger huge(long number) {
    return big(number).multiply(big(Long.MAX_VALUE));
  }

  private static byte[] fixed(BigInteger number, int width) {
    byte[] bytes = new byte[width];
    for (int i = 0; i < width; i++) {
      bytes[i] = number.shiftRight(8 * (width - 1 - i)).byteValue();
    }
    return bytes;
  }
}
