package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Statements on tables in Unity Catalog. Kernel's own Unity client judges the managed ones. */
@Tag("slow")
@ExtendWith(TestCluster.class)
class UnitySqlTest {
  @TempDir Path folder;
  private UnityServer server;
  private Flink flink;

  @BeforeEach
  void enterCatalog() throws IOException {
    server = new UnityServer(folder.resolve("managed"));
    flink = Flink.batch();
    Map<String, String> options = server.options();
    options.put("fs.s3a.secret.key", "it''s\nhush");
    flink.sql(UnityServer.createCatalog("u", options), "USE CATALOG u");
  }

  @AfterEach
  void stopServer() {
    server.close();
  }

  private void assertRows(String table, String... rows) {
    List<String> expected = Stream.of(rows).map(row -> row.replace('\'', '"')).toList();
    assertThat(flink.sql("SELECT * FROM " + table)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(Kernel.read(server, "default", table)).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void aManagedTableLivesThroughEveryKindOfStatement() {
    flink.sql(
        "CREATE TABLE t (id INT, v STRING) WITH ('delta.enableChangeDataFeed' = 'true', 'delta.checkpointInterval' = '3')",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')",
        "UPDATE t SET v = 'B' WHERE id = 2",
        "DELETE FROM t WHERE id = 3");
    server.keepCommitsUnpublished();
    flink.sql(
        "MERGE INTO t USING (SELECT 4 AS id, 'd' AS v) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *",
        "ALTER TABLE t ADD at_time TIMESTAMP(6)");

    JsonNode stored = server.load("default", "t");
    assertThat(stored.path("commits")).hasSize(2);
    assertThat(stored.at("/metadata/columns").findValuesAsText("name")).contains("at_time");
    assertThat(stored.at("/metadata/properties").has("delta.feature.timestampNtz")).isTrue();
    assertRows(
        "t",
        "{'id':1,'v':'a','at_time':null}",
        "{'id':2,'v':'B','at_time':null}",
        "{'id':4,'v':'d','at_time':null}");
    assertThat(flink.sql("SELECT id FROM t VERSION AS OF 1")).hasSize(3);
    assertThat(flink.sql("SELECT id, _change_type FROM table_changes('t', 3, 4)"))
        .containsExactlyInAnyOrder(
            "{\"id\":3,\"_change_type\":\"delete\"}", "{\"id\":4,\"_change_type\":\"insert\"}");
    assertThat(flink.sql("DESCRIBE HISTORY t")).hasSize(6);

    server.intercept((request, answer) -> answer.get());
    flink.sql("RESTORE TABLE t TO VERSION AS OF 1", "CALL sys.checkpoint('t')");
    assertRows("t", "{'id':1,'v':'a'}", "{'id':2,'v':'b'}", "{'id':3,'v':'c'}");
    flink.sql(
        "REPLACE TABLE t (k INT)", "ALTER TABLE t RENAME TO r", "REPLACE TABLE r AS SELECT 7 AS n");
    assertRows("r", "{'n':7}");
  }

  @Test
  void aManagedTableGainsAndDropsOnlyWhatItsCatalogAllows() {
    flink.sql(
        "CREATE TABLE t AS SELECT 1 AS id",
        "ALTER TABLE t SET ('delta.enableRowTracking' = 'true')",
        "MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 1 AS id, 'a' AS v) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *",
        "ALTER TABLE t DROP FEATURE rowTracking");
    assertThat(
            server.load("default", "t").at("/metadata/properties").has("delta.feature.rowTracking"))
        .isFalse();
    for (String needed : List.of("inCommitTimestamp", "deletionVectors", "v2Checkpoint")) {
      assertThatThrownBy(() -> flink.sql("ALTER TABLE t DROP FEATURE " + needed))
          .hasMessageContaining("catalog");
    }
    assertRows("t", "{'id':1,'v':'a'}");
  }

  @Test
  void aManagedTableFillsItsColumnsAlsoFromACompiledPlan() throws Exception {
    flink.sql(
        "CREATE TABLE t (id BIGINT NOT NULL GENERATED ALWAYS AS IDENTITY, n INT, v STRING DEFAULT 'a', m INT GENERATED ALWAYS AS (n + 1))",
        "INSERT INTO t (n) VALUES (1)",
        "ALTER TABLE t ALTER COLUMN v SET DEFAULT 'b'");
    String plan = flink.env().compilePlanSql("INSERT INTO t (n) VALUES (2)").asJsonString();
    flink.env().loadPlan(PlanReference.fromJsonString(plan)).execute().await();

    assertRows("t", "{'id':1,'n':1,'v':'a','m':2}", "{'id':1001,'n':2,'v':'b','m':3}");
    assertThat(server.load("default", "t").at("/metadata/columns").toString())
        .contains("highWaterMark", "CURRENT_DEFAULT");
  }

  @Test
  void tablesAreMadeFromQueriesAndFromOtherTablesAlsoInFlinksOwnClient() throws Exception {
    flink.sql("CREATE TABLE a AS SELECT 1 AS id", "CREATE TABLE b LIKE a");
    flink.env().executeSql("CREATE TABLE c AS SELECT id + 1 AS id FROM a").await();
    flink.env().executeSql("UPDATE c SET id = 3").await();
    String plan = flink.env().compilePlanSql("INSERT INTO b SELECT * FROM c").asJsonString();
    flink.env().loadPlan(PlanReference.fromJsonString(plan)).execute().await();

    assertRows("a", "{'id':1}");
    assertRows("b", "{'id':3}");
    assertThat(plan).doesNotContain("hush");
    for (String shows :
        List.of(
            "EXPLAIN JSON_EXECUTION_PLAN INSERT INTO b SELECT * FROM a",
            "SHOW CREATE TABLE a",
            "DESCRIBE DETAIL a",
            "SHOW CREATE CATALOG u",
            "DESCRIBE CATALOG EXTENDED u")) {
      assertThat(String.join("", flink.sql(shows))).as(shows).isNotEmpty().doesNotContain("hush");
    }
  }

  @Test
  void whatTheCatalogForbidsIsRefusedByName() {
    flink.sql("CREATE TABLE t (id INT)");
    String path =
        Location.parse(server.load("default", "t").at("/metadata/location").asText()).path();

    Map.of(
            "OPTIMIZE t",
            "Cannot run OPTIMIZE",
            "CALL sys.optimize('t')",
            "Cannot run OPTIMIZE",
            "VACUUM t",
            "Cannot run VACUUM",
            "CALL sys.clean_log('t')",
            "Cannot run log clean-up",
            "ALTER TABLE t SET ('delta.enableInCommitTimestamps' = 'false')",
            "its catalog requires",
            "CREATE VIEW v AS SELECT 1",
            "keeps no views",
            "CREATE TABLE s (id INT) WITH ('unitycatalog.token' = 'hush')",
            "TEMPORARY",
            "SELECT * FROM delta.`" + path + "`",
            "Go through that catalog")
        .forEach(
            (statement, why) ->
                assertThatThrownBy(() -> flink.sql(statement), statement)
                    .hasStackTraceContaining(why));
    assertThat(server.load("default", "t").path("latest-table-version").asLong()).isZero();
  }

  @Test
  void aTableThatSparkMadeGetsANameAndItsCopyFollowsOurChanges() {
    Path table = folder.resolve("spark made");
    Spark.sql("CREATE TABLE " + Spark.name(table) + " USING delta AS SELECT 1 AS id");

    flink.sql(
        "CREATE TABLE e LOCATION '" + table + "'",
        "ALTER TABLE e ADD v STRING",
        "INSERT INTO e VALUES (2, 'b')",
        "OPTIMIZE e");

    assertThat(server.load("default", "e").at("/metadata/columns").findValuesAsText("name"))
        .containsExactly("id", "v");
    flink.sql("DROP TABLE e");
    assertThat(Spark.read(table))
        .containsExactlyInAnyOrder("{\"id\":1,\"v\":null}", "{\"id\":2,\"v\":\"b\"}");
  }

  @Test
  void theOfficialConnectorsOptionsCreateWriteAndReadATable() {
    flink.sql(
        "USE CATALOG default_catalog",
        """
        CREATE TEMPORARY TABLE sink (id BIGINT, dt STRING) WITH (
          'connector' = 'delta', 'table_name' = 'o', 'unitycatalog.name' = '%s',
          'unitycatalog.endpoint' = '%s/', 'unitycatalog.token' = '%s',
          'partitions' = 'dt', 'uid' = 'some')
        """
            .formatted(server.catalog(), server.uri(), UnityServer.TOKEN),
        """
        CREATE TABLE same (id BIGINT, dt STRING) WITH (
          'connector' = 'delta', 'unitycatalog.table_name' = '%s.default.o',
          'unitycatalog.endpoint' = '%s', 'unitycatalog.oauth.uri' = '%2$s/oauth',
          'unitycatalog.oauth.client_id' = 'flink', 'unitycatalog.oauth.client_secret' = '%s')
        """
            .formatted(server.catalog(), server.uri(), UnityServer.CLIENT_SECRET));
    assertThatThrownBy(() -> flink.sql("SELECT * FROM sink"))
        .hasStackTraceContaining("Unity Catalog has no table");

    flink.sql(
        "INSERT INTO sink VALUES (1, 'x'), (2, 'y')",
        "MERGE INTO same USING (SELECT 1 AS id) s ON same.id = s.id WHEN MATCHED THEN DELETE");

    assertThat(flink.sql("SELECT * FROM same"))
        .containsExactly("{\"id\":2,\"dt\":\"y\"}")
        .isEqualTo(Kernel.read(server, "default", "o"));
    assertThat(flink.sql("SELECT * FROM same VERSION AS OF 1")).hasSize(2);
    assertThat(server.load("default", "o").at("/metadata/partition-columns/0").asText())
        .isEqualTo("dt");
    assertThat(flink.sql("SHOW CREATE TABLE same").get(0))
        .contains("client_id")
        .doesNotContain("hush");
    assertThat(flink.sql("EXPLAIN INSERT INTO sink SELECT * FROM same").get(0))
        .doesNotContain("hush");
    assertThat(flink.env().compilePlanSql("INSERT INTO sink VALUES (1, 'x')").asJsonString())
        .doesNotContain("hush");
  }
}
