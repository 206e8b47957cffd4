package dev.flinkdelta.core.internal.stats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.expr.Predicate.Op;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StatisticsTest {
  private static final ColumnPath C = ColumnPath.of("c");
  private static final int[] ALPHABET = {'a', '"', 0x7F, 0xE9, 0xFFFD, 0xFFFF, 0x1F600, 0x10FFFF};

  private static Metadata table(DataType type) {
    return Metadata.create(
        StructType.of(new StructField("c", type, true)),
        List.of(),
        Map.of("delta.dataSkippingStringPrefixLength", "2"));
  }

  private static String json(DataType type, Object min, Object max) {
    return new StatsJson(table(type))
        .write(new FileStats(3, Map.of(C, new ColumnStats(min, max, 0)), true));
  }

  private static boolean reads(DataType type, String stats, Predicate predicate) {
    return new FileFilter(table(type), predicate, ZoneOffset.UTC)
        .mightMatch(AddFile.of("f", Map.of(), 1, 1, stats));
  }

  @Test
  void noFileIsSkippedThatHoldsAMatch() {
    Random random = new Random(7);
    double[] odd = {
      Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, 0.0, 1.1, 1e-40, -3e30
    };
    Map<DataType, Supplier<Object>> generators = new LinkedHashMap<>();
    generators.put(PrimitiveType.LONG, random::nextLong);
    generators.put(PrimitiveType.DATE, () -> random.nextInt(4_000_000) - 900_000);
    generators.put(PrimitiveType.TIMESTAMP, () -> random.nextLong(-3000, 3000));
    generators.put(
        PrimitiveType.TIMESTAMP_NTZ,
        () -> random.nextLong(-70_000_000_000_000_000L, 260_000_000_000_000_000L));
    generators.put(PrimitiveType.DOUBLE, () -> odd[random.nextInt(odd.length)]);
    generators.put(PrimitiveType.FLOAT, () -> (float) odd[random.nextInt(odd.length)]);
    generators.put(
        new DecimalType(38, 10),
        () -> new BigDecimal(new BigInteger(random.nextInt(126), random), 10));
    generators.put(
        PrimitiveType.STRING,
        () ->
            random
                .ints(random.nextInt(5), 0, ALPHABET.length)
                .mapToObj(i -> Character.toString(ALPHABET[i]))
                .collect(Collectors.joining()));
    generators.forEach(
        (type, generator) -> {
          int skipped = 0;
          for (int round = 0; round < 300; round++) {
            List<Object> values =
                Stream.generate(generator).limit(3).sorted(Values::compare).toList();
            String stats = json(type, values.get(0), values.get(2));
            Object literal = random.nextBoolean() ? generator.get() : values.get(random.nextInt(3));
            for (Op op : Op.values()) {
              if (!reads(
                  type,
                  stats,
                  op == Op.EQ && round % 2 == 0
                      ? new Predicate.In(C, List.of(literal))
                      : new Predicate.Compare(C, op, literal))) {
                skipped++;
                assertThat(values)
                    .as("%s %s %s", stats, op, literal)
                    .noneMatch(value -> op.holds(Values.compare(value, literal)));
              }
            }
          }
          assertThat(skipped).as("files of %s skipped", type).isPositive();
        });
  }

  @Test
  void stringsAreOrderedByTheirUtf8Bytes() {
    for (int a : ALPHABET) {
      for (int b : ALPHABET) {
        assertThat(Integer.signum(Values.compare(Character.toString(a), Character.toString(b))))
            .isEqualTo(
                Integer.signum(
                    Arrays.compareUnsigned(
                        Character.toString(a).getBytes(UTF_8),
                        Character.toString(b).getBytes(UTF_8))));
      }
    }
  }

  @Test
  void decimalBoundsAreExactAndPlain() {
    DecimalType type = new DecimalType(38, 10);
    BigDecimal max = new BigDecimal("1234567890123456789012345678.0123456789");
    assertThat(json(type, new BigDecimal("0E-10"), max))
        .contains("{\"c\":0.0000000000}", "{\"c\":" + max + "}");
    FileStats read =
        new StatsReader(table(type).schema(), List.of(C))
            .read("{\"minValues\":{\"c\":0E-10},\"maxValues\":{\"c\":" + max + "}}");
    assertThat(read.columns().get(C)).isEqualTo(new ColumnStats(new BigDecimal("0E-10"), max, -1));
  }

  @Test
  void aDecimalBoundThatAnotherWriterRoundedThroughADoubleSkipsNoMatch() {
    assertThat(
            reads(
                new DecimalType(38, 0),
                "{\"maxValues\":{\"c\":1e20}}",
                new Predicate.Compare(C, Op.EQ, new BigDecimal("100000000000000000001"))))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{\"numRecords\":",
        "{\"maxValues\":{\"c\":\"NaN\"}}",
        "{\"maxValues\":{\"c\":{}}}",
        "{\"maxValues\":{\"c\":\"x\"}}"
      })
  void unusableStatisticsSkipNothing(String stats) {
    assertThat(reads(PrimitiveType.DOUBLE, stats, new Predicate.Compare(C, Op.GT, 5.0))).isTrue();
  }
}
