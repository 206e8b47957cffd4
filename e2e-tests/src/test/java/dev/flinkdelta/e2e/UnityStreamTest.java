package dev.flinkdelta.e2e;

import static dev.flinkdelta.catalogs.testing.UnityServer.landsButSays;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.catalogs.testing.Reply;
import dev.flinkdelta.catalogs.testing.UnityServer;
import dev.flinkdelta.e2e.harness.CapturedLog;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.format.testing.TestCluster;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams into and out of a managed table, while the catalog fails in every way that it can. */
@Tag("slow")
@ExtendWith(TestCluster.class)
class UnityStreamTest {
  private static final int ROWS = 300;

  @TempDir Path folder;
  private UnityServer server;
  private CapturedLog log;

  @BeforeEach
  void startServer() throws Exception {
    log = new CapturedLog();
    server = new UnityServer(folder.resolve("managed"));
  }

  @AfterEach
  void stopServer() throws Exception {
    server.close();
    log.close();
    assertThat(log.text()).contains("Completed checkpoint").doesNotContain("hush");
  }

  private Flink enter(Flink flink) {
    flink.sql(UnityServer.createCatalog("u", server.oauthOptions()), "USE CATALOG u");
    return flink;
  }

  /** Returns a session whose table {@code numbers} gives some rows at each of many checkpoints. */
  private Flink writer(int first) {
    return writer(first, 100);
  }

  private Flink writer(int first, int rowsPerSecond) {
    Flink flink = enter(Flink.streaming()).set("table.dml-sync", "false");
    flink.set("execution.checkpointing.dir", folder.resolve("checkpoints").toUri().toString());
    flink.set(
        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
    flink.sql(
        """
        CREATE TEMPORARY TABLE numbers (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '%d',
          'fields.id.kind' = 'sequence', 'fields.id.start' = '%d', 'fields.id.end' = '%d')
        """
            .formatted(rowsPerSecond, first, first + ROWS - 1));
    return flink;
  }

  private static List<String> ids(int count) {
    return IntStream.range(0, count).mapToObj(id -> "{\"id\":" + id + "}").toList();
  }

  @Test
  void twoRacingWritersAndAReaderSeeEachRowOnce() throws Exception {
    Flink reader = enter(Flink.streaming());
    reader.sql("CREATE TABLE t (id INT)");
    Queue<UnityServer.Interceptor> faults =
        server.onNextCommits(
            landsButSays(Reply.LOST),
            landsButSays(Reply.error(409, "CommitVersionConflictException", "Taken.")),
            (request, answer) -> Reply.error(429, "TooManyRequestsException", "Slow down."),
            (request, answer) -> {
              server.revokeOauthTokens();
              return Reply.LOST;
            });
    List<String> streamed = new ArrayList<>();

    try (CloseableIterator<Row> stream = reader.start("SELECT * FROM t").collect()) {
      TableResult one = writer(0).start("INSERT INTO t SELECT * FROM numbers");
      writer(ROWS).start("INSERT INTO t SELECT * FROM numbers").await();
      one.await();
      while (streamed.size() < 2 * ROWS) {
        streamed.add("{\"id\":" + stream.next().getField(0) + "}");
      }
    }

    assertThat(faults).isEmpty();
    assertThat(streamed).containsExactlyInAnyOrderElementsOf(ids(2 * ROWS));
    assertThat(Kernel.read(server, "default", "t")).containsExactlyInAnyOrderElementsOf(streamed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aJobThatIsKilledBetweenRatifyingAndPublishingGoesOnFromItsCheckpoint(boolean keyed)
      throws Exception {
    Flink batch = enter(Flink.batch());
    batch.sql(
        "CREATE TABLE t (id INT, n BIGINT%s) WITH ('delta.autoOptimize.autoCompact' = 'true', 'sink.compaction.min-files' = '2', 'sink.vacuum-interval' = '1 ms')"
            .formatted(keyed ? ", PRIMARY KEY (id) NOT ENFORCED" : ""));
    String insert =
        keyed
            ? "INSERT INTO t SELECT MOD(id, 10), COUNT(*) FROM numbers GROUP BY MOD(id, 10)"
            : "INSERT INTO t SELECT id, 30 FROM numbers";
    CountDownLatch ratified = new CountDownLatch(1);
    CountDownLatch killed = new CountDownLatch(1);
    server.onNextCommits(
        (request, answer) -> {
          answer.get();
          ratified.countDown();
          killed.await();
          return Reply.LOST;
        });
    // Slowly, so that even a late first checkpoint leaves the second job rows and time for upkeep.
    JobClient job = writer(0, 10).start(insert).getJobClient().orElseThrow();
    ratified.await();
    job.cancel().get();
    TestCluster.miniCluster().requestJobResult(job.getJobID()).get();
    killed.countDown();

    assertThat(server.load("default", "t").path("commits")).hasSize(1);
    try (CloseableIterator<Row> stream =
        enter(Flink.streaming())
            .start("SELECT * FROM t /*+ OPTIONS('startingVersion' = '1') */")
            .collect()) {
      assertThat(stream.hasNext()).as("a stream sees the unpublished commit").isTrue();
    }
    int logged = log.text().length();
    writer(0).set("execution.state-recovery.path", newestCheckpoint(job)).start(insert).await();

    assertThat(Kernel.read(server, "default", "t"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, keyed ? 10 : ROWS)
                .mapToObj(id -> "{\"id\":" + id + ",\"n\":30}")
                .toList());
    assertThat(server.load("default", "t").path("commits")).isEmpty();
    assertThat(String.join("", batch.sql("DESCRIBE HISTORY t")))
        .doesNotContain("OPTIMIZE", "VACUUM");
    assertThat(log.text().substring(logged))
        .containsOnlyOnce("Skipping OPTIMIZE")
        .containsOnlyOnce("Skipping VACUUM");
    Map<Path, String> stored = readAll(folder);
    assertThat(stored.keySet()).anyMatch(file -> file.endsWith("_metadata"));
    assertThat(stored.values()).allSatisfy(text -> assertThat(text).doesNotContain("hush"));
  }

  private String newestCheckpoint(JobClient job) throws IOException {
    return readAll(folder.resolve("checkpoints/" + job.getJobID())).keySet().stream()
        .filter(file -> file.endsWith("_metadata"))
        .map(file -> file.getParent().toString())
        .max(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()))
        .orElseThrow();
  }

  /**
   * Passes over what vanishes meanwhile: Flink still discards checkpoints after a job has ended.
   */
  private static Map<Path, String> readAll(Path root) throws IOException {
    Map<Path, String> contents = new HashMap<>();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            try {
              contents.put(file, Files.readString(file, ISO_8859_1));
              return FileVisitResult.CONTINUE;
            } catch (IOException e) {
              return visitFileFailed(file, e);
            }
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (failure instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw failure;
          }
        });
    return contents;
  }
}
