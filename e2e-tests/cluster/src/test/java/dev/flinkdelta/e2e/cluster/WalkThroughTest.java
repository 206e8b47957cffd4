package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Commands;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.servers.Tools;
import dev.flinkdelta.stores.Minio;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The files under docker/, as far as they can be checked without building an image. */
class WalkThroughTest {
  private static final Path DOCKER = Checkout.ROOT.resolve("docker");

  @Test
  void composeAcceptsItsFile() throws Exception {
    String compose = Tools.path("bin/docker-compose").toString();
    assertThat(Commands.run(DOCKER, compose, "config", "--services").lines())
        .containsExactlyInAnyOrder("jobmanager", "taskmanager", "kafka", "minio");
  }

  @Test
  void theSqlLeadsFromKafkaToDeltaToAQuery() throws Exception {
    session().sql(statements("1-produce.sql"));

    Session stream = session();
    String[] ingest = statements("2-ingest.sql");
    stream.sql(Arrays.copyOf(ingest, ingest.length - 1));
    Job job = stream.submit(ingest[ingest.length - 1]);
    Session batch = session();
    job.await(() -> batch.sql("SELECT COUNT(*) FROM orders").equals(List.of("1000")));
    job.cancel();

    assertThat(batch.sql(statements("3-query.sql")))
        .containsExactly("coffee,500,250500", "tea,500,250000");
  }

  private static Session session() throws Exception {
    Session session = Shared.flink().session();
    session.sql(statements("init.sql"));
    return session;
  }

  private static String[] statements(String file) throws Exception {
    String script =
        Files.readString(DOCKER.resolve("sql").resolve(file))
            .replace("kafka:9092", Shared.kafka().address())
            .replace("minio:9000", "127.0.0.1:" + Shared.minio().port())
            .replace("walk-through-secret", Minio.SECRET_KEY);
    assertThat(script)
        .as("a script that names only this test's servers")
        .doesNotContainPattern("[a-z]:\\d");
    return script.strip().split(";\\s*");
  }
}
