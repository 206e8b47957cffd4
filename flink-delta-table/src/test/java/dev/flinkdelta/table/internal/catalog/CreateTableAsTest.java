package dev.flinkdelta.table.internal.catalog;

import static dev.flinkdelta.table.testing.SqlSession.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.junit.jupiter.api.Test;

class CreateTableAsTest extends CatalogTestBase {
  private static final String FAILING_QUERY =
      " AS SELECT CAST(s AS INT) AS id FROM (VALUES ('1'), ('x')) AS v(s)";

  @Test
  void theTableAndItsRowsArriveInOneCommit() {
    sql.run(
        "CREATE TABLE t USING DELTA PARTITIONED BY (p) TBLPROPERTIES (owner = 'ada')"
            + " AS SELECT 1 AS id, 'a' AS p",
        "CREATE TABLE IF NOT EXISTS t AS SELECT 2 AS id, 'b' AS p");

    assertThat(operations("t")).containsExactly("CREATE TABLE AS SELECT");
    assertThat(latest("t").metadata().partitionColumns()).containsExactly("p");
    assertThat(latest("t").metadata().configuration()).containsEntry("owner", "ada");
    assertRefused("CREATE TABLE t AS SELECT 3 AS id, 'c' AS p", "exists");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("1, a");
  }

  @Test
  void aFailedQueryLeavesNoTableAndTheNameFree() {
    String location = " LOCATION " + literal(outside);
    assertThatThrownBy(() -> sql.run("CREATE TABLE own" + FAILING_QUERY))
        .hasStackTraceContaining("For input string: 'x'");
    assertThatThrownBy(() -> sql.run("CREATE TABLE linked" + location + FAILING_QUERY))
        .hasStackTraceContaining("For input string: 'x'");
    assertThat(sql.query("SHOW TABLES")).isEmpty();

    sql.run("CREATE TABLE own (id INT)", "CREATE TABLE linked" + location + " AS SELECT 7 AS id");
    assertThat(newSession().query("SELECT * FROM linked")).containsExactly("7");
    assertThat(latest(outside).version()).isZero();
  }

  @Test
  void replaceMayReadTheTableItReplacesAndKeepsItsHistory() {
    sql.run(
        "CREATE OR REPLACE TABLE t AS SELECT 1 AS id",
        "REPLACE TABLE t AS SELECT CAST(id + 1 AS STRING) AS name FROM t");
    assertThatThrownBy(() -> sql.run("REPLACE TABLE t" + FAILING_QUERY))
        .hasStackTraceContaining("For input string: 'x'");

    assertThat(operations("t"))
        .containsExactly("REPLACE TABLE AS SELECT", "CREATE OR REPLACE TABLE AS SELECT");
    assertThat(sql.query("SELECT name, id FROM t, `t@v0`")).containsExactly("2, 1");
  }

  @Test
  void replaceWithoutAQueryGivesNewColumnsAndNoRows() {
    sql.run(
        "CREATE OR REPLACE TABLE t (id INT) WITH ('delta.columnMapping.mode' = 'name')",
        "INSERT INTO t VALUES (1)",
        "CREATE OR REPLACE TABLE t (name STRING, p INT) PARTITIONED BY (p)");

    assertThat(operations("t")).containsExactly("CREATE OR REPLACE TABLE", "WRITE", "CREATE TABLE");
    assertThat(latest("t").schema().names()).containsExactly("name", "p");
    assertThat(latest("t").files().toList()).isEmpty();
    assertThat(sql.query("SHOW TABLES")).containsExactly("t");
    assertRefused("REPLACE TABLE absent (id INT)", "CREATE OR REPLACE");
  }

  @Test
  void aStreamGetsItsTableAtOnceAndNeverDropsOneToReplaceIt() {
    sql = SqlSession.streaming().withCatalog(warehouse).run("CREATE TABLE t AS SELECT 1 AS id");

    assertRefused("REPLACE TABLE t AS SELECT 2 AS id", "batch mode");
    sql.run("TRUNCATE TABLE t");
    assertThat(operations("t")).hasSize(3).endsWith("CREATE TABLE");
  }

  @Test
  void withFlinksOwnDefaultTheTableIsCreatedFirst() throws Exception {
    sql.env().executeSql("CREATE TABLE t AS SELECT 1 AS id").await();

    assertThat(operations("t")).containsExactly("WRITE", "CREATE TABLE");
  }

  @Test
  void outsideADeltaCatalogAQueryNeverAddsToATableThatIsThere() {
    String definition = " t" + SqlSession.with(outside) + " AS SELECT 1 AS id";
    sql =
        SqlSession.batch()
            .run("CREATE TABLE" + definition, "CREATE TABLE IF NOT EXISTS" + definition);

    assertRefused("CREATE OR REPLACE TABLE" + definition, "already holds a Delta table");
    sql = SqlSession.batch();
    assertRefused("CREATE TABLE" + definition, "CREATE OR REPLACE TABLE delta.`" + outside);
    assertThat(latest(outside).files().toList()).hasSize(1);
  }

  @Test
  void replaceCannotEmptyAnAppendOnlyTableButMayMakeOne() {
    ModelTable.create(warehouse.resolve("t")).append(ModelTable.ids(0, 1));
    sql.run(
        "REPLACE TABLE t (id INT) WITH ('delta.appendOnly' = 'true')", "INSERT INTO t VALUES (1)");

    assertRefused("REPLACE TABLE t (id INT)", "append-only");
    assertThat(latest("t").files().toList()).hasSize(1);
  }

  @Test
  void replaceEndsTheClusteringByColumnsThatAreGone() {
    String clustering = DomainMetadata.CLUSTERING;
    ModelTable.create(warehouse.resolve("t"), "delta.feature.clustering", "supported")
        .commit(
            "CLUSTER BY",
            List.of(new DomainMetadata(clustering, "{\"clusteringColumns\":[[\"v\"]]}", false)));
    assertThat(latest("t").domain(clustering)).isPresent();
    sql.run("REPLACE TABLE t (name STRING)");

    assertThat(latest("t").domain(clustering)).isEmpty();
  }
}
