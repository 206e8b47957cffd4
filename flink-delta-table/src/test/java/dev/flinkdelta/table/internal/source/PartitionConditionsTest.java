package dev.flinkdelta.table.internal.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.functions.ScalarFunction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Conditions that are more than a column and a literal, in each statement that takes one. */
@ExtendWith(TestCluster.class)
class PartitionConditionsTest {
  /** A zone where it is now about noon, so that the date holds, and which is never UTC. */
  private final ZoneOffset zone =
      ZoneOffset.ofHoursMinutes(12 - LocalTime.now(ZoneOffset.UTC).getHour(), 0);

  private final LocalDate today = LocalDate.now(zone);
  private SqlSession sql;

  /** A user's function, which fails on NULL. */
  public static final class Reversed extends ScalarFunction {
    public String eval(String text) {
      return new StringBuilder(text).reverse().toString();
    }
  }

  /** Four files: of today, yesterday, and 40 and 400 days ago. */
  @BeforeEach
  void createTable(@TempDir Path dir) {
    sql =
        SqlSession.batch()
            .withCatalog(dir)
            .set("table.local-time-zone", "GMT" + (zone.getTotalSeconds() == 0 ? "+01:00" : zone));
    sql.env().createTemporarySystemFunction("reversed", new Reversed());
    sql.run(
        "CREATE TABLE t (age INT, ltz TIMESTAMP_LTZ(6), ts TIMESTAMP(6), dt DATE, p STRING) PARTITIONED BY (dt, p)",
        """
        INSERT INTO t SELECT age, CAST(ts AS TIMESTAMP_LTZ(6)), ts, CAST(ts AS DATE), CAST(CAST(ts AS DATE) AS STRING)
        FROM (SELECT age, TIMESTAMPADD(DAY, -age, TIMESTAMP '%s 15:00:00') AS ts FROM (VALUES 0, 1, 40, 400) AS v (age))"""
            .formatted(today));
  }

  @Test
  void scansSkipWhatAConditionRulesOut() {
    Map<String, Integer> files = new LinkedHashMap<>();
    files.put("dt = '" + today + "'", 1);
    files.put("dt = CURRENT_DATE", 1);
    files.put("dt >= CURRENT_DATE - INTERVAL '1' DAY", 2);
    files.put("dt < current_date() - INTERVAL 1 YEAR", 1);
    files.put("dt < NOW() - INTERVAL 30 DAYS", 2);
    files.put("p = CAST(CURRENT_DATE AS STRING)", 1);
    files.put("p = DATE_FORMAT(NOW(), 'yyyy-MM-dd')", 1);
    files.put("p < date_sub(current_date(), 30)", 2);
    files.put(
        "SUBSTRING(p, 1, 4) = '" + today.minusDays(400).getYear() + "' AND dt < CURRENT_DATE - 100",
        1);
    files.put(
        "YEAR(dt) * 1000 + DAYOFYEAR(dt) = " + (today.getYear() * 1000 + today.getDayOfYear()), 1);
    files.put("REPLACE(p, '-', '') NOT LIKE '" + today.toString().replace("-", "") + "'", 3);
    files.put("TRIM(p) || '/' || CAST(dt AS STRING) = '" + today + "/" + today + "'", 1);
    files.put("REGEXP_REPLACE(p, '[^0-9]', '') = '" + today.toString().replace("-", "") + "'", 1);
    files.put("datediff(current_date(), dt) / 30 = 1", 1);
    files.put("date_trunc('day', dt) < CURRENT_DATE", 3);
    files.put("trunc(dt, 'month') < CURRENT_DATE - INTERVAL 300 DAYS", 1);
    files.put("LEFT(p, 8) || LPAD(CAST(DAYOFMONTH(dt) AS STRING), 2, '0') = '" + today + "'", 1);
    String year = "'" + today.minusDays(400).getYear() + "'";
    files.put("SPLIT_INDEX(p, '-', 0) = " + year + " AND dt < CURRENT_DATE - 100 AND age > 0", 1);
    files.put("CASE WHEN dt = CURRENT_DATE AND p <> '' THEN 1 ELSE 2 END = 2", 3);
    files.put("reversed(p) = '" + new Reversed().eval(today.toString()) + "'", 1);
    files.put("CONCAT_WS('/', p, MD5(p)) LIKE '" + today + "/%'", 1);
    files.put("ltz >= NOW() - INTERVAL '1' HOUR", 1);
    files.put("ts >= NOW() - INTERVAL '1' HOUR", 1);
    files.put("ltz = TIMESTAMP '" + today + " 15:00:00'", 1);
    files.put("age IN (40, 7.5, 4294967301)", 1);
    files.put("age IN (" + "2, 3, ".repeat(200) + "400)", 1);

    Map<String, String> read = new LinkedHashMap<>();
    Map<String, String> wanted = new LinkedHashMap<>();
    files.forEach(
        (condition, count) -> {
          String plan = sql.query("EXPLAIN SELECT age FROM t WHERE " + condition).get(0);
          read.put(condition, plan.replaceAll("(?s).*reads (\\d+) of.*", "$1"));
          wanted.put(condition, count.toString());
        });
    assertThat(read).containsExactlyEntriesOf(wanted);
    assertThat(
            sql.query("SELECT age FROM t WHERE p >= date_sub(current_date(), 1) AND ltz < NOW()"))
        .containsExactly("1");
    // Flink's own client has no rewriter, and the source alone skips.
    assertThat(
            sql.env()
                .explainSql(
                    "SELECT age FROM t WHERE dt = CURRENT_DATE AND p LIKE '%-%'",
                    ExplainDetail.ESTIMATED_COST))
        .containsPattern("TableSourceScan.*rowcount = 1.0,");
  }

