package dev.flinkdelta.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import dev.flinkdelta.cli.internal.output.ErrorText;
import dev.flinkdelta.cli.internal.script.Script;
import dev.flinkdelta.cli.internal.script.ScriptStatement;
import dev.flinkdelta.cli.internal.session.SqlSession;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.api.TableResult;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the SQL of each page in order, in one session of the command on an empty warehouse. Paths
 * under {@code /tmp/} go to a scratch folder. {@code -Dpage=NAME} picks pages.
 */
class ManualTest {
  private static final Path ROOT = Path.of(System.getProperty("project.root"));
  private static EmbeddedCluster cluster;

  @TempDir Path scratch;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster = new EmbeddedCluster();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  static List<String> pages() throws IOException {
    try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted())
          .filter(Files::isRegularFile)
          .map(page -> ROOT.relativize(page).toString())
          .filter(page -> page.endsWith(".md") && page.contains(System.getProperty("page", "")))
          .toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pages")
  void everyBlockDoesWhatThePageSays(String page) throws Exception {
    try (SqlSession session =
        new SqlSession(cluster, Map.of("warehouse", scratch.resolve("warehouse").toString()))) {
      for (SqlBlock block : SqlBlock.in(Files.readString(ROOT.resolve(page)))) {
        try {
          check(block, session);
        } catch (Exception | AssertionError e) {
          throw new AssertionError(page + ":" + block.line() + ": " + ErrorText.of(e, false), e);
        }
      }
    } finally {
      cluster.cancel();
      cluster.resume();
    }
  }

  private void check(SqlBlock block, SqlSession session) throws Exception {
    List<ScriptStatement> statements =
        new Script(block.sql().replace("/tmp/", scratch + "/"), "").statements();
    for (ScriptStatement statement : statements.subList(0, statements.size() - 1)) {
      rows(session.execute(statement.sql()));
    }
    String last = statements.get(statements.size() - 1).sql();
    switch (block.expectation()) {
      case "rows" ->
          assertThat(rows(session.execute(last))).isEqualTo(Integer.parseInt(block.argument()));
      case "fails" -> {
        Throwable failure = catchThrowable(() -> rows(session.execute(last)));
        assertThat(failure).as("the failure of the last statement").isNotNull();
        assertThat(ErrorText.of(failure, false)).contains(block.argument());
      }
      case "streams" -> seeRunning(session.execute(last));
      case "runs" -> assertThat(session.execute(last).getJobClient()).isPresent();
      case "awaits" -> {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
        while (rows(session.execute(last)) != Integer.parseInt(block.argument())) {
          assertThat(Instant.now()).as("the time while waiting for the rows").isBefore(deadline);
          Thread.sleep(500);
        }
      }
      default -> rows(session.execute(last));
    }
  }

  private static int rows(TableResult result) {
    return Session.drain(result.collect()).size();
  }

  /** A savepoint completes only when every task is running and healthy. */
  private void seeRunning(TableResult stream) throws Exception {
    JobClient job = stream.getJobClient().orElseThrow();
    CompletableFuture<Void> reading = new CompletableFuture<>();
    new Thread(() -> reading.completeExceptionally(ending(stream))).start();
    String folder = scratch.resolve("savepoints").toUri().toString();
    while (job.triggerSavepoint(folder, SavepointFormatType.CANONICAL)
            .exceptionally(early -> null)
            .get()
        == null) {
      reading.getNow(null);
      Thread.sleep(50);
    }
    cluster.cancel();
    cluster.resume();
  }

  private static Throwable ending(TableResult stream) {
    Throwable failure = catchThrowable(() -> stream.collect().forEachRemaining(row -> {}));
    return failure != null ? failure : new IllegalStateException("The stream ended by itself.");
  }
}
