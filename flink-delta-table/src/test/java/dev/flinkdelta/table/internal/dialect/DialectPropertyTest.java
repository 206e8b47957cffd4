package dev.flinkdelta.table.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random text through the rewriter. {@code -Dseeds=N} tries more. */
@ExtendWith(TestCluster.class)
class DialectPropertyTest {
  private static final int SEEDS = Integer.getInteger("seeds", 1);
  private static final String[] NUMBERS = {
    "1", "5", "-7", "7.5", "257", "1.005", "1000", "4294967301", "5e0", "NULL"
  };
  private static final String[] GAPS = {" ", "\u00a0", "\r\n", "\t", " /* != ' */ ", " -- IN (\n"};
  private static final StructType SCHEMA =
      new StructType(
          List.of(
              new StructField("value", PrimitiveType.INTEGER, true),
              new StructField("b", PrimitiveType.BYTE, true),
              new StructField("year", new DecimalType(5, 2), true)));

  private final SqlSession sql = SqlSession.batch();

  /** Our evaluator of Spark's expressions is the judge: it shares no code with Flink's planner. */
  @Test
  void aConditionMeansWhatItMeansInSpark() {
    sql.run(
        """
        CREATE TEMP VIEW t AS SELECT n AS value, CAST(n AS TINYINT) AS b, CAST(n AS DECIMAL(5, 2)) AS year
        FROM (VALUES 1, 5, 7, -7, CAST(NULL AS INT)) AS v (n)""");
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      List<String> conditions = Stream.generate(() -> condition(random, 2)).limit(15).toList();
      for (Row row : sql.rows("SELECT t.*, " + String.join(", ", conditions) + " FROM t")) {
        for (int i = 0; i < conditions.size(); i++) {
          SparkExpression judge =
              SparkExpression.condition(conditions.get(i), SCHEMA, ZoneOffset.UTC);
          Object expected =
              judge.evaluate(
                  slot -> {
                    Object value = row.getField(judge.columns().get(slot).names().get(0));
                    return value instanceof Byte small ? (Object) small.intValue() : value;
                  });
          assertThat(row.getField(3 + i))
              .as("seed %d: %s for %s", seed, conditions.get(i), row.getField(0))
              .isEqualTo(expected);
        }
      }
    }
  }

  @Test
  void piecesJoinToTheTextAndNoTextBreaksTheRewriter() {
    String[] words =
        ("( ) ( ) [ ] , . = <=> != :: - + 1 7.5 2L 'a''b' \"c\" `d` t date IN NOT IS BETWEEN AND CASE END"
                + " INTERVAL DAY TIMESTAMP CAST AS SELECT FROM date_sub DISTINCT ILIKE '")
            .split(" ", -1);
    for (int seed = 0; seed < 200 * SEEDS; seed++) {
      Random random = new Random(seed);
      String text =
          Stream.generate(() -> pick(random, words))
              .limit(1 + random.nextInt(10))
              .collect(Collectors.joining(random.nextBoolean() ? " " : "\n"));

      assertThat(Piece.join(Piece.parse(text))).as("seed %d", seed).isEqualTo(text);
      try (Dialect dialect = new Dialect(sql.env())) {
        assertThat(dialect.expression(text)).as("seed %d: %s", seed, text).isNotBlank();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a, /* != */ '!= \u00a0 IN (1)' FROM t WHERE s IN ('a', 'b') AND x IN (SELECT 1)",
        "SELECT POSITION('a' IN (s)), EXTRACT(DAY FROM d), CAST(x AS DATE) FROM t",
        "SELECT * FROM TABLE(TUMBLE(DATA => TABLE t, TIMECOL => DESCRIPTOR(ts), SIZE => INTERVAL '10' MINUTE))",
        "SELECT ts - INTERVAL '100' DAY(3), INTERVAL '1 2' DAY TO HOUR, 1.5e-3, .5 FROM t",
        "INSERT INTO length (a) PARTITION (p = 1) VALUES (1)",
        "CREATE TABLE t (a MAP<STRING, DATE>, b ROW<c DOUBLE>, WATERMARK FOR ts AS ts) WITH ('k' = '1')"
      })
  void whatFlinkGetsRightStaysAsTyped(String statement) {
    try (Dialect dialect = new Dialect(sql.env())) {
      assertThat(dialect.statement(statement)).isEqualTo(statement);
    }
  }

  private static String condition(Random random, int depth) {
    String column = pick(random, "value", "b", "year", "(value + 1)", "nvl(b, 0)");
    String number = NUMBERS[random.nextInt(NUMBERS.length - 1)];
    String list =
        Stream.generate(() -> pick(random, NUMBERS))
            .limit(random.nextInt(6))
            .reduce(number, (a, b) -> a + ", " + b);
    List<String> words =
        switch (random.nextInt(depth == 0 ? 4 : 6)) {
          case 0 -> List.of(column, "IN", "(" + list + ")");
          case 1 -> List.of(column, "NOT", "IN", "(" + list + ")");
          case 2 -> List.of(column, pick(random, "==", "!=", "<=>", "<", ">="), number);
          case 3 ->
              List.of(
                  column, "BETWEEN", number, "AND", NUMBERS[random.nextInt(NUMBERS.length - 1)]);
          case 4 -> List.of(pick(random, "NOT", "!"), condition(random, depth - 1));
          default ->
              List.of(
                  condition(random, depth - 1),
                  pick(random, "AND", "OR"),
                  condition(random, depth - 1));
        };
    return "(" + String.join(pick(random, GAPS), words) + ")";
  }

  private static String pick(Random random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