  @Test
  void aRetentionDeleteTouchesOnlyTheLog() throws IOException {
    NamedTable table = NamedTable.resolve(sql.env(), List.of("t"));

    for (AddFile file : table.latest().files().toList()) {
      table.ref().storage().delete(table.ref().root().resolve(file.path()));
    }

    sql.run("DELETE FROM t WHERE CAST(p AS DATE) < date_sub(current_date(), 365)");
    sql.run("DELETE FROM t WHERE dt < CURRENT_DATE - 30 AND datediff(now(), dt) > 35");
    sql.env()
        .executeSql("DELETE FROM t WHERE p < CAST(CURRENT_DATE - INTERVAL '30' DAY AS STRING)");

    assertThat(table.latest().files().toList())
        .extracting(file -> file.partitionValues().get("p"))
        .containsExactlyInAnyOrder(today.toString(), today.minusDays(1).toString());
  }

  @Test
  void aRetentionDeleteCommitsBesideAStream() throws Exception {
    NamedTable table = NamedTable.resolve(sql.env(), List.of("t"));
    SqlSession stream = SqlSession.streaming().set("execution.checkpointing.interval", "50 ms");
    stream.run(
        "CREATE TABLE ages (age INT) WITH ('connector' = 'datagen', 'rows-per-second' = '200')");
    TableResult job =
        stream.start(
            "INSERT INTO delta.`%s` (age, dt, p) SELECT age, DATE '%2$s', '%2$s' FROM ages"
                .formatted(table.ref(), today));
    try {
      while (table.latest().version() < 3) {
        assertThat(job.getJobClient().orElseThrow().getJobStatus().get().isTerminalState())
            .isFalse();
        Thread.sleep(50);
      }
      for (int days : List.of(365, 30, 0)) {
        String delete =
            "DELETE FROM t /*+ OPTIONS('sink.isolation-level' = 'Serializable') */ WHERE CAST(p AS DATE) < CURRENT_DATE - INTERVAL %d DAYS";
        assertThat(sql.query(delete.formatted(days))).containsExactly("1");
      }
      sql.run("INSERT INTO t (age, p) VALUES (7, 'ab')");
      String byFunction =
          "UPDATE t /*+ OPTIONS('sink.isolation-level' = 'Serializable', 'sink.statement.max-reruns' = '0') */ SET age = 8 WHERE reversed(p) = 'ba'";
      assertThat(sql.query(byFunction)).containsExactly("1");
    } finally {
      job.getJobClient().orElseThrow().cancel().get();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dt < CURRENT_DATE - INTERVAL 30 DAYS",
        "datediff(current_date(), dt) + 1 > 30",
        "CASE WHEN dt < CURRENT_DATE - INTERVAL 30 DAYS THEN reversed(p) END <> ''"
      })
  void aStatementOpensOnlyThePartitionsOfItsCondition(String old) throws IOException {
    sql.run("INSERT INTO t (age) VALUES (-1)");
    NamedTable table = NamedTable.resolve(sql.env(), List.of("t"));
    for (AddFile file : table.latest().files().toList()) {
      String partition = file.partitionValues().get("p");
      if (partition == null || partition.compareTo(today.minusDays(1).toString()) >= 0) {
        table.ref().storage().delete(table.ref().root().resolve(file.path()));
      }
    }

    sql.run(
        "UPDATE t SET age = age + 1 WHERE " + old,
        "MERGE INTO t USING (VALUES 1) s (n) ON %s WHEN MATCHED THEN UPDATE SET age = age + n"
            .formatted(old));
    DeltaTable.forName(sql.env(), "t").delete(old + " AND MOD(age, 400) = 2");
    assertThat(sql.query("SELECT age FROM t WHERE " + old)).containsExactly("42");
    assertThat(sql.query("DELETE FROM t WHERE " + old)).containsExactly("1");
  }

