package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.harness.Spark;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** The same bundle on each release of Flink. */
class SmokeTest {
  @Nested
  class Flink120 extends WithoutVariants {
    Flink120() {
      super(FlinkCluster.OLDEST);
    }

    @Test
    void aSavepointRestoresOnFlink2() throws Exception {
      batch.sql(
          "CREATE TABLE input (id INT, revision INT)",
          "CREATE TABLE appended (id INT, revision INT)",
          """
  CREATE TABLE upserted (id INT PRIMARY KEY NOT ENFORCED, revision INT)
  WITH ('sink.ordering-column' = 'revision')""",
          "INSERT INTO input VALUES (1, 1), (2, 5)");
      String copy =
          """
  EXECUTE STATEMENT SET BEGIN
    INSERT INTO appended SELECT * FROM input;
    INSERT INTO upserted SELECT * FROM input;
  END""";
      Job job = session().streaming("200 ms").submit(copy);
      job.await(() -> batch.sql("SELECT * FROM upserted").size() == 2);
      String savepoint = job.stop(warehouse.resolve("savepoints"));
      batch.sql("INSERT INTO input VALUES (1, 2), (2, 4), (3, 1)");

      job =
          Shared.flink()
              .session()
              .inWarehouse(warehouse, Map.of())
              .streaming("200 ms")
              .set("execution.state-recovery.path", savepoint)
              .submit(copy);
      job.await(() -> batch.sql("SELECT * FROM appended").contains("3,1"));
      job.stop(warehouse.resolve("savepoints"));

      assertThat(batch.sql("SELECT * FROM appended"))
          .containsExactlyInAnyOrder("1,1", "2,5", "1,2", "2,4", "3,1");
      assertThat(batch.sql("SELECT * FROM upserted"))
          .containsExactlyInAnyOrder("1,2", "2,5", "3,1");
    }
  }

  @Nested
  class Flink20 extends WithoutVariants {
    Flink20() {
      super("2.0.0");
    }
  }

  abstract static class WithoutVariants extends Suite {
    WithoutVariants(String release) {
      super(release);
    }

    @Test
    @Override
    void variants() throws Exception {
      Path table = warehouse.resolve("documents");
      Spark.sql("CREATE TABLE " + Spark.name(table) + " (v VARIANT) USING delta");
      assertThatThrownBy(() -> batch.sql("SELECT * FROM " + Spark.name(table)))
          .hasMessageContaining("needs Flink 2.1 or later");
    }
  }

  @Nested
  class Flink21 extends Suite {
    Flink21() {
      super("2.1.1");
    }
  }

  @Nested
  class Flink22 extends Suite {
    Flink22() {
      super(FlinkCluster.BUILT_ON);
    }
  }

  @Nested
  class Flink23 extends Suite {
    Flink23() {
      super("2.3.0");
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  abstract static class Suite {
    private final String release;
    private FlinkCluster cluster;
    Path warehouse;
    Session batch;

    Suite(String release) {
      this.release = release;
    }

    @BeforeAll
    void startCluster() throws Exception {
      cluster =
          release.equals(FlinkCluster.BUILT_ON)
              ? Shared.flink()
              : new FlinkCluster("flink-" + release, release, 1, Checkout.BUNDLE);
    }

    @AfterAll
    void stopCluster() {
      if (cluster != null && !release.equals(FlinkCluster.BUILT_ON)) {
        cluster.close();
      }
    }

    @BeforeEach
    void openSession(@TempDir Path folder) throws Exception {
      warehouse = folder;
      batch = session();
    }

    Session session() throws Exception {
      Session session = cluster.session().inWarehouse(warehouse, Map.of());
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
          .containsExactlyInAnyOrder(
              "2,9.99,a,2,2024-02-29,null", "4,null,null,null,2024-02-29,new");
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

    @Test
    void variants() throws Exception {
      batch.sql("CREATE TABLE documents AS SELECT PARSE_JSON('{\"a\":[1]}') AS v");
      batch.sql("CREATE TABLE copied AS SELECT * FROM documents");
      assertThat(Spark.read(warehouse.resolve("copied"))).containsExactly("{\"v\":{\"a\":[1]}}");
    }
  }
}
