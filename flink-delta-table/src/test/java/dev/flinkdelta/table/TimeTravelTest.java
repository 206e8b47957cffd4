package dev.flinkdelta.table;

import static dev.flinkdelta.table.testing.SqlSession.name;
import static dev.flinkdelta.table.testing.SqlSession.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The table has one row at version 1, and a new column at 2. Version n is of January n + 1. */
class TimeTravelTest extends CatalogTestBase {
  private Path table;

  @BeforeEach
  void writeVersions() throws IOException {
    table = warehouse.resolve("t");
    sql.run(
        "CREATE TABLE t (id INT) WITH ('delta.enableChangeDataFeed' = 'true')",
        "INSERT INTO t VALUES (1)",
        "ALTER TABLE t ADD note STRING",
        "INSERT INTO t VALUES (2, 'new')");
    for (int version = 0; version <= 3; version++) {
      Files.setLastModifiedTime(
          table.resolve("_delta_log/%020d.json".formatted(version)),
          FileTime.from(Instant.parse("2024-01-0" + (version + 1) + "T00:00:00Z")));
    }
  }

  @Test
  void everySpellingGivesTheRowsAndTheSchemaOfThatVersion() {
    sql.set("table.local-time-zone", "Asia/Shanghai");
    List<String> tables =
        List.of(
            "`t@v1`",
            "t@v1",
            "t version as of 1",
            "lake.default.t FOR VERSION AS OF '1' x WHERE x.id = 1",
            "t VERSION AS OF 1 WHERE t.id = 1",
            name(table) + " VERSION AS OF 1",
            "delta.`" + table + "@v1`",
            "t TIMESTAMP AS OF '2024-01-02 08:00:00'",
            "t TIMESTAMP AS OF '2024-01-03'",
            "default.t TIMESTAMP AS OF DATE '2024-01-10' - INTERVAL 1 week + INTERVAL '2' HOUR",
            "t /*+ OPTIONS('scan.parallelism' = '1') */ FOR SYSTEM_TIME AS OF '2024-01-03' AS x",
            "t /* why not */ TIMESTAMP AS OF '2024-01-02T00:00:00.5Z'",
            "t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-03 07:59:59'");

    assertThat(sql.query("SELECT * FROM " + String.join(" UNION ALL SELECT * FROM ", tables)))
        .hasSameSizeAs(tables)
        .containsOnly("1");
  }

  @Test
  void oneQueryMayReadSeveralTimesOfATable() {
    String query =
        "SELECT 'old', id FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-03 12:00:00' UNION ALL"
            + " SELECT 'new', id FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-04 00:00:00'";

    assertThat(sql.query(query)).containsExactlyInAnyOrder("old, 1", "new, 1", "new, 2");
  }

  @Test
  void flinksOwnSqlTravelsInTheCatalog() {
    String query = "SELECT * FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-02 12:00:00'";

    assertThat(Session.drain(sql.env().executeSql(query).collect()))
        .map(SqlSession::text)
        .containsExactly("1");
  }

  @Test
  void aPointOutOfRangeNamesTheRange() {
    assertRefused("SELECT * FROM `t@v9`", "versions 0 to 3");
    assertRefused("SELECT * FROM t VERSION AS OF 9", "versions 0 to 3");
    assertRefused("SELECT * FROM t TIMESTAMP AS OF '2023-01-01'", "2024-01-01", "2024-01-04");
    assertRefused("SELECT * FROM t TIMESTAMP AS OF 'yesterday'", "not a time");
    assertRefused("SELECT * FROM t VERSION AS OF 3 - 1", "no arithmetic");
    assertRefused("INSERT INTO `t@v1` VALUES (3)", "can only be read");
    assertRefused("SELECT * FROM " + name(outside), "no Delta table at " + outside);
    assertRefused("DROP TABLE `t@v1`", "can only be read");
  }

  @Test
  void flinkIgnoresSystemTimeOnATemporaryTableButDeltaSqlTravels() {
    SqlSession plain = SqlSession.batch().run("CREATE TEMPORARY TABLE x (id INT)" + with(table));
    String query = "SELECT * FROM x FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-02 00:00:00'";

    assertThat(Session.drain(plain.env().executeSql(query).collect())).hasSize(2);
    assertThat(plain.query(query + " UNION ALL SELECT * FROM x VERSION AS OF 1"))
        .containsExactly("1", "1");
  }

  @Test
  void aPathNeedsNoCatalogAndTextStaysText() {
    String text = "FROM t VERSION AS OF 1, delta.`/x`";

    assertThat(
            SqlSession.batch()
                .query("SELECT note, '" + text + "' FROM " + name(table) + " WHERE id = 2"))
        .containsExactly("new, " + text);
  }

  @Test
  void changesHaveTheirThreeColumns() {
    assertThat(sql.query("SELECT * FROM `t$changes` /*+ OPTIONS('startingVersion' = '3') */"))
        .containsExactly("2, new, insert, 3, 2024-01-04T00:00:00Z");
    assertThat(sql.query("SELECT id, _commit_version FROM table_changes('t', 0, 2)"))
        .containsExactly("1, 1");
  }

  @Test
  void restoreGoesByTimeThroughTheProcedureAndTheStatement() {
    sql.run("CALL sys.restore(table => 't', timestamp => '2024-01-02 12:00:00')");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("1");

    sql.run("restore t timestamp as of '2024-01-04'");
    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, null", "2, new");
  }

  @Test
  void columnsRenamedSinceKeepTheirValuesUnderTodaysNames() {
    sql.run(
        "CREATE TABLE r (id INT, s ARRAY<ROW<a INT>>, p STRING) PARTITIONED BY (p)",
        "INSERT INTO r SELECT 1, ARRAY[ROW(2)], 'x'",
        "ALTER TABLE r SET ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE r RENAME COLUMN id TO code",
        "ALTER TABLE r RENAME COLUMN s.element.a TO b",
        "ALTER TABLE r RENAME COLUMN p TO q",
        "ALTER TABLE r ADD id INT",
        "CREATE TEMPORARY TABLE earlier (id INT)"
            + with(warehouse.resolve("r"), "versionAsOf", "1"));

    assertThat(
            sql.query(
                "SELECT * FROM r /*+ OPTIONS('versionAsOf' = '1') */ WHERE q = 'x' AND code = 1"))
        .containsExactly("1, [(2)], x, null");
    assertThat(sql.query("SELECT * FROM earlier")).containsExactly("1");
  }

  @Test
  void aNameForOneVersionKeepsItsOtherOptions() {
    sql.run("CREATE TABLE v" + with(table, "timestampAsOf", "2024-01-02", "mode", "streaming"));

    assertThat(sql.query("SHOW CREATE TABLE v").get(0))
        .contains("'mode' = 'streaming'", "'versionAsOf' = '1'")
        .doesNotContain("note", "timestampAsOf");
  }

  @Test
  void aCompiledPlanReadsAVersionAndTheChanges() throws Exception {
    sql.run("CREATE TABLE copied (id INT)");
    String plan =
        sql.env()
            .compilePlanSql(
                "INSERT INTO copied SELECT id FROM `t@v1` UNION ALL SELECT -id FROM `t$changes`")
            .asJsonString();
    newSession().env().executePlan(PlanReference.fromJsonString(plan)).await();

    assertThat(sql.query("SELECT * FROM copied")).containsExactlyInAnyOrder("1", "-1", "-2");
  }
}
