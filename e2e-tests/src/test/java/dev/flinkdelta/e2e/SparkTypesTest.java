package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Columns that only Spark can declare: void, CHAR and VARCHAR. */
@Tag("slow")
class SparkTypesTest {
  private final Flink flink = Flink.batch();

  @TempDir Path dir;

  @Test
  void aVoidColumnHoldsOnlyNullUntilItGetsAType() {
    String t = Spark.name(dir);
    Spark.sql("CREATE TABLE " + t + " USING delta AS SELECT 1 id, NULL v, NULL w");

    assertFails("UPDATE " + t + " SET v = 'x'", "`v` has no type");
    assertFails("INSERT INTO " + t + " (id, v) VALUES (2, 'x')", "`v` has no type");
    flink.sql(
        "INSERT INTO " + t + " (id) VALUES (2)",
        "ALTER TABLE " + t + " ALTER COLUMN v TYPE INT",
        "UPDATE " + t + " SET v = 7 WHERE id = 1",
        "CREATE TEMPORARY TABLE more (id INT, w DATE) WITH ('connector' = 'delta', 'table-path' = '%s', 'mergeSchema' = 'true')"
            .formatted(dir),
        "INSERT INTO more VALUES (3, '2024-01-15')");

    assertThat(Spark.sql("SELECT concat_ws(' ', id, v, w) AS r FROM " + t))
        .containsExactlyInAnyOrder("{\"r\":\"1 7\"}", "{\"r\":\"2\"}", "{\"r\":\"3 2024-01-15\"}");
  }

  @Test
  void aCharIsPaddedAndComparedAsInSpark() {
    String t = Spark.name(dir);
    Spark.sql(
        "CREATE TABLE %s (id INT, c CHAR(4), p CHAR(3), s STRUCT<b: CHAR(2)>, m MAP<CHAR(2), ARRAY<CHAR(2)>>) USING delta PARTITIONED BY (p)"
            .formatted(t),
        "INSERT INTO %s VALUES (1, 'ab', 'x', named_struct('b', 'b'), map('k', array('v'))), (2, 'abc', 'xy', NULL, NULL), (3, NULL, 'z', NULL, NULL)"
            .formatted(t));
    flink.sql("INSERT INTO " + t + " SELECT 4, c, p, s, m FROM " + t + " WHERE id = 1");

    assertThat(flink.read(dir)).containsExactlyInAnyOrderElementsOf(Spark.read(dir));
    String query =
        List.of(
                "c = 'ab'",
                "c = 'ab  '",
                "c <> 'ab'",
                "c IN ('abc', 'q')",
                "c > 'ab'",
                "c <= 'ab' OR id = 3",
                "c LIKE 'ab %'",
                "p = 'x'",
                "p <> 'x  '")
            .stream()
            .map(f -> "SELECT %d AS f, id FROM %s WHERE %s".formatted(f.hashCode(), t, f))
            .collect(Collectors.joining(" UNION ALL "));
    assertThat(flink.sql(query)).containsExactlyInAnyOrderElementsOf(Spark.sql(query));
    flink.sql("DELETE FROM " + t + " WHERE c = 'ab'", "DELETE FROM " + t + " WHERE p = 'xy '");
    assertThat(Spark.sql("SELECT id FROM " + t)).containsExactly("{\"id\":3}");
  }

  @Test
  void aVarcharIsCheckedAtEveryDepthUntilItsLimitIsLifted() {
    String t = Spark.name(dir);
    Spark.sql("CREATE TABLE " + t + " (v VARCHAR(3), s STRUCT<a: VARCHAR(3), n: INT>) USING delta");

    assertFails("INSERT INTO " + t + " SELECT 'a', ROW('long', 1)", "`s.a` is longer than its 3");
    flink.sql(
        "ALTER TABLE " + t + " ALTER COLUMN v TYPE STRING",
        "ALTER TABLE " + t + " ADD COLUMNS (s.z STRING FIRST)",
        "INSERT INTO " + t + " SELECT 'longer', ROW('longest', 'abc  ', 1)");
    assertFails("UPDATE " + t + " SET s.a = 'long'", "`s.a` is longer than its 3");

    assertThat(
            Spark.sql(
                "INSERT INTO " + t + " VALUES ('longer', struct('longest', 'abc', 1))",
                "SELECT DISTINCT * FROM " + t))
        .containsExactly("{\"v\":\"longer\",\"s\":{\"z\":\"longest\",\"a\":\"abc\",\"n\":1}}");
  }

  private void assertFails(String statement, String reason) {
    assertThatThrownBy(() -> flink.sql(statement)).hasStackTraceContaining(reason);
  }
}
