package dev.flinkdelta.table.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.SqlSession;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Spark's spellings and people's constants, in the statements that they are typed in. */
@ExtendWith(TestCluster.class)
class DialectTest {
  private SqlSession sql;

  @BeforeEach
  void createTable(@TempDir Path dir) {
    sql = SqlSession.batch().withCatalog(dir).set("table.local-time-zone", "Asia/Tokyo");
    sql.run(
        "CREATE TABLE t (n INT, b TINYINT, value DECIMAL(5, 2), user STRING, ltz TIMESTAMP_LTZ(6), date DATE) PARTITIONED BY (date)");
  }

  private void fill() {
    sql.run(
        """
        INSERT INTO t PARTITION (date)
        SELECT n, CAST(n AS TINYINT), CAST(n / 2.0 AS DECIMAL(5, 2)), CAST(n AS STRING),
          CAST(TIMESTAMPADD(HOUR, n, TIMESTAMP '2024-01-15') AS TIMESTAMP_LTZ(6)), date_add('2024-01-10', n)
        FROM (VALUES 1, 5, 7, 9) AS v (n)""");
  }

  private List<String> left() {
    return sql.query("SELECT n FROM t ORDER BY n");
  }

  @Test
  void conditionsSelectWhatTheySay() {
    fill();
    Map<String, String> expected = new LinkedHashMap<>();
    """
    n IN (1, 4294967301) -> 1
    n IN (1, 7.5) -> 1
    n NOT IN (1, 7.5, 4294967301) -> 579
    n NOT IN (1, 7.5, NULL) ->
    b IN (257, 5L) -> 5
    value NOT IN (1000, 0.5) -> 579
    n + 0 IN (7.5, 9e0) -> 9
    NULLIF(n, 0) IN (1, 5.5, 7.5, 9, 4294967301, 11, 12) -> 19
    n IN (value * 3, value + 0.5) -> 1
    (n, b) IN ((1, 1), (5, 261), (7.5, 7)) -> 1
    CASE WHEN n > 1 THEN n END IN (5, 7.5) -> 5
    n IN ('1', '7.5') -> 1
    n >= '5.5' -> 79
    n = '5' OR user = 7 -> 57
    user IN (1, 9) -> 19
    n BETWEEN '1.5' AND 4294967301 -> 579
    n != 5 AND !(n == 7) -> 19
    NULLIF(n, 5) <=> NULL -> 5
    value < 1.0 -> 1
    date = '2024-01-15' -> 5
    date IN (TIMESTAMP '2024-01-15 10:00:00', '2024-01-17') -> 7
    date < TIMESTAMP '2024-01-15 10:00:00' -> 15
    date = date_sub("2024-01-20", 1) OR date + 1 = DATE '2024-01-12' -> 19
    date = DATE '2025-01-14' - INTERVAL '365' DAY -> 5
    date = DATE '2024-02-14' - INTERVAL 30 DAYS -> 5
    date + INTERVAL '3650' DAY = '2034-01-12' -> 5
    date < current_date() - INTERVAL '1 week' -> 1579
    datediff(date, '2024-01-10') = 7 -> 7
    trunc(date, 'MM') = '2024-01-01' AND day(date) = 11 -> 1
    ltz < TIMESTAMP '2024-01-15 06:00:00' -> 15
    ltz >= '2024-01-14T22:00:00Z' -> 79
    ltz BETWEEN DATE '2024-01-15' AND TIMESTAMP '2024-01-15' + INTERVAL 5 HOURS 1 MINUTE -> 15
    date_trunc('day', ltz) = DATE '2024-01-15' AND to_date(ltz) = date -> 5
    user::long = 5 OR user RLIKE '^[7]' OR nvl(user, 'x') ILIKE '9%' -> 579
    """
        .lines()
        .map(line -> line.split(" -> ?", -1))
        .forEach(parts -> expected.put(parts[0], parts[1]));
    List<String> conditions = List.copyOf(expected.keySet());

    List<Row> rows = sql.rows("SELECT n, " + String.join(", ", conditions) + " FROM t ORDER BY n");

    Map<String, String> found = new LinkedHashMap<>();
    for (int i = 0; i < conditions.size(); i++) {
      int field = i + 1;
      found.put(
          conditions.get(i),
          rows.stream()
              .filter(row -> Objects.equals(row.getField(field), true))
              .map(row -> String.valueOf(row.getField(0)))
              .collect(Collectors.joining()));
    }
    assertThat(found).containsExactlyEntriesOf(expected);
  }

