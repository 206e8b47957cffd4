package dev.flinkdelta.table.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Skipping never changes an answer: a filter that is pushed down keeps the rows for which Flink,
 * reading everything, finds it true. {@code -Dseeds=100} tries more tables.
 */
@ExtendWith(TestCluster.class)
class SkippingPropertyTest {
  private static final int FILTERS = 30;
  private static final String LONG_TEXT = "m".repeat(40);

  /** Values in ascending order, and literals on, between and beyond them. */
  private record Column(
      String name, DataType type, String declared, List<Object> values, List<String> literals) {}

  private static final List<Object> MICROS =
      List.of(-1001L, -1L, 0L, 999L, 1000L, 1001L, 1999L, 28_800_000_000L, 28_800_001_500L);
  private static final List<String> TIMES =
      List.of(
          "TIMESTAMP '1969-12-31 23:59:59.999'",
          "TIMESTAMP '1970-01-01 00:00:00'",
          "TIMESTAMP '1970-01-01 00:00:00.001'",
          "TIMESTAMP '1970-01-01 00:00:00.001001'",
          "TIMESTAMP '1970-01-01 08:00:00.001'",
          "'1970-01-01 08:00:00.001'",
          "TO_TIMESTAMP_LTZ(1, 3)",
          "CAST('1970-01-01 08:00:00.001999' AS TIMESTAMP_LTZ(6))",
          "TIMESTAMP '1970-01-05 00:00:00'");
  private static final List<String> NUMBERS =
      List.of("-2", "-1.5", "0", "0.1", "1", "1.10", "2", "2.005", "3", "1e0", "3000000000");
  private static final List<Column> COLUMNS =
      List.of(
          new Column("i", PrimitiveType.INTEGER, "INT", List.of(-2, -1, 0, 1, 2, 3), NUMBERS),
          new Column("b", PrimitiveType.BYTE, "BIGINT", List.of(-128, 0, 1, 2, 127), NUMBERS),
          new Column(
              "n",
              new DecimalType(20, 2),
              "DECIMAL(20, 2)",
              List.of("-1.50", "0.00", "0.10", "1.10", "2.00", "2.01").stream()
                  .<Object>map(BigDecimal::new)
                  .toList(),
              NUMBERS),
          new Column(
              "f", PrimitiveType.FLOAT, "FLOAT", List.of(-1.5f, -0f, 0f, .1f, 1.1f, 3f), NUMBERS),
          new Column(
              "x",
              PrimitiveType.DOUBLE,
              "DOUBLE",
              List.of(Double.NEGATIVE_INFINITY, -0d, 0.1, 1.1, 2d, Double.NaN),
              NUMBERS),
          new Column(
              "s",
              PrimitiveType.STRING,
              "STRING",
              List.of("a", "a b", "ab", "b%", LONG_TEXT + "a", LONG_TEXT + "z", "é", "😀"),
              List.of("''", "'a'", "'ab'", "'b'", "'" + LONG_TEXT + "z'", "'é'", "'z'")),
          new Column(
              "d",
              PrimitiveType.DATE,
              "DATE",
              List.of(-1, 0, 1, 19_782),
              List.of("DATE '1970-01-01'", "'1970-01-02'", "DATE '2024-02-29'")),
          new Column(
              "flag", PrimitiveType.BOOLEAN, "BOOLEAN", List.of(false, true), List.of("TRUE")),
          new Column("ltz6", PrimitiveType.TIMESTAMP, "TIMESTAMP_LTZ(6)", MICROS, TIMES),
          new Column("ltz3", PrimitiveType.TIMESTAMP, "TIMESTAMP_LTZ(3)", MICROS, TIMES),
          new Column("ntz3", PrimitiveType.TIMESTAMP_NTZ, "TIMESTAMP(3)", MICROS, TIMES));

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void skippingNeverChangesTheAnswer(int seed, @TempDir Path dir) {
    Random random = new Random(seed * 7919L);
    writeTable(dir, random);
    String declared =
        COLUMNS.stream().map(c -> c.name() + " " + c.declared()).collect(Collectors.joining(", "));
    SqlSession sql =
        SqlSession.batch()
            .set("parallelism.default", "1")
            .set("table.local-time-zone", seed % 2 == 0 ? "UTC" : "Asia/Shanghai")
            .run("CREATE TABLE t (id INT, " + declared + ")" + SqlSession.with(dir));
    List<String> filters = IntStream.range(0, FILTERS).mapToObj(i -> filter(random, 2)).toList();
    String pushed =
        IntStream.range(0, FILTERS)
            .mapToObj(i -> "SELECT " + i + ", id FROM t WHERE " + filters.get(i))
            .collect(Collectors.joining(" UNION ALL "));

    List<Row> kept = sql.rows(pushed);
    List<Row> truths = sql.rows("SELECT id, " + String.join(", ", filters) + " FROM t");

    for (int i = 0; i < FILTERS; i++) {
      int index = i;
      assertThat(kept.stream().filter(r -> r.getField(0).equals(index)).map(r -> r.getField(1)))
          .as(filters.get(i))
          .containsExactlyInAnyOrderElementsOf(
              truths.stream()
                  .filter(row -> Boolean.TRUE.equals(row.getField(index + 1)))
                  .map(row -> row.getField(0))
                  .toList());
    }
    if (seed == 0) {
      assertThat(sql.query("EXPLAIN " + pushed).get(0))
          .containsPattern("skips [1-9]")
          .containsPattern("and [1-9]\\d* by statistics");
    }
  }

