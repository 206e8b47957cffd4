package dev.flinkdelta.table.internal.dml;

import static dev.flinkdelta.table.testing.SqlSession.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class UpdateDeleteTest extends CatalogTestBase {
  private static final String ROWS =
      "VALUES (1, 'a', 1), (2, 'a', 2), (3, 'a', CAST(NULL AS INT)), (4, 'b', 4)";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void plainFlinkSqlChangesRowsAndKeepsThoseWhereTheConditionIsNull(boolean vectors)
      throws Exception {
    create(
        "'delta.enableChangeDataFeed' = 'true', 'delta.enableDeletionVectors' = '" + vectors + "'");

    sql.env().executeSql("DELETE FROM t WHERE x > 1").await();
    assertThat(lastCommit().info().operationMetrics())
        .containsEntry("numDeletedRows", "2")
        .containsEntry("numCopiedRows", vectors ? "0" : "2")
        .containsEntry("numDeletionVectorsAdded", vectors ? "1" : "0");
    sql.env().executeSql("UPDATE t SET x = x + 10, p = 'c' WHERE id = 1").await();

    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, c, 11", "3, a, null");
    assertThat(
            sql.query("SELECT id, p, x, _change_type, _commit_version FROM table_changes('t', 2)"))
        .containsExactlyInAnyOrder(
            "2, a, 2, delete, 2",
            "4, b, 4, delete, 2",
            "1, a, 1, update_preimage, 3",
            "1, c, 11, update_postimage, 3");
    assertThat(latest("t").protocol()).isEqualTo(latest("t").log().snapshotAt(0).protocol());
    assertThat(operations("t")).startsWith("UPDATE", "DELETE");
  }

  @Test
  void aDeleteOfWholePartitionsTouchesOnlyTheLog() throws IOException {
    create("'delta.enableDeletionVectors' = 'true'");
    try (Stream<Path> files = Files.walk(warehouse.resolve("t"))) {
      for (Path file : files.filter(f -> f.toString().endsWith(".parquet")).toList()) {
        Files.delete(file);
      }
    }

    assertThat(sql.query("DELETE FROM t AS a WHERE a.p = 'a'")).containsExactly("3");
    assertThat(lastCommit().info().operationParameters())
        .containsEntry("predicate", "[\"a.p = 'a'\"]");
    assertThat(sql.query("DELETE FROM t WHERE p = 'none'")).containsExactly("0");
    assertThat(sql.env().executeSql("DELETE FROM t").getJobClient()).isEmpty();

    assertThat(lastCommit().version()).isEqualTo(3);
    assertThat(lastCommit().all(AddFile.class)).isEmpty();
    assertThat(sql.query("SELECT * FROM t")).isEmpty();
  }

  @Test
  void conditionsAndValuesMayHoldSubqueries() throws Exception {
    create("'delta.enableDeletionVectors' = 'true'");
    sql.run("CREATE TABLE picked AS SELECT * FROM (VALUES (1), (4)) AS v (id)");

    assertThat(sql.query("UPDATE t SET x = (SELECT MAX(id) FROM picked) WHERE x IS NULL"))
        .containsExactly("1");
    assertThat(
            sql.query(
                "DELETE FROM t WHERE EXISTS (SELECT 1 FROM picked p WHERE p.id = t.id AND p.id < 2)"))
        .containsExactly("1");
    sql.env().executeSql("DELETE FROM t WHERE id IN (SELECT x - 2 FROM t WHERE p = 'b')").await();
    assertThat(sql.query("UPDATE t SET x = 0 WHERE id = 99")).containsExactly("0");

    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("3, a, 4", "4, b, 4");
    assertThat(lastCommit().version()).isEqualTo(4);

    sql.env()
        .executeSql("DELETE FROM t WHERE NOT EXISTS (SELECT 1 FROM picked p WHERE p.id = t.id)")
        .await();
    assertThat(sql.query("SELECT * FROM t")).containsExactly("4, b, 4");
  }

  @Test
  void whatADeclarationLeavesOutSurvivesAnUpdate() throws Exception {
    sql.run(
        "CREATE TABLE t (id INT, ts TIMESTAMP(6), s ROW<a INT, b STRING>, tags MAP<STRING, ARRAY<INT>>, x INT) WITH ('delta.columnMapping.mode' = 'name')",
        "INSERT INTO t VALUES (1, TIMESTAMP '2024-01-01 00:00:00.123456', ROW(1, 'b'), MAP['k', ARRAY[1, 2]], 1)",
        "CREATE TEMPORARY TABLE few (x INT, ts TIMESTAMP(3))" + with(warehouse.resolve("t")));

    sql.env().executeSql("UPDATE few SET x = 2").await();
    sql.run("UPDATE t SET t.s.a = s.a + x");

    assertThat(sql.query("SELECT id, ts, s, tags['k'], x FROM t"))
        .containsExactly("1, 2024-01-01T00:00:00.123456, (3, b), [1, 2], 2");
    assertThat(sql.query("DELETE FROM t WHERE s.a = 3")).containsExactly("1");
  }

  @Test
  void computedColumnsNeverMakeTheWrongRowGo() throws Exception {
    create("'delta.enableDeletionVectors' = 'true'");
    String path = with(warehouse.resolve("t"));
    sql.run(
        "CREATE TEMPORARY TABLE c (id INT, twice AS id * 2, x INT)" + path,
        "CREATE TEMPORARY TABLE located (id INT, twice AS id * 2, x INT, file_path STRING METADATA VIRTUAL, row_position BIGINT METADATA VIRTUAL)"
            + path);

    assertThatThrownBy(() -> sql.env().executeSql("DELETE FROM c WHERE twice = 4"))
        .hasStackTraceContaining("row_position BIGINT METADATA VIRTUAL");
    sql.run("DELETE FROM c WHERE twice = 4");
    sql.env().executeSql("UPDATE located SET x = twice WHERE twice = 6").await();

    assertThat(sql.query("SELECT id, x FROM t")).containsExactlyInAnyOrder("1, 1", "3, 6", "4, 4");
  }

  @Test
  void badStatementsAreRefusedAndLeaveTheTableAlone() {
    sql.run(
        "CREATE TABLE t (id INT, n TINYINT NOT NULL, d DECIMAL(4, 2), PRIMARY KEY (id) NOT ENFORCED)",
        "INSERT INTO t VALUES (1, CAST(100 AS TINYINT), 10.5)",
        "CREATE TEMPORARY TABLE keyless (id INT)" + with(warehouse.resolve("t")),
        "CREATE TABLE log (id INT) WITH ('delta.appendOnly' = 'true')",
        "CREATE TEMPORARY TABLE earlier (id INT)"
            + with(warehouse.resolve("t"), "versionAsOf", "0"));

    assertRefused("UPDATE t SET n = n + 100", "200 does not fit `n`", "Nothing was committed");
    assertRefused("UPDATE t SET d = d * 10", "105.00 does not fit `d`");
    assertRefused("UPDATE t SET n = NULL", "`n` is NULL");
    assertRefused("UPDATE t SET id = 2", "primary key");
    assertRefused("UPDATE keyless SET id = 2", "primary key");
    assertThatThrownBy(() -> sql.env().executeSql("UPDATE keyless SET id = 2"))
        .hasStackTraceContaining("primary key");
    assertRefused("UPDATE t SET m = 2", "no column `m`", "[id, n, d]");
    assertRefused("UPDATE t SET n = 1, N = 2", "set twice");
    assertRefused("UPDATE t SET", "Expected a name");
    assertRefused("DELETE FROM t WHERE", "Expected an expression");
    assertRefused("DELETE FROM t id = 1", "Expected WHERE");
    assertRefused("DELETE FROM log WHERE id = 1", "delta.appendOnly");
    assertRefused("DELETE FROM log", "delta.appendOnly");
    assertRefused("DELETE FROM earlier", "older version");
    assertThatThrownBy(() -> sql.env().executeSql("DELETE FROM earlier"))
        .hasStackTraceContaining("older version");
    assertThat(latest("t").version()).isEqualTo(1);
  }

  @Test
  void aNumberTooLargeForTheWidestDecimalIsRefusedAndNotMadeNull() {
    sql.run(
        "CREATE TABLE t AS SELECT CAST(1.5 AS DECIMAL(38, 18)) d, ARRAY[CAST(0 AS DECIMAL(20, 1))] a",
        "UPDATE t SET d = 1.500000000000000001, a = ARRAY[-2.25E0]");

    assertRefused("UPDATE t SET d = 1E20", "does not fit `d`");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("1.500000000000000001, [-2.3]");
  }

  @Test
  void deltaTableUpdatesAndDeletesFromAStreamingSession() {
    create("'delta.enableDeletionVectors' = 'true'");
    SqlSession streaming = SqlSession.streaming();
    DeltaTable table = DeltaTable.forPath(streaming.env(), warehouse.resolve("t").toString());

    table.update("id < 3 -- the first two", Map.of("x", "x * 100"));
    table.delete("x = 200");

    assertThat(sql.query("SELECT x FROM t")).containsExactlyInAnyOrder("100", "null", "4");
    table.delete();
    assertThat(sql.query("SELECT x FROM t")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void manyRowsOfOneFileAreEachJoinedToTheirOwnOldRow(boolean vectors) {
    sql.run(
        "CREATE TABLE t (id BIGINT, twin BIGINT, text STRING) WITH ('delta.enableDeletionVectors' = '"
            + vectors
            + "')",
        "CREATE TEMPORARY TABLE n (id BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '9000', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '9000', 'scan.parallelism' = '1')",
        "INSERT INTO t /*+ OPTIONS('sink.parallelism' = '1') */ SELECT id, id, '' FROM n");

    // More than the writer holds at once.
    sql.run("UPDATE t SET twin = -id, text = REPEAT('x', 2000) WHERE MOD(id, 3) > 0");

    assertThat(
            sql.query(
                "SELECT twin / id, CHAR_LENGTH(text), COUNT(DISTINCT id), COUNT(*) FROM t GROUP BY twin / id, CHAR_LENGTH(text)"))
        .containsExactlyInAnyOrder("-1, 2000, 6000, 6000", "1, 0, 3000, 3000");
  }

  private void create(String properties) {
    sql.run(
        "CREATE TABLE t (id INT, p STRING, x INT) PARTITIONED BY (p) WITH (" + properties + ")",
        "INSERT INTO t /*+ OPTIONS('sink.parallelism' = '1') */ " + ROWS);
  }

  private Commit lastCommit() {
    return latest("t").log().commit(latest("t").version());
  }
}