  @Test
  void statementsThatWriteNeverActOnANarrowedConstant() {
    fill();

    sql.run("DELETE FROM t WHERE n IN (1, 4294967301)");
    DeltaTable.forName(sql.env(), "t").update("n IN (7.5, 9)", Map.of("value", "value + 10"));
    sql.run(
        """
        WITH s AS (SELECT n, ltz FROM t WHERE n IN (5, 7, 9.5))
        MERGE INTO t USING s ON t.n == s.n AND t.ltz > '2024-01-15'
        WHEN MATCHED AND t.n IN (7.5, 5) THEN UPDATE SET value = -value""",
        "INSERT INTO t (n, date) SELECT n + 10, date FROM t WHERE n NOT IN (5, 7.5, 9)");

    assertThat(sql.query("SELECT n, value FROM t ORDER BY n"))
        .containsExactly("5, -2.50", "7, 3.50", "9, 14.50", "17, null");
    assertThat(sql.query("DESCRIBE HISTORY t").toString()).contains("n IN (1, 4294967301)");
  }

  @Test
  void aDeleteTakesTwentyThousandConstants() {
    fill();
    String many =
        IntStream.range(100, 20_100).mapToObj(String::valueOf).collect(Collectors.joining(", "));

    sql.run("DELETE FROM t WHERE n IN (" + many + ", 1, 7.5, 4294967301)");

    assertThat(left()).containsExactly("5", "7", "9");
    assertThat(sql.env().listUserDefinedFunctions()).isEmpty();
  }

  @Test
  void whatWouldExhaustThePlannerIsRefused() {
    String deep = "(".repeat(20_000) + "n = 1" + ")".repeat(20_000);
    assertThatThrownBy(() -> sql.run("DELETE FROM t WHERE " + deep))
        .hasMessageContaining("more than 500 deep");
    assertThatThrownBy(() -> DeltaTable.forName(sql.env(), "t").delete(deep))
        .hasMessageContaining("more than 500 deep");
    assertThatThrownBy(() -> sql.run("DELETE FROM t WHERE " + "n = 1 OR ".repeat(20_000) + "FALSE"))
        .hasMessageContaining("Use an IN list");
  }

  @Test
  void viewsTakeSparksWords() {
    sql.run(
        "CREATE\u00a0TEMP VIEW v AS SELECT 1 AS value",
        "CREATE OR REPLACE TEMP VIEW v AS SELECT\u00a02 year, 'a\u00a0b' AS count");
    assertThatThrownBy(() -> sql.run("CREATE OR REPLACE TEMP VIEW v AS SELECT nothing"))
        .hasMessageContaining("'nothing' not found");

    assertThat(sql.query("SELECT v.year, count FROM v WHERE year != 1"))
        .containsExactly("2, a\u00a0b");
  }

  @Test
  void errorsPointIntoWhatWasTyped() {
    assertThatThrownBy(() -> sql.run("DELETE FROM t WHERE value != 1 AND nope = 2"))
        .hasMessageContaining("From line 1, column 36 to line 1, column 39: Column 'nope'");
    assertThatThrownBy(() -> sql.run("SELECT value FROM t\nWHERE n IN (1, 2) AND nope"))
        .hasMessageContaining("line 2, column 23");
    assertThatThrownBy(() -> sql.run("UPDATE t SET value = 1 WHERE n = = 2"))
        .hasMessageContaining("line 1, column 3");
    assertThatThrownBy(() -> DeltaTable.forName(sql.env(), "t").delete("nope = 1"))
        .hasMessageContaining("Column 'nope'")
        .hasMessageNotContaining("line 1");
    assertThatThrownBy(() -> sql.run("DELETE FROM t WHERE \"user\" <> 'x'"))
        .hasMessageContaining("could be text or a column");
  }

  @Test
  void anUnknownStatementIsNamedOrCorrected() {
    assertThatThrownBy(() -> sql.run("OPTIMISE t")).hasMessageContaining("Did you mean OPTIMIZE?");
    assertThatThrownBy(() -> sql.run("MSCK REPAIR TABLE t"))
        .hasMessageContaining("MSCK is a statement of Delta");
    assertThatThrownBy(() -> sql.run("FROBNICATE t")).hasMessageNotContaining("Did you mean");
  }
}
