package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.DeltaSink;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What the sink writes, judged by Spark, on tables of both. */
@ExtendWith(TestCluster.class)
class SinkSparkTest {
  private final Flink flink = Flink.batch();

  private static List<String> json(String... rows) {
    return Stream.of(rows).map(row -> row.replace('\'', '"')).toList();
  }

  @Test
  void sparksRulesHoldForOurRows(@TempDir Path table, @TempDir Path dead) {
    String t = Spark.name(table);
    Spark.sql(
        "CREATE TABLE "
            + t
            + " (id INT, ts TIMESTAMP, state STRING, day DATE GENERATED ALWAYS AS (CAST(ts AS DATE))) USING delta PARTITIONED BY (day)",
        "ALTER TABLE "
            + t
            + " SET TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')",
        "ALTER TABLE " + t + " ALTER COLUMN state SET DEFAULT 'new'",
        "ALTER TABLE " + t + " ADD CONSTRAINT positive CHECK (id > 0)");
    flink.sql(
        "INSERT INTO %s /*+ OPTIONS('sink.dead-letter-path' = '%s') */ (id, ts) VALUES (1, %3$s), (-1, %3$s)"
            .formatted(t, dead, "TO_TIMESTAMP_LTZ(1710032400000, 3)"));

    assertThat(
            Spark.sql(
                "INSERT INTO " + t + " (id, ts) VALUES (2, TIMESTAMP '2024-03-10 01:00:00')",
                "SELECT id, state, day FROM " + t))
        .containsExactlyInAnyOrderElementsOf(
            json(
                "{'id':1,'state':'new','day':'2024-03-10'}",
                "{'id':2,'state':'new','day':'2024-03-10'}"));
    assertThat(Spark.read(dead)).singleElement().asString().contains("constraint `positive`");
  }

  @Test
  void weAppendToAClusteredTableWithRowIdsAndInCommitTimestamps(@TempDir Path table) {
    String t = Spark.name(table);
    Spark.sql(
        "CREATE TABLE "
            + t
            + " (id INT, code VARCHAR(2)) USING delta CLUSTER BY (id) TBLPROPERTIES ("
            + "'delta.enableRowTracking' = 'true', 'delta.enableInCommitTimestamps' = 'true',"
            + " 'delta.checkpointPolicy' = 'v2', 'delta.checkpointInterval' = '2', 'delta.columnMapping.mode' = 'id')",
        "INSERT INTO " + t + " VALUES (1, 'a')");
    flink.sql("INSERT INTO " + t + " VALUES (2, 'b'), (3, 'c')");
    assertThatThrownBy(() -> flink.sql("INSERT INTO " + t + " VALUES (4, 'long')"))
        .hasStackTraceContaining("`code` is longer");

    assertThat(
            Spark.sql(
                "INSERT INTO " + t + " VALUES (4, 'd')",
                "SELECT sum(id) AS s, count(DISTINCT _metadata.row_id) AS ids, max(code) AS c FROM "
                    + t))
        .isEqualTo(json("{'s':10,'ids':4,'c':'d'}"));
  }

  @Test
  void sparkReadsEachOverwriteAndItsChangeFeed(@TempDir Path table) {
    String t = Spark.name(table);
    String with =
        " WITH ('connector' = 'delta', 'table-path' = '"
            + table
            + "', 'delta.enableChangeDataFeed' = 'true')";
    flink.sql(
        "CREATE TEMPORARY TABLE t (id INT, p STRING) PARTITIONED BY (p)" + with,
        "CREATE TEMPORARY TABLE wider (id INT, p STRING, x INT)" + with,
        "CREATE TEMPORARY TABLE other (name STRING)" + with,
        "INSERT INTO t VALUES (1, 'a b/c:d%+'), (2, 'a b/c:d%+'), (3, 'b')",
        "INSERT OVERWRITE t /*+ OPTIONS('replaceWhere' = 'id IN (2, 4)') */ VALUES (4, 'c')",
        "INSERT OVERWRITE wider /*+ OPTIONS('mergeSchema' = 'true', 'partitionOverwriteMode' = 'dynamic') */ VALUES (5, 'b', 7)");

    assertThat(Spark.read(table))
        .containsExactlyInAnyOrderElementsOf(
            json(
                "{'id':1,'p':'a b/c:d%+','x':null}",
                "{'id':4,'p':'c','x':null}", "{'id':5,'p':'b','x':7}"));
    assertThat(Spark.sql("SELECT id, _change_type AS c FROM table_changes('" + t + "', 2, 3)"))
        .containsExactlyInAnyOrderElementsOf(
            json(
                "{'id':2,'c':'delete'}",
                "{'id':4,'c':'insert'}",
                "{'id':3,'c':'delete'}",
                "{'id':5,'c':'insert'}"));

    flink.sql("INSERT OVERWRITE other /*+ OPTIONS('overwriteSchema' = 'true') */ VALUES ('x')");
    assertThat(Spark.sql("INSERT INTO " + t + " VALUES ('y')", "SELECT * FROM " + t))
        .containsExactlyInAnyOrderElementsOf(json("{'name':'x'}", "{'name':'y'}"));
    assertThat(Spark.sql("DESCRIBE HISTORY " + t).get(1))
        .contains("\"operation\":\"WRITE\"", "\"mode\":\"Overwrite\"", "\"numOutputRows\":\"1\"");
  }

  @Test
  void sparkReadsAndWritesATableThatJsonGrewAndWidened(@TempDir Path table) throws Exception {
    StreamExecutionEnvironment env =
        StreamExecutionEnvironment.getExecutionEnvironment().setParallelism(1);
    env.fromData(
            json(
                "{'n':1,'u':{'a':'x'},'l':[1]}",
                "{'n':2.5,'u':{'b':true},'l':[0.5],'new one':'y'}"))
        .sinkTo(
            DeltaSink.forJson(table.toString()).option("delta.columnMapping.mode", "name").build());
    env.execute();

    String zeros = "0".repeat(17);
    List<String> expected =
        json(
            "{'n':'1.0#','u':{'a':'x','b':null},'l':['1.0#'],'new one':null}".replace("#", zeros),
            "{'n':'2.5#','u':{'a':null,'b':true},'l':['0.5#'],'new one':'y'}".replace("#", zeros));
    assertThat(Spark.read(table)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(flink.read(table)).containsExactlyInAnyOrderElementsOf(expected);
    Spark.sql("INSERT INTO " + Spark.name(table) + " (n) VALUES (3)");
    assertThat(flink.read(table)).hasSize(3);
  }
}
