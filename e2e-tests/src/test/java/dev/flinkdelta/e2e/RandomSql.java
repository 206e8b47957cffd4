package dev.flinkdelta.e2e;

import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Random rows, conditions and values over columns of every type, spelled as people type them. */
final class RandomSql {
  private static final String NAN = "CAST('NaN' AS DOUBLE)";
  private static final List<String> NUMBERS =
      split(
          "0|1|7|-1|7.5|7.0|0.1|-0.0|127|128|263|65543|999.99|999.995|12345.67|2147483647|"
              + "-2147483648|4294967301|9007199254740993|9223372036854775807|7e0|1e-1|1e19|"
              + NAN);
  private static final List<String> STRINGS = split("''|'a'|'ab'|'a '|'B'|'é'|'Ａ'|'😀'");
  private static final List<String> TIMES =
      split(
          "'2024-01-15'|'2024-01-15 10:00:00'|'2024-01-15 10:00:00.000001'|DATE '2024-01-15'|"
              + "DATE '1969-12-31'|TIMESTAMP '2024-01-15 10:00:00'");
  private static final String STORED_TIMES =
      "2024-01-15|2024-01-15 10:00:00|2024-01-15 10:00:00.000001|1969-12-31 23:59:59";
  private static final String FLOATS = "0|-0.0|0.1|7|7.5|NaN|Infinity|-1|9007199254740992";

  /** A column, what its rows may hold, and the constants that it is compared with. */
  record Column(String name, String type, List<String> stored, List<String> constants) {
    Column(String name, String type, String stored, List<String> constants) {
      this(name, type, split(stored), constants);
    }
  }

  private static final List<Column> COLUMNS =
      List.of(
          new Column("ti", "TINYINT", "0|1|7|127|-128", NUMBERS),
          new Column("si", "SMALLINT", "0|7|128|32767", NUMBERS),
          new Column("i", "INT", "0|1|5|7|2147483647|-2147483648", NUMBERS),
          new Column("l", "BIGINT", "7|-1|9007199254740992|9223372036854775807", NUMBERS),
          new Column("n", "DECIMAL(5, 2)", "0|0.1|7|7.5|999.99", NUMBERS),
          new Column("w", "DECIMAL(30, 10)", "0.1|7|9007199254740993|-1", NUMBERS),
          new Column("d", "DOUBLE", FLOATS, NUMBERS),
          new Column("f", "FLOAT", FLOATS, NUMBERS),
          new Column("s", "STRING", "|a|ab|a |B|é|Ａ|😀", STRINGS),
          new Column("y", "BINARY", "a|ab|é", split("X'61'|X'6162'|X'C3A9'")),
          new Column("o", "BOOLEAN", "true|false", split("TRUE|FALSE")),
          new Column(
              "dt",
              "DATE",
              "2024-01-15|2024-01-16|1969-12-31",
              split("'2024-01-15'|'2024-1-16'|DATE '2024-01-15'|TIMESTAMP '2024-01-15 10:00:00'")),
          new Column("ts", "TIMESTAMP", STORED_TIMES, TIMES),
          new Column("nz", "TIMESTAMP_NTZ", STORED_TIMES, TIMES));
  private static final List<Column> NUMERIC = COLUMNS.subList(0, 8);

  /** Arithmetic on FLOAT keeps Flink's meaning, which the manual lists. */
  private static final List<Column> OPERANDS = COLUMNS.subList(0, 7);

  private final Random random;

  RandomSql(long seed) {
    // Nearby seeds would start with nearby numbers.
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  /** Returns a query in Spark's SQL for rows with an {@code id} and all the columns. */
  String rows(int count) {
    return list(
        count,
        id ->
            COLUMNS.stream()
                .map(c -> "CAST(%s AS %s) AS %s".formatted(stored(c), c.type(), c.name()))
                .collect(Collectors.joining(", ", "SELECT " + id + " AS id, ", "")),
        " UNION ALL ");
  }

  private String stored(Column column) {
    return random.nextInt(8) == 0 ? "NULL" : "'" + pick(column.stored()) + "'";
  }

  String condition() {
    return switch (random.nextInt(8)) {
      case 0 -> "NOT (" + test() + ")";
      case 1 -> test() + " AND " + test();
      case 2 -> "NOT (" + test() + " OR " + test() + ")";
      default -> test();
    };
  }

  private String test() {
    Column column = pick(COLUMNS);
    String not = random.nextInt(3) == 0 ? " NOT" : "";
    String operator = pick(split("=|<>|!=|<=>|<|<=|>|>="));
    return switch (random.nextInt(8)) {
      case 0, 1 -> "%s%s IN (%s)".formatted(column.name(), not, inList(column));
      case 2 ->
          "%s%s BETWEEN %s AND %s"
              .formatted(column.name(), not, constant(column), constant(column));
      case 3 -> String.join(" ", pick(NUMERIC).name(), operator, pick(NUMERIC).name());
      case 4 -> String.join(" ", constant(column), operator, column.name());
      default -> String.join(" ", column.name(), operator, constant(column));
    };
  }

  /** Beside a DOUBLE, Spark rounds a list's long integers, and we do not. The manual lists that. */
  private String inList(Column column) {
    String items = list(1 + random.nextInt(4), i -> constant(column), ", ");
    return items.matches(".*(\\de|NaN).*") ? items.replaceAll("\\d{16,}", "7") : items;
  }

  private String constant(Column column) {
    return random.nextInt(20) == 0 ? "NULL" : pick(column.constants());
  }

  Column column() {
    return pick(random.nextInt(4) == 0 ? COLUMNS : NUMERIC);
  }

  /** Returns a value for a column, which may not fit it. */
  String value(Column column) {
    if (!NUMERIC.contains(column)) {
      return constant(column);
    }
    String operand = pick(OPERANDS).name();
    return switch (random.nextInt(5)) {
      case 0 -> constant(column);
      case 1 -> pick(split("|-")) + operand;
      case 2 -> "CAST(%s AS %s)".formatted(operand, pick(OPERANDS).type());
      default ->
          String.join(
              " ", operand, pick(split("+|-|*")), pick(split("1|2|0.5|2147483647|ti|i|l|n")));
    };
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  static String list(int count, IntFunction<String> item, String separator) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static List<String> split(String choices) {
    return List.of(choices.split("\\|", -1));
  }
}