  @Test
  void aFunctionMayFailOnAPartitionThatTheRestOfTheConditionRulesOut() {
    sql.run("INSERT INTO t (age) VALUES (-1)");

    assertThat(sql.query("SELECT age FROM t WHERE age = 40 AND reversed(p) <> ''"))
        .containsExactly("40");
    assertThat(sql.query("DELETE FROM t WHERE age = 40 AND reversed(p) <> ''"))
        .containsExactly("1");
    assertThat(sql.query("SELECT age FROM t WHERE MD5(p) IS NULL")).containsExactly("-1");
  }

  @Test
  void theTextNullIsAnotherPartitionThanNull() {
    sql.run("INSERT INTO t (age, p) VALUES (-1, NULL), (-2, 'null')");

    assertThat(
            sql.query(
                "SELECT age FROM t WHERE CHAR_LENGTH(p) = 4 UNION ALL SELECT age FROM t WHERE p IS NULL"))
        .containsExactlyInAnyOrder("-1", "-2");
  }

  @Test
  void aPartitionThatTheConditionFailsOnIsNotDeleted() {
    sql.run(
        "INSERT INTO t (age, p) VALUES (-1, 'unknown')",
        "DELETE FROM t WHERE TO_DATE(p) < CURRENT_DATE");

    assertThat(sql.query("SELECT age FROM t")).containsExactlyInAnyOrder("-1", "0");
  }

  @Test
  void optimizeAndReplaceWhereTakeTheSameConditions() {
    String old = "dt < CURRENT_DATE - INTERVAL '1' DAY";
    NamedTable table = NamedTable.resolve(sql.env(), List.of("t"));
    sql.run("INSERT INTO t SELECT * FROM t", "OPTIMIZE t WHERE " + old);
    assertThat(table.latest().files().toList()).hasSize(6);

    sql.run("OPTIMIZE t WHERE SPLIT_INDEX(p, '-', 2) = '%02d'".formatted(today.getDayOfMonth()));
    assertThat(table.latest().files().toList()).hasSize(5);

    sql.run("INSERT INTO t REPLACE WHERE " + old + " SELECT DISTINCT * FROM t WHERE age = 40");
    assertThat(sql.query("SELECT age FROM t")).containsExactlyInAnyOrder("0", "0", "1", "1", "40");
  }
}
