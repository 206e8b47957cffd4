package dev.flinkdelta.benchmarks.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.SharingServer;
import java.io.BufferedReader;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Many recipients ask a sharing server that has just started for all the files of a table.
 *
 * <p>The clients run in the server's JVM, so their heap and CPU count against it. The peer does
 * only the first step of a server built on Delta Kernel: it lists the table once for each client,
 * on as many threads as there are cores, and signs and sends nothing.
 */
record ShareQuery() implements Workload {
  private static final int CLIENTS = 50;
  private static final String TOKEN = "benchmark";
  private static final String SIZE = "\"size\":";

  @Override
  public String name() {
    return "share-query";
  }

  @Override
  public String description() {
    return "50 clients at once query a shared table of 100,000 files, in a 512 MB heap. Kernel only lists it 50 times.";
  }

  @Override
  public List<String> contenders() {
    return List.of(US, "kernel");
  }

  @Override
  public int heapMegabytes() {
    return 512;
  }

  @Override
  public double warmUpScale() {
    return 0.1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    Path table = Plan.LONG_LOG.table(trial);
    long files = Plan.LONG_LOG.files(trial);
    if (!trial.contender().equals(US)) {
      Plan.Lister kernel = Plan.kernel();
      int cores = Runtime.getRuntime().availableProcessors();
      trial.measureTime(
          () -> forEachClient(cores, () -> kernel.count(table.toString(), Plan.ALL), files));
      return;
    }
    Path config =
        Files.writeString(
            trial.folder().resolve("server.yaml"),
            """
            port: 0
            auditLog: audit.jsonl
            authorization: {bearerToken: %s}
            shares: [{name: s, schemas: [{name: d, tables: [{name: t, location: "%s"}]}]}]
            """
                .formatted(TOKEN, table.toAbsolutePath()));
    try (SharingServer server = SharingServer.start(config)) {
      URI query = URI.create(server.endpoint() + "/shares/s/schemas/d/tables/t/query");
      trial.measureTime(() -> forEachClient(CLIENTS, () -> ask(query, false), files));
      Trial.verify("the files of a parsed answer", ask(query, true), files);
    }
  }

  private static void forEachClient(int threads, Callable<Long> client, long files)
      throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    try {
      for (Future<Long> answer : pool.invokeAll(Collections.nCopies(CLIENTS, client))) {
        Trial.verify("the files of an answer", answer.get(), files);
      }
    } finally {
      pool.shutdownNow();
    }
  }

  /** Returns how many files an answer has, after checking by their sizes that each came once. */
  private static long ask(URI query, boolean parse) throws IOException {
    HttpURLConnection http = (HttpURLConnection) query.toURL().openConnection();
    http.setRequestProperty("Authorization", "Bearer " + TOKEN);
    http.setDoOutput(true);
    try (OutputStream body = http.getOutputStream()) {
      body.write("{}".getBytes(UTF_8));
    }
    BitSet seen = new BitSet();
    int count = 0;
    try (BufferedReader lines = new BufferedReader(new InputStreamReader(answer(http), UTF_8))) {
      Trial.verify("the first line", Json.parse(lines.readLine()).has("protocol"), true);
      Trial.verify("the second line", Json.parse(lines.readLine()).has("metaData"), true);
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        int start = line.indexOf(SIZE) + SIZE.length();
        int number = Integer.parseInt(line, start, line.indexOf(',', start), 10) - Plan.FIRST_SIZE;
        seen.set(number);
        count++;
        if (parse) {
          JsonNode file = Json.parse(line).path("file");
          long firstId = Json.parse(file.path("stats").asText()).at("/minValues/id").asLong(-1);
          Trial.verify("a file's first id", firstId, (long) number * Plan.ROWS_PER_FILE);
          Trial.verify(
              "a URL's port", URI.create(file.path("url").asText()).getPort(), query.getPort());
        }
      }
    }
    Trial.verify("the first file missing", seen.nextClearBit(0), count);
    return count;
  }

  /** Asked what is available, the JDK's client would copy megabytes of the socket to the heap. */
  private static InputStream answer(HttpURLConnection http) throws IOException {
    return new FilterInputStream(http.getInputStream()) {
      @Override
      public int available() {
        return 0;
      }
    };
  }
}
