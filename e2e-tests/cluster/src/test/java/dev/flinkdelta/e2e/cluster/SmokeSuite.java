package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.JobJar;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.harness.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What must work on every Flink, however the connector is installed. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SmokeSuite {
  FlinkCluster cluster;
  Path warehouse;
  Session batch;

  abstract FlinkCluster start() throws Exception;

  /** Returns a session that has the connector. */
  Session connect() throws Exception {
    return cluster.session();
  }

  Path jobJar(Path folder) throws IOException {
    return JobJar.alone(folder);
  }

  /** Adds statements to the job's script, each with a part of its answer. */
  void extend(Map<String, String> script) {}

  @BeforeAll
  void startCluster() throws Exception {
    cluster = start();
  }

  @AfterAll
  void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @BeforeEach
  void openSession(@TempDir Path folder) throws Exception {
    warehouse = folder;
    batch = session();
  }

  Session session() throws Exception {
    Session session = connect().inWarehouse(warehouse, Map.of());
    // Flink 2.3 otherwise wants an ON CONFLICT clause, which earlier releases cannot parse.
    return session.set("table.exec.sink.require-on-conflict", false);
  }

  @Test
  void aTableIsWrittenChangedCompactedAndReadAtEachVersion() throws Exception {
    batch.sql(
        """
          CREATE TABLE t (id INT, price DECIMAL(20, 2), tags ARRAY<STRING>,
            seen ROW<n INT, `at` TIMESTAMP_LTZ(6)>, dt DATE) PARTITIONED BY (dt)""",
        """
          INSERT INTO t SELECT id, id * 1.5, ARRAY['a'], ROW(id, TO_TIMESTAMP_LTZ(id, 3)),
            DATE '2024-02-29' FROM (VALUES (1), (2), (3)) AS v(id)""",
        "UPDATE t SET price = 9.99 WHERE id = 2",
        "DELETE FROM t WHERE id = 3",
        "ALTER TABLE t ADD note STRING",
        "INSERT INTO t (id, dt, note) VALUES (4, DATE '2024-02-29', 'new')",
        "CALL sys.optimize('default.t')",
        "CALL sys.vacuum('default.t')");

    assertThat(batch.sql("SELECT id, price, tags[1], t.seen.n, dt, note FROM t WHERE id > 1"))
        .containsExactlyInAnyOrder("2,9.99,a,2,2024-02-29,null", "4,null,null,null,2024-02-29,new");
    assertThat(batch.sql("SELECT SUM(id) FROM `t@v1`")).containsExactly("6");
    assertThat(batch.sql("SELECT operation FROM `t$history`"))
        .contains("UPDATE", "DELETE", "OPTIMIZE");
  }

  @Test
  void aTailedTableFeedsUpsertsAcrossASavepoint() throws Exception {
    batch.sql(
        "CREATE TABLE sales (shop STRING, amount INT)",
        "CREATE TABLE totals (shop STRING PRIMARY KEY NOT ENFORCED, total INT)",
        "INSERT INTO sales VALUES ('a', 1), ('b', 2), ('a', 3)");
    String query = "INSERT INTO totals SELECT shop, SUM(amount) FROM sales GROUP BY shop";
    Session stream = session().streaming("200 ms");
    Job job = stream.submit(query);
    job.await(() -> !batch.sql("SELECT * FROM totals WHERE total = 4").isEmpty());
    stream.set("execution.state-recovery.path", job.stop(warehouse.resolve("savepoints")));

    batch.sql("INSERT INTO sales VALUES ('a', 10), ('c', 5)");
    job = stream.submit(query);
    job.await(() -> batch.sql("SELECT * FROM totals").containsAll(List.of("a,14", "c,5")));
    job.cancel();
    assertThat(batch.sql("SELECT * FROM totals")).containsExactlyInAnyOrder("a,14", "b,2", "c,5");
  }

  /** Each step rests on a guess about Flink that no API backs. */
  @Test
  void aReplaceKeepsItsTableAndAMirrorLosesNoDelete() throws Exception {
    batch.sql(
        "CREATE TABLE t AS SELECT 1 AS id",
        "CREATE OR REPLACE TABLE t AS SELECT id + 1 AS id FROM t");
    assertThat(batch.sql("SELECT a.id, b.id FROM t a, `t@v1` b")).containsExactly("2,1");

    Path events =
        Files.writeString(
            warehouse.resolve("events.json"), "{\"op\":\"d\",\"before\":{\"id\":2,\"n\":0}}");
    batch.sql(
        "CREATE TABLE mirror (id INT PRIMARY KEY NOT ENFORCED, n INT)",
        "INSERT INTO mirror VALUES (1, 0), (2, 0)");
    session()
        .streaming("200 ms")
        .sql(
            "CREATE TEMPORARY TABLE events (id INT, n INT) WITH ('connector' = 'filesystem', 'format' = 'debezium-json', 'path' = '%s')"
                .formatted(events),
            "INSERT INTO mirror SELECT * FROM events");
    assertThat(batch.sql("SELECT id FROM mirror")).containsExactly("1");
  }

  /** A job's end, and what the ordering operator holds, reach the consumer by no public API. */
  @Test
  void aConsumerRecordsTheEndOfAChangelogWithoutCheckpoints() throws Exception {
    batch.sql("CREATE TABLE t (n INT)");
    Consumers consumers = new Consumers(TableRef.of(warehouse.resolve("t").toString()));

    session()
        .set("execution.runtime-mode", "streaming")
        .sql(
            "SELECT n FROM t /*+ OPTIONS('consumer-id' = 'c', 'scan.changelog' = 'true', 'endingVersion' = '0') */");

    Waits.await(() -> consumers.find("c").orElseThrow().next(), ConsumerPosition.atCommit(1));
  }

  /** Each release has another interface for these. */
  @Test
  void aMaterializedTableIsSuspendedRedefinedAndResumed() throws Exception {
    batch.sql("CREATE TABLE t AS SELECT n FROM (VALUES (1), (2)) AS v(n)");
    TableRef copy = TableRef.of(warehouse.resolve("m").toString());
    Session gateway = session().set("table.dml-sync", false);
    gateway.sql(
        "SET 'execution.checkpointing.interval' = '200 ms'",
        "SET 'execution.checkpointing.savepoint-dir' = '"
            + warehouse.resolve("stops").toUri()
            + "'",
        "CREATE MATERIALIZED TABLE m (PRIMARY KEY (n) NOT ENFORCED) FRESHNESS = INTERVAL '1' MINUTE AS SELECT n FROM t");
    Waits.awaitRows(copy, 2);

    gateway.sql("ALTER MATERIALIZED TABLE m SUSPEND");
    List<String> rows = redefine(gateway);
    gateway.sql("ALTER MATERIALIZED TABLE m RESUME");
    Waits.awaitRows(copy, rows.size());

    assertThat(gateway.sql("SELECT * FROM m")).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(gateway.sql("DROP MATERIALIZED TABLE m", "SHOW TABLES")).containsExactly("t");
  }

  /** Changes what the suspended table m is to hold, and returns those rows. */
  List<String> redefine(Session gateway) throws Exception {
    gateway.sql("ALTER MATERIALIZED TABLE m AS SELECT n, n + 1 AS k FROM t WHERE n > 1");
    return List.of("2,3");
  }

  @Test
  void aProcedureMergesAndExplainsWhatItCannotSee() throws Exception {
    batch.sql("CREATE TABLE t (id INT, n INT)");
    String merge =
        "CALL sys.merge_into('default.t', '%s', 't.id = s.id', 'WHEN NOT MATCHED THEN INSERT *')";
    assertThat(batch.sql(merge.formatted("SELECT 1 AS id, 2 AS n"))).containsExactly("1,0,0,1");
    assertThatThrownBy(() -> batch.sql(merge.formatted("SELECT * FROM absent")))
        .hasMessageContaining("Flink shows a procedure only its own catalog");
  }

  /** The guards and the dialect rest on Flink's planner, and errors on its texts. */
  @Test
  void aJobRunsDeltaSql(@TempDir Path scratch) throws Exception {
    Map<String, String> script = new LinkedHashMap<>();
    script.put(
        "CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = '" + warehouse + "')", "OK");
    script.put("USE CATALOG lake", "OK");
    script.put("CREATE TABLE t (n INT, dt DATE) PARTITIONED BY (dt)", "OK");
    script.put("INSERT INTO t VALUES (7, CURRENT_DATE), (5, DATE '2000-01-01')", "+I[");
    script.put("REPLACE TABLE t AS SELECT n * 2147483647 AS n FROM t", "overflows INT");
    script.put(
        "SELECT n, n IN (7.5, 4294967301), n IN (" + "1, ".repeat(300) + "7) FROM t ORDER BY n",
        "+I[5, false, false]+I[7, false, true]");
    script.put(
        "EXPLAIN SELECT n FROM t WHERE dt > CURRENT_DATE - INTERVAL 2 DAYS", "reads 1 of 2 files");
    script.put("EXPLAIN SELECT COUNT(*), MIN(n), MAX(n) FROM t", "answered from the log");
    script.put("EXPLAIN SELECT COUNT(*) FROM t", "aggregates=[");
    script.put("SELECT 1::long, absent FROM t", "line 1, column 17");
    script.put(
        "INSERT INTO t /*+ OPTIONS('mergeSchema' = 'true') */ SELECT n, dt, 1 FROM t",
        "A hint cannot change the columns");
    script.put("REPLACE TABLE t AS SELECT n + 1 AS n FROM t", "+I[");
    script.put("SELECT SUM(a.n), SUM(b.n) FROM t a, t VERSION AS OF 1 b", "+I[28, 24]");
    extend(script);

    String output = cluster.run(jobJar(scratch), script.keySet().toArray(String[]::new));

    assertThat(output.lines().filter(line -> line.startsWith("Answer: ")))
        .zipSatisfy(script.values(), (answer, wanted) -> assertThat(answer).contains(wanted));
  }

  @Test
  void variants() throws Exception {
    batch.sql("CREATE TABLE documents AS SELECT PARSE_JSON('{\"a\":[1]}') AS v");
    batch.sql("CREATE TABLE copied AS SELECT * FROM documents");
    assertThat(Spark.read(warehouse.resolve("copied"))).containsExactly("{\"v\":{\"a\":[1]}}");
  }
}
