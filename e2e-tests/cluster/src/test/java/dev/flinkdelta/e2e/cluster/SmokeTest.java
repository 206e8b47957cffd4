package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Flink;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.JobJar;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The same bundle on each release of Flink. Some releases also vary how it is installed or run. */
class SmokeTest {
  @Nested
  class Flink120 extends WithoutVariants {
    @Override
    FlinkCluster start() throws Exception {
      return withBundle(Flink.OLDEST);
    }

    @Override
    void extend(Map<String, String> script) {
      String remedy = "Declare the table without the query";
      script.put("CREATE TABLE u PARTITIONED BY (n) AS SELECT n, 1 AS m FROM t", remedy);
      script.put("REPLACE TABLE t (n INT) AS SELECT 1 AS n", remedy);
    }

    /** This release cannot change the query. */
    @Override
    List<String> redefine(Session gateway) throws Exception {
      batch.sql("INSERT INTO t VALUES (3)");
      return List.of("1", "2", "3");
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
    @Override
    FlinkCluster start() throws Exception {
      return withBundle("2.0.0");
    }
  }

  @Nested
  class Flink21ThroughItsSqlClient extends SmokeSuite {
    @Override
    FlinkCluster start() throws Exception {
      return withBundle(Flink.DISTRIBUTION);
    }
  }

  @Nested
  class Flink22WithNothingInLib extends SmokeSuite {
    @Override
    FlinkCluster start() throws Exception {
      return Shared.bareFlink();
    }

    @Override
    Session connect() throws Exception {
      return cluster.session().addJar(Checkout.BUNDLE);
    }

    @Override
    Path jobJar(Path folder) throws IOException {
      return JobJar.withConnector(folder);
    }

    @Test
    void flinksStagingIsRefusedAndAFailedReplaceKeepsTheRows() throws Exception {
      batch.sql("CREATE TABLE t AS SELECT 0 AS n");
      assertThatThrownBy(() -> batch.sql("REPLACE TABLE t AS SELECT 1 / n AS n FROM t"))
          .hasMessageContaining("by zero");
      assertThat(batch.sql("SELECT * FROM t")).containsExactly("0");

      batch.set("table.rtas-ctas.atomicity-enabled", true);
      assertThatThrownBy(() -> batch.sql("CREATE TABLE u AS SELECT 1 AS n"))
          .hasMessageContaining("only with the connector in its lib folder");
    }

    /** Other tests use this cluster too. */
    @Override
    void stopCluster() {}
  }

  @Nested
  class Flink23OnJava21 extends SmokeSuite {
    @Override
    FlinkCluster start() throws Exception {
      return new FlinkCluster(
          "flink-2.3.0", Flink.of("2.3.0", Checkout.BUNDLE).onJava21(), 1, false);
    }

    @Override
    List<String> redefine(Session gateway) throws Exception {
      gateway.sql(
          """
          CREATE OR ALTER MATERIALIZED TABLE m (PRIMARY KEY (n) NOT ENFORCED)
          FRESHNESS = INTERVAL '1' MINUTE AS SELECT n, n + 1 AS k FROM t WHERE n > 1""");
      return List.of("2,3");
    }

    /** Hadoop depends more on the release of Java than we do, and local tables do not use it. */
    @Test
    void theBundleReachesS3() throws Exception {
      Session s3 =
          connect().inWarehouse(Shared.minio().root() + "/java21", Shared.minio().options());
      assertThat(s3.sql("CREATE TABLE t AS SELECT 21 AS n", "SELECT * FROM t"))
          .containsExactly("21");
      assertThat(Files.readString(cluster.taskManager(0).program().log()))
          .containsPattern("JVM: .* - 21/");
    }
  }

  abstract static class WithoutVariants extends SmokeSuite {
    @Test
    @Override
    void variants() throws Exception {
      Path table = warehouse.resolve("documents");
      Spark.sql("CREATE TABLE " + Spark.name(table) + " (v VARIANT) USING delta");
      assertThatThrownBy(() -> batch.sql("SELECT * FROM " + Spark.name(table)))
          .hasMessageContaining("needs Flink 2.1 or later");
    }
  }

  private static FlinkCluster withBundle(String release) throws Exception {
    return new FlinkCluster("flink-" + release, release, 1, Checkout.BUNDLE);
  }
}
