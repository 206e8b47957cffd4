package dev.flinkdelta.table.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import org.junit.jupiter.api.Test;

/**
 * CREATE and REPLACE TABLE AS through {@code executeSql}, with Flink's default settings. Tables are
 * set up in other sessions, as a session keeps the settings of its earlier jobs.
 */
class FlinksOwnClientTest extends CatalogTestBase {
  private static final String UPDATING =
      " AS SELECT id, COUNT(*) AS n FROM (VALUES (1), (1)) AS v(id) GROUP BY id";

  @Test
  void replaceMayReadItsTableAndKeepsTheHistory() throws Exception {
    execute("CREATE OR REPLACE TABLE t AS SELECT 1 AS id");
    execute("CREATE OR REPLACE TABLE t AS SELECT id + 1 AS id FROM t");

    assertThat(sql.query("SELECT a.id, b.id FROM t a, `t@v1` b")).containsExactly("2, 1");
    execute("DROP TABLE t");
    assertThat(warehouse).isEmptyDirectory();
  }

  @Test
  void aReplaceThatFailsForAnyReasonLeavesTheTable() {
    newSession().run("CREATE TABLE t AS SELECT 'x' AS s");

    assertFails("REPLACE TABLE t AS SELECT CAST(s AS INT) AS id FROM t", "For input string");
    assertFails("REPLACE TABLE t WITH ('mergeSchma' = 'true') AS SELECT 1 AS id", "mergeSchema");
    assertFails("REPLACE TABLE t AS SELECT TIME '10:00:00' AS id", "TIME");
    assertFails("REPLACE TABLE t WITH ('connector' = 'print') AS SELECT * FROM t", "Drop it first");
    assertFails("REPLACE TABLE t" + SqlSession.with(outside) + " AS SELECT * FROM t", "not at");
    sql = SqlSession.streaming().withCatalog(warehouse);
    assertFails("CREATE OR REPLACE TABLE t AS SELECT s || 'y' AS s FROM t", "batch mode");
    assertThat(latest("t").version()).isZero();
    assertThat(newSession().query("SELECT * FROM t")).containsExactly("x");
  }

  @Test
  void replaceAtAPathReplacesTheRowsThatAreThere() throws Exception {
    String path = SqlSession.name(outside);
    newSession().run("CREATE TABLE " + path + " AS SELECT 1 AS id");

    execute("REPLACE TABLE " + path + " AS SELECT id + 1 AS id FROM " + path);
    execute(
        "CREATE OR REPLACE TABLE t"
            + SqlSession.with(outside)
            + " AS SELECT id + 1 AS id FROM "
            + path);
    assertThat(sql.query("SELECT * FROM t")).containsExactly("3");
    execute("REPLACE TABLE t AS SELECT id + 1 AS id FROM t");
    assertThat(sql.query("SELECT * FROM t, " + path)).containsExactly("4, 3");
  }

  @Test
  void aRefusedStreamingCreateLeavesNoTable() {
    sql = SqlSession.streaming().withCatalog(warehouse);

    assertFails("CREATE TABLE t" + UPDATING, "update changes");
    assertFails(
        "CREATE OR REPLACE TABLE t" + SqlSession.with(outside) + UPDATING, "update changes");
    assertFails(
        "CREATE TABLE t WITH ('sink.ordering-column' = 'id') AS SELECT 1 AS id", "no primary key");

    assertThatThrownBy(() -> sql.run("CREATE TABLE t" + UPDATING))
        .hasStackTraceContaining("update changes");
    assertThat(warehouse).isEmptyDirectory();
    assertThat(outside).isEmptyDirectory();
  }

  private void execute(String statement) throws Exception {
    sql.env().executeSql(statement).await();
  }

  private void assertFails(String statement, String cause) {
    assertThatThrownBy(() -> execute(statement), "%s", statement).hasStackTraceContaining(cause);
  }
}
