package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.cli.internal.command.RootCommand;
import dev.flinkdelta.cli.internal.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What jobs ask of S3 for a table's data. {@link S3Test} counts the requests for its log. */
class S3DataRequestsTest {
  private static final int FILES = 12;

  /** So many requests for data files must be under way at once. */
  private static final int TOGETHER = 4;

  @TempDir Path folder;

  @Test
  void aSmallFileCostsOneRequestAndSeveralAreUnderWayAtOnce() throws Exception {
    try (Minio minio = new Minio(folder.resolve("minio"));
        HttpProxy proxy = new HttpProxy(minio.port())) {
      String table =
          """
          SET 'parallelism.default' = '1';
          CREATE TEMPORARY TABLE t (id INT, p INT, v INT, PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY (p)
          WITH ('connector' = 'delta', 'table-path' = 's3a://lake/t', %s);
          """
              .formatted(
                  minio.options(proxy.port()).entrySet().stream()
                      .map(option -> "'" + option.getKey() + "' = '" + option.getValue() + "'")
                      .collect(Collectors.joining(", ")));

      assertThat(requests(proxy, "PUT", table + insert(3 * FILES, 0), ""))
          .isEqualTo(Map.of("PUT data", FILES));
      assertThat(requests(proxy, "GET", table + insert(FILES, 1), ""))
          .isEqualTo(Map.of("GET data", FILES, "PUT data", FILES, "PUT vectors", 1));
      assertThat(
              requests(
                  proxy,
                  "GET",
                  table + "SELECT COUNT(*) AS n, SUM(v) AS v FROM t",
                  "{\"n\":36,\"v\":12}"))
          .isEqualTo(Map.of("GET data", 2 * FILES, "GET vectors", 1));
    }
  }

  private static String insert(int rows, int value) {
    return IntStream.range(0, rows)
        .mapToObj(id -> "(%d, %d, %d)".formatted(id, id % FILES, value))
        .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", ""));
  }

  /**
   * Runs statements, holding back the first requests of a kind, and counts those outside the log.
   */
  private Map<String, Integer> requests(
      HttpProxy proxy, String heldBack, String statements, String output) {
    CountDownLatch together = new CountDownLatch(TOGETHER);
    proxy.requests.clear();
    proxy.before =
        request -> kindOf(request).equals(heldBack + " data") && !meet(together) ? 403 : 0;
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    RootCommand.run(
        new Console(InputStream.nullInputStream(), out, out, false),
        "sql",
        "--format",
        "json",
        "--warehouse",
        folder.resolve("warehouse").toString(),
        "-e",
        statements);
    assertThat(out.toString(UTF_8)).contains(output).doesNotContain("Error");
    return proxy.requests.stream()
        .map(S3DataRequestsTest::kindOf)
        .filter(kind -> !kind.isEmpty())
        .collect(Collectors.toMap(kind -> kind, kind -> 1, Integer::sum));
  }

  private static boolean meet(CountDownLatch together) {
    together.countDown();
    try {
      return together.await(30, TimeUnit.SECONDS);
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static String kindOf(String request) {
    String method = request.substring(0, request.indexOf(' '));
    if (request.contains("deletion_vector")) {
      return method + " vectors";
    }
    return request.matches(".*t(/|%2F)p(=|%3D).*") ? method + " data" : "";
  }
}
