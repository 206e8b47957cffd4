package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Folders;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A job goes on from the savepoint of each release. {@code -Drecord=true} adds this release's. The
 * tables are on S3, because state names them, and there they have the same path on every machine.
 */
class UpgradeTest {
  private static final Path RELEASES = Checkout.ROOT.resolve("e2e-tests/cluster/savepoints");
  private static final String JOB =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO appended SELECT * FROM input;
        INSERT INTO upserted SELECT * FROM input;
      END""";

  @BeforeAll
  static void recordThisRelease(@TempDir Path scratch) throws Exception {
    if (!Boolean.getBoolean("record")) {
      return;
    }
    Session batch = session(Checkout.VERSION);
    batch.sql(
        "CREATE TABLE input (id INT, revision INT)",
        "CREATE TABLE appended (id INT, revision INT)",
        """
        CREATE TABLE upserted (id INT PRIMARY KEY NOT ENFORCED, revision INT)
        WITH ('sink.ordering-column' = 'revision')""",
        "INSERT INTO input VALUES (1, 1), (2, 5)");
    Job job = session(Checkout.VERSION).streaming("200 ms").submit(JOB);
    job.await(() -> batch.sql("SELECT * FROM upserted").size() == 2);
    Path savepoint = Path.of(URI.create(job.stop(scratch)));

    Path release = RELEASES.resolve(Checkout.VERSION);
    FileUtils.deleteDirectory(release.toFile());
    Folders.download(TableRef.of(savepoint.toString()), release.resolve("savepoint"));
    TableRef warehouse = warehouse(Checkout.VERSION);
    Folders.download(warehouse, release.resolve("warehouse"));
    warehouse.storage().deleteRecursively(warehouse.root());
  }

  static List<String> releases() throws IOException {
    try (Stream<Path> folders = Files.list(RELEASES)) {
      return folders.map(folder -> folder.getFileName().toString()).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aJobGoesOnWhereItsSavepointLeftOff(String release, @TempDir Path scratch) throws Exception {
    Path recorded = RELEASES.resolve(release);
    Folders.copy(TableRef.of(recorded.resolve("warehouse").toString()), warehouse(release));
    Session batch = session(release);
    batch.sql("INSERT INTO input VALUES (1, 2), (2, 4), (3, 1)");

    Job job =
        session(release)
            .streaming("200 ms")
            .set("execution.state-recovery.path", recorded.resolve("savepoint").toUri())
            .submit(JOB);
    job.await(() -> batch.sql("SELECT * FROM appended").containsAll(List.of("1,2", "2,4", "3,1")));
    job.stop(scratch);

    assertThat(batch.sql("SELECT * FROM appended"))
        .containsExactlyInAnyOrder("1,1", "2,5", "1,2", "2,4", "3,1");
    assertThat(batch.sql("SELECT * FROM upserted")).containsExactlyInAnyOrder("1,2", "2,5", "3,1");
  }

  private static TableRef warehouse(String release) throws Exception {
    return Shared.minio().table("release-" + release);
  }

  private static Session session(String release) throws Exception {
    return Shared.flink().session().inWarehouse(warehouse(release), Shared.minio().options());
  }
}
