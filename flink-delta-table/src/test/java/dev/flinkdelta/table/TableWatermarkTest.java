package dev.flinkdelta.table;

import static dev.flinkdelta.table.testing.SqlSession.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class TableWatermarkTest extends CatalogTestBase {
  private static final String INPUT =
      "CREATE TABLE input (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' MINUTE)";
  private static final String DONE =
      " PARTITIONED BY (dt) WITH ('sink.partition-commit.policy.kind' = 'success-file'";

  @Test
  void theWatermarkAdvancesWithoutRowsAndClosesWindowsDownstream() {
    sql.run(
        INPUT,
        "CREATE TABLE t (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS SOURCE_WATERMARK()) WITH ('sink.watermark.idle-interval' = '100 ms')",
        events("1, 00:40", "2, 00:10", "3, 01:20"));
    SqlSession stream = SqlSession.streaming().withCatalog(warehouse);
    // The scan cannot skip by this filter, so the rows that it drops still move the watermark.
    stream.start("INSERT INTO t SELECT * FROM input WHERE ABS(id) = id");
    CloseableIterator<Row> windows =
        stream
            .start(
                "SELECT SUM(id) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end")
            .collect();
    sql.run(events("4, 00:59", "-1, 05:00"));
    assertThat(take(windows, 2)).containsExactly("7", "3");

    sql.run(events("-1, 09:00"));
    Instant expected = Instant.parse("2024-01-01T00:08:00Z");
    waitUntil(() -> expected.equals(Watermarks.of(latest("t")).completeUntil()));

    assertThat(sql.rows("DESCRIBE DETAIL t").get(0).getField("watermark")).isEqualTo(expected);
    assertThat(sql.query("SELECT operation, `watermark` FROM `t$history`"))
        .contains("ADVANCE WATERMARK, " + expected, "CREATE TABLE, null");
  }

  @Test
  void theEndOfAnInputIsNoWatermarkAndNeitherIsAMiniBatchsClock() {
    sql.run(
        INPUT, "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, n BIGINT)", events("1, 00:40"));
    SqlSession stream = SqlSession.streaming().withCatalog(warehouse);
    stream.run("INSERT INTO t VALUES (0, 0)");
    stream
        .set("table.exec.mini-batch.enabled", "true")
        .set("table.exec.mini-batch.allow-latency", "10 ms")
        .set("table.exec.mini-batch.size", "100")
        .start("INSERT INTO t SELECT id, COUNT(*) FROM input GROUP BY id");
    waitUntil(() -> latest("t").version() >= 2);

    assertThat(latest("t").transactions()).hasSize(2).noneMatch(Watermarks::isEntry);
    assertThatThrownBy(
            () ->
                stream.run(
                    "CREATE TABLE p (dt DATE PRIMARY KEY NOT ENFORCED, n BIGINT)"
                        + DONE
                        + ", 'sink.partition-commit.trigger' = 'partition-time')",
                    "INSERT INTO p SELECT CAST(ts AS DATE), COUNT(*) FROM input GROUP BY CAST(ts AS DATE)"))
        .hasStackTraceContaining("table.exec.mini-batch.enabled");
  }

  @Test
  void emptyingATableTakesItsWatermarkBack() {
    sql.run("CREATE TABLE t (id INT)");
    for (String statement :
        List.of(
            "TRUNCATE TABLE t",
            "RESTORE TABLE t TO VERSION AS OF 0",
            "CREATE OR REPLACE TABLE t AS SELECT 1 id")) {
      Transaction.on(latest("t")).add(new WriterWatermark("job", 5, 1, 2).actions()).commit();

      sql.run(statement);

      assertThat(Watermarks.of(latest("t")).completeUntil()).as(statement).isNull();
    }
  }

  @Test
  void aBatchWriteMarksThePartitionsThatItFills() {
    sql.run(
        "CREATE TABLE t (id INT, dt STRING)" + DONE + ", 'delta.columnMapping.mode' = 'name')",
        "INSERT INTO t VALUES (1, 'a/b'), (2, CAST(NULL AS STRING))",
        "INSERT OVERWRITE t PARTITION (dt = 'empty') SELECT id FROM t WHERE id > 5",
        "ALTER TABLE t RESET ('sink.partition-commit.policy.kind')",
        "INSERT INTO t VALUES (3, 'plain')",
        "VACUUM t RETAIN 0 HOURS FORCE");

    assertThat(Stream.of("a%2Fb", "__HIVE_DEFAULT_PARTITION__", "empty"))
        .allSatisfy(dt -> assertThat(warehouse.resolve("t/dt=" + dt + "/_SUCCESS")).isEmptyFile());
    assertThat(sql.query("SELECT partitionValues['dt'], done FROM `t$partitions`"))
        .containsExactlyInAnyOrder("a/b, true", "null, true", "plain, false");
  }

  @Test
  void optionsThatCouldNeverFinishAPartitionAreRefused() {
    String create = "CREATE TABLE t (id INT, dt STRING)" + DONE + ", 'sink.partition-commit.";
    assertRefused(create + "success-file.name' = 'DONE')", "VACUUM");
    assertRefused(create + "success-file.name' = '_/../x')", "plain name");
    assertRefused(create + "policy.class' = 'Tell')", "custom");
    assertRefused(create + "watermark-time-zone' = 'Mars')", "Mars");
    assertRefused(
        create
            + "trigger' = 'partition-time', 'partition.time-extractor.timestamp-pattern' = '$day')",
        "$day",
        "dt");
    assertRefused(
        "CREATE TABLE t (id INT) WITH ('sink.partition-commit.trigger' = 'partition-time')",
        "no partitions");
    sql.run(create + "delay' = '0 s')");
    assertRefused("ALTER TABLE t SET ('sink.partition-commit.policy.kind' = 'email')", "email");
    assertRefused(
        "INSERT INTO t /*+ OPTIONS('sink.partition-commit.policy.kind' = 'custom', 'sink.partition-commit.policy.class' = 'java.lang.Object') */ VALUES (1, 'a')",
        "PartitionListener",
        "java.lang.Object");
    assertThat(latest("t").version()).isZero();
  }

  /** Takes each event as an id and a time in minutes and seconds. */
  private static String events(String... events) {
    return Stream.of(events)
        .map(event -> "(" + event.replace(", ", ", TIMESTAMP '2024-01-01 00:") + "')")
        .collect(Collectors.joining(", ", "INSERT INTO input VALUES ", ""));
  }
}