  private static void writeTable(Path dir, Random random) {
    List<StructField> fields =
        new ArrayList<>(List.of(new StructField("id", PrimitiveType.INTEGER, true)));
    COLUMNS.forEach(column -> fields.add(new StructField(column.name(), column.type(), true)));
    List<String> partitions =
        random
            .ints(0, COLUMNS.size())
            .distinct()
            .limit(2)
            .mapToObj(i -> COLUMNS.get(i).name())
            .toList();
    ModelTable table =
        new ModelTable(
            dir,
            new StructType(fields),
            partitions,
            "delta.enableDeletionVectors",
            "true",
            "delta.checkpointInterval",
            "4",
            "delta.columnMapping.mode",
            pick(random, List.of("none", "name", "id")));
    int id = 0;
    for (int commit = 0; commit < 6; commit++) {
      int[] starts = COLUMNS.stream().mapToInt(c -> random.nextInt(c.values().size())).toArray();
      List<List<Object>> rows = new ArrayList<>();
      for (int i = 0; i < 8; i++) {
        List<Object> row = new ArrayList<>(List.of(id++));
        for (int c = 0; c < COLUMNS.size(); c++) {
          List<Object> values = COLUMNS.get(c).values();
          int index = Math.min(values.size() - 1, starts[c] + random.nextInt(2));
          row.add(random.nextInt(10) == 0 ? null : values.get(index));
        }
        rows.add(row);
      }
      table.append(rows);
    }
    table.delete(row -> (Integer) row.get(0) % 7 == 0);
  }

  private static String filter(Random random, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 1 -> "(" + filter(random, depth - 1) + " AND " + filter(random, depth - 1) + ")";
      case 2 -> "(" + filter(random, depth - 1) + " OR " + filter(random, depth - 1) + ")";
      case 3 -> "(NOT " + filter(random, depth - 1) + ")";
      default -> "(" + test(random, pick(random, COLUMNS)) + ")";
    };
  }

  private static String test(Random random, Column column) {
    String name = column.name();
    String literal = pick(random, column.literals());
    String operator = pick(random, List.of(" = ", " <> ", " < ", " <= ", " > ", " >= "));
    return switch (random.nextInt(8)) {
      case 0 -> name + pick(random, List.of(" IS NULL", " IS NOT NULL"));
      case 1 -> literal + operator + name;
      case 2 -> {
        String other = pick(random, column.literals());
        // Flink refuses a list of unlike types.
        yield column.literals().equals(TIMES) || name.equals("d")
            ? name + " BETWEEN " + literal + " AND " + other
            : name + " IN (" + literal + ", " + other + ")";
      }
      case 3, 4 ->
          switch (name) {
            case "s" -> "s LIKE " + pick(random, List.of("'a%'", "'a_'", "'%b'", "'a%b'", "'mm%'"));
            case "flag" -> pick(random, List.of("flag", "flag IS NOT TRUE", "flag IS FALSE"));
            case "i", "n" ->
                "CAST(" + name + pick(random, List.of(" AS BIGINT)", " AS DOUBLE)")) + " > 0";
            default -> name + operator + literal;
          };
      default -> name + operator + literal;
    };
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
