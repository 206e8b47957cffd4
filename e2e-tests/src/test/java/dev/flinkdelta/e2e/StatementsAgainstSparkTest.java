package dev.flinkdelta.e2e;

import static dev.flinkdelta.e2e.RandomSql.list;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.EngineException;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random statements leave the rows that Spark computes for them, or fail with the table untouched.
 *
 * <p>The table has each row once for each case {@code k}, so that one job tries many conditions.
 * Set {@code -Dseeds} for more runs, and {@code -Dseed} for the first.
 */
@Tag("slow")
class StatementsAgainstSparkTest {
  private static final int SEEDS = Integer.getInteger("seeds", 1);
  private static final int FIRST_SEED = Integer.getInteger("seed", 0);
  private static final int ROWS = 16;
  private static final int CASES = 25;

  private final Flink flink = Flink.batch().set("parallelism.default", "1");
  private final List<String> wrong = new ArrayList<>();
  private final List<String> refused = new ArrayList<>();
  private int statements;

  @TempDir Path dir;

  @Test
  void statementsGiveSparksRowsOrLeaveTheTableUntouched() throws IOException {
    Spark.sql(
        "CREATE TABLE %s USING delta AS SELECT /*+ COALESCE(1) */ CAST(k AS INT) AS k, 0 AS hit, r.* FROM range(%d) c (k), (%s) r"
            .formatted(original(), CASES, new RandomSql(FIRST_SEED).rows(ROWS)));

    for (int seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      RandomSql random = new RandomSql(seed);
      for (int kind = 0; kind < 4; kind++) {
        tryConditions(random, kind);
        tryValue(random, kind);
      }
    }

    System.out.printf("%d statements, of which we refused: %s%n", statements, refused);
    assertThat(wrong).isEmpty();
    assertThat(refused).as("refused, though Spark runs them").hasSizeLessThan(statements / 4 + 1);
  }

  private void tryConditions(RandomSql random, int kind) throws IOException {
    List<String> cases = Stream.generate(random::condition).limit(CASES).toList();
    String any = list(CASES, k -> "(k = %d AND (%s))".formatted(k, cases.get(k)), " OR ");
    String statement =
        switch (kind) {
          case 0 -> "DELETE FROM $t WHERE " + any;
          case 1 -> "UPDATE $t SET hit = 1 WHERE " + any;
          case 2 ->
              "MERGE INTO $t t USING (SELECT DISTINCT id AS sid FROM $t) src ON t.id = src.sid WHEN MATCHED AND (%s) THEN DELETE"
                  .formatted(any);
          default -> "INSERT OVERWRITE $t SELECT * FROM $t WHERE " + any;
        };
    String left = kind == 3 ? "" : "NOT";
    compare(
        statement,
        "SELECT k, id FROM $t WHERE hit = 0",
        "SELECT k, id FROM $t WHERE %s coalesce(%s, false)".formatted(left, any),
        cases);
  }

  private void tryValue(RandomSql random, int kind) throws IOException {
    RandomSql.Column column = random.column();
    String name = column.name();
    String value = random.value(column);
    String row = "k = 0 AND id = " + random.below(ROWS);
    String statement =
        switch (kind) {
          case 0, 1 -> "UPDATE $t SET hit = 1, %s = %s WHERE %s".formatted(name, value, row);
          case 2 ->
              "MERGE INTO $t t USING (SELECT * FROM $t WHERE %s) src ON t.k = src.k - 1 WHEN NOT MATCHED THEN INSERT (k, hit, %s) VALUES (0, 1, %s)"
                  .formatted(row, name, value);
          default ->
              "INSERT INTO $t (k, hit, %s) SELECT 0, 1, %s FROM $t WHERE %s"
                  .formatted(name, value, row);
        };
    compare(
        statement,
        "SELECT k, %s FROM $t WHERE hit = 1".formatted(name),
        "SELECT k, CAST(%s AS %s) AS %s FROM $t WHERE %s"
            .formatted(value, column.type(), name, row),
        List.of(statement));
  }

  /**
   * Runs a statement on a copy, where a query must then give what Spark's gives on the original.
   */
  private void compare(String statement, String ours, String sparks, List<String> cases)
      throws IOException {
    Path copy = dir.resolve("copy" + statements++);
    Path source = dir.resolve("original");
    try (Stream<Path> tree = Files.walk(source)) {
      for (Path file : tree.toList()) {
        Files.copy(file, copy.resolve(source.relativize(file)));
      }
    }
    List<String> expected;
    try {
      expected = Spark.sql(sparks.replace("$t", original()));
    } catch (EngineException e) {
      assertThat(e).as(sparks).hasMessageFindingMatch("OVERFLOW|OUT_OF_RANGE|CAST_INVALID_INPUT");
      expected = null;
    }
    try {
      flink.sql(statement.replace("$t", Spark.name(copy)));
    } catch (RuntimeException e) {
      assertThat(copy.resolve("_delta_log/00000000000000000001.json")).as(statement).doesNotExist();
      if (expected != null) {
        refused.add("\n" + cases.get(0) + "...: " + rootMessage(e));
      }
      return;
    }
    if (expected == null) {
      wrong.add("Spark fails, but we run " + statement);
      return;
    }
    List<String> actual = flink.sql(ours.replace("$t", Spark.name(copy)));
    for (int k = 0; k < cases.size(); k++) {
      if (!ofCase(k, actual).equals(ofCase(k, expected))) {
        wrong.add(
            "%n%s: %s, not %s".formatted(cases.get(k), ofCase(k, actual), ofCase(k, expected)));
      }
    }
  }

  private static List<String> ofCase(int k, List<String> rows) {
    String start = "{\"k\":" + k + ",";
    return rows.stream()
        .filter(row -> row.startsWith(start))
        .map(row -> row.substring(start.length()).replaceAll("\"id\":|}", ""))
        .sorted()
        .toList();
  }

  private static String rootMessage(Throwable failure) {
    return failure.getCause() == null
        ? failure.toString().lines().findFirst().orElse("")
        : rootMessage(failure.getCause());
  }

  private String original() {
    return Spark.name(dir.resolve("original"));
  }
}
