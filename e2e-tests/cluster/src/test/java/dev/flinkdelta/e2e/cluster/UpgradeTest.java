package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Folders;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import java.io.IOException;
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

  /**
   * The input has no key, so Flink's materializer stands before both sinks. A recorded delete ages
   * by the real clock, so it must be remembered for longer than the default day.
   */
  private static final String MIRROR =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO ordered /*+ OPTIONS('sink.tombstone-ttl' = '36500 d') */
          SELECT * FROM input /*+ OPTIONS('scan.changelog' = 'true') */;
        INSERT INTO plain SELECT * FROM input /*+ OPTIONS('scan.changelog' = 'true') */;
      END""";

  private static final String KEYED = " (id INT PRIMARY KEY NOT ENFORCED, revision INT)";
  private static final String ORDERED = KEYED + " WITH ('sink.ordering-column' = 'revision')";

  @BeforeAll
  static void recordThisRelease(@TempDir Path scratch) throws Exception {
    if (!Boolean.getBoolean("record")) {
      return;
    }
    FileUtils.deleteDirectory(RELEASES.resolve(Checkout.VERSION).toFile());
    recordCopy(Checkout.VERSION, scratch);
    recordMirror(Checkout.VERSION + "/mirror", scratch);
  }

  private static void recordCopy(String name, Path scratch) throws Exception {
    Session batch = session(name);
    batch.sql(
        "CREATE TABLE input (id INT, revision INT)",
        "CREATE TABLE appended (id INT, revision INT)",
        "CREATE TABLE upserted" + ORDERED,
        "INSERT INTO input VALUES (1, 1), (2, 5)");
    Job job = session(name).streaming("200 ms").submit(JOB);
    job.await(() -> batch.sql("SELECT * FROM upserted").size() == 2);
    store(name, job.stop(scratch));
  }

  private static void recordMirror(String name, Path scratch) throws Exception {
    Session batch = session(name);
    batch.sql(
        "CREATE TABLE input (id INT, revision INT) WITH ('delta.enableChangeDataFeed' = 'true')",
        "CREATE TABLE ordered" + ORDERED,
        "CREATE TABLE plain" + KEYED,
        "INSERT INTO input VALUES (1, 1), (2, 5), (3, 3)");
    Job job = session(name).streaming("200 ms").submit(MIRROR);
    job.await(() -> batch.sql("SELECT * FROM ordered").size() == 3);
    batch.sql("DELETE FROM input WHERE id = 3");
    job.await(() -> batch.sql("SELECT * FROM ordered").size() == 2);
    store(name, job.stop(scratch));
  }

  private static void store(String name, String savepoint) throws Exception {
    Path release = RELEASES.resolve(name);
    Folders.download(TableRef.of(savepoint), release.resolve("savepoint"));
    TableRef warehouse = warehouse(name);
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
    Job job = restore(release, JOB);
    Session batch = session(release);
    batch.sql("INSERT INTO input VALUES (1, 2), (2, 4), (3, 1)");
    job.await(() -> batch.sql("SELECT * FROM appended").containsAll(List.of("1,2", "2,4", "3,1")));
    job.stop(scratch);

    assertThat(batch.sql("SELECT * FROM appended"))
        .containsExactlyInAnyOrder("1,1", "2,5", "1,2", "2,4", "3,1");
    assertThat(batch.sql("SELECT * FROM upserted")).containsExactlyInAnyOrder("1,2", "2,5", "3,1");
  }

  @ParameterizedTest
  @MethodSource("releases")
  void aMirrorStillKnowsItsRowsAndDeletes(String release, @TempDir Path scratch) throws Exception {
    Job job = restore(release + "/mirror", MIRROR);
    Session batch = session(release + "/mirror");
    batch.sql(
        "INSERT INTO input VALUES (3, 2)",
        "DELETE FROM input WHERE id = 1",
        "UPDATE input SET revision = 6 WHERE id = 2");
    job.await(() -> batch.sql("SELECT * FROM ordered").contains("2,6"));
    job.stop(scratch);

    assertThat(batch.sql("SELECT * FROM ordered")).containsExactly("2,6");
    assertThat(batch.sql("SELECT * FROM plain")).containsExactlyInAnyOrder("2,6", "3,2");
  }

  private static Job restore(String name, String job) throws Exception {
    Path recorded = RELEASES.resolve(name);
    Folders.copy(TableRef.of(recorded.resolve("warehouse").toString()), warehouse(name));
    return session(name)
        .streaming("200 ms")
        .set("execution.state-recovery.path", recorded.resolve("savepoint").toUri())
        .submit(job);
  }

  private static TableRef warehouse(String release) throws Exception {
    return Shared.minio().table("release-" + release.replace('/', '-'));
  }

  private static Session session(String release) throws Exception {
    return Shared.flink().session().inWarehouse(warehouse(release), Shared.minio().options());
  }
}
