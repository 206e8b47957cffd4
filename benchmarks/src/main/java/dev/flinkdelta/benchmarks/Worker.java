package dev.flinkdelta.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkdelta.benchmarks.harness.Meter;
import dev.flinkdelta.benchmarks.harness.Request;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.workloads.Gauges;
import dev.flinkdelta.benchmarks.workloads.Workloads;
import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.slf4j.LoggerFactory;

/** One contender's JVM. It answers each request with a line: figures as JSON, or a failure. */
public final class Worker {
  private Worker() {}

  public static void main(String[] args) throws IOException {
    // Ends with the suite, even in the middle of a run.
    ProcessHandle.current()
        .parent()
        .ifPresent(
            suite -> {
              var unused = suite.onExit().thenRun(() -> Runtime.getRuntime().halt(1));
            });
    PrintStream replies = System.out;
    System.setOut(System.err);
    Map<String, String> settings = new HashMap<>(Gauges.SETTINGS);
    // Some peers keep a job's class loader in static caches.
    settings.put("classloader.check-leaked-classloader", "false");
    EmbeddedCluster cluster = new EmbeddedCluster(settings);
    ObjectMapper json = new ObjectMapper();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Request request = json.readValue(line, Request.class);
      try {
        Trial trial = new Trial(request);
        Workloads.named(request.workload()).run(trial);
        trial.cleanUp();
        Meter.awaitIdle();
        replies.println(json.writeValueAsString(trial.figures()));
      } catch (Exception | LinkageError e) {
        LoggerFactory.getLogger(Worker.class).error("{} failed", request, e);
        Throwable cause = ExceptionUtils.findThrowable(e, t -> t.getCause() == null).orElse(e);
        replies.println(cause.toString().replaceAll("\\s+", " "));
      }
    }
    cluster.close();
    System.exit(0);
  }
}
