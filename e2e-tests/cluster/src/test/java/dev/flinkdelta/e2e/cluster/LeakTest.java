package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.FaultyProxy;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.servers.Server;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A session cluster is the same after many cancelled jobs as before them. */
class LeakTest {
  private static final int JOBS = 50;
  // Each of these loads the connector and Hadoop anew, which takes seconds.
  private static final int JOBS_WITH_CONNECTOR = Integer.getInteger("leak.jobs", 6);
  // Pools start their threads and connections on demand, so they may grow a little.
  private static final int POOL_GROWTH = 8;
  private static final Pattern THREAD = Pattern.compile("(?m)^\"([^\"]*)\" #");
  private static final Pattern OURS = Pattern.compile("(?i)delta");
  private static final Pattern OURS_AND_HADOOPS =
      Pattern.compile("(?i)delta|hadoop|sa-|quantiles|sdk-|connection-reaper");
  private static final Pattern TOO_LATE =
      Pattern.compile("Could not close an unused|outlives its job");
  // Java 17 keeps the last class that a record's equals, hashCode and toString were each made for.
  private static final int LOADERS_THAT_JAVA_KEEPS = 3;
  // Flink's safety net lets go of the loader inside it, and would hide a leak if it were not
  // counted.
  private static final Pattern LOADERS =
      Pattern.compile(
          "(\\d+) +\\d+ +org.apache.flink.util.\\S*(ChildFirst|SafetyNetWrapper)ClassLoader\\s");
  private static final String JOB =
      """
      EXECUTE STATEMENT SET BEGIN
        INSERT INTO appended SELECT * FROM input;
        INSERT INTO upserted SELECT * FROM input;
      END""";

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void withTheConnectorInLib(@TempDir Path scratch) throws Exception {
    // Only a job with a jar gets a class loader of its own.
    Path jar = scratch.resolve("job.jar");
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
    assertNothingLeaks(Shared.flink(), jar, JOBS, new Allowance(OURS, 0));
  }

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void withTheConnectorInEachJob() throws Exception {
    Allowance allowance = new Allowance(OURS_AND_HADOOPS, LOADERS_THAT_JAVA_KEEPS);
    assertNothingLeaks(Shared.bareFlink(), Checkout.BUNDLE, JOBS_WITH_CONNECTOR, allowance);
  }

  private static void assertNothingLeaks(
      FlinkCluster cluster, Path jar, int jobs, Allowance allowance) throws Exception {
    String folder = "leak-" + jar.getFileName();
    List<Server> servers = List.of(cluster.jobManager(), cluster.taskManager(0));
    try (FaultyProxy proxy = new FaultyProxy(Shared.minio().port(), 0)) {
      Map<String, String> options = new HashMap<>(Shared.minio().options(proxy.port()));
      options.put("fs.s3a.threads.max", "4");
      options.put("fs.s3a.threads.keepalivetime", "1s");
      Session session =
          cluster.session().addJar(jar).inWarehouse(Shared.minio().root() + "/" + folder, options);
      session.sql(
          "CREATE TABLE input AS SELECT * FROM (VALUES (1, 'a'), (2, 'b')) AS v(id, name)",
          "CREATE TABLE appended (id INT, name STRING)",
          "CREATE TABLE upserted (id INT PRIMARY KEY NOT ENFORCED, name STRING)");
      session.streaming("100 ms").set("parallelism.default", 1);

      // The first job starts the store's client, which the jobs of a process share.
      Job first = session.submit(JOB);
      first.awaitCheckpoints(5);
      Usage[] running = {Usage.of(servers.get(0)), Usage.of(servers.get(1))};
      int connections = proxy.openConnections();
      assertThat(running[1].threads.keySet()).anyMatch(OURS.asPredicate());
      first.cancel();

      Random random = new Random(1);
      for (int i = 0; i < jobs; i++) {
        Job job = session.submit(JOB);
        // Some are cancelled as they start, some as they write, and some as they commit.
        job.awaitCheckpoints(random.nextInt(3));
        job.cancel();
      }

      // No writer or reader owns the store's client in this job, so nothing closes it at the end.
      session.set("execution.runtime-mode", "batch").sql("SELECT * FROM `input$history`");

      for (int i = 0; i < servers.size(); i++) {
        Server server = servers.get(i);
        Usage withOneJob = running[i];
        awaitRelease(server, withOneJob, allowance);
      }
      System.out.println("Connections: " + connections + " then " + proxy.openConnections());
      assertThat(Files.readString(cluster.jobManager().program().log()).lines())
          .as("errors that a cancel caused")
          .noneMatch(line -> line.contains(folder + "/input was closed"));
      for (Server server : servers) {
        assertThat(Files.readString(server.program().log()).lines().filter(TOO_LATE.asPredicate()))
            .as("clean-up that came too late for its class loader")
            .isEmpty();
      }
      assertThat(connections).isPositive();
      assertThat(proxy.openConnections()).isLessThanOrEqualTo(connections + POOL_GROWTH);
    }
  }

  /** Waits, since Flink lets go of a job a moment after it ends, and idle threads end later. */
  private static void awaitRelease(Server server, Usage withOneJob, Allowance allowance)
      throws Exception {
    try {
      Job.patiently()
          .pollInterval(Duration.ofSeconds(3))
          .atMost(Duration.ofMinutes(2))
          .untilAsserted(() -> Usage.of(server).assertBelow(withOneJob, allowance));
    } catch (ConditionTimeoutException leaked) {
      String dump = server.program().log() + ".hprof";
      server.jcmd("GC.heap_dump " + dump);
      throw new AssertionError("Something leaks. The heap is in " + dump, leaked);
    }
  }

  /** The threads of which none may stay, and how many more loaders may than one job needs. */
  private record Allowance(Pattern mustEnd, int moreLoaders) {}

  /** What a JVM holds after a full collection. Threads are counted by name, without numbers. */
  private record Usage(Map<String, Integer> threads, int classLoaders) {
    static Usage of(Server server) throws Exception {
      Map<String, Integer> threads = new TreeMap<>();
      THREAD
          .matcher(server.jcmd("Thread.print"))
          .results()
          .forEach(
              found ->
                  threads.merge(
                      found.group(1).replaceAll("[0-9a-f-]{8,}|\\d", ""), 1, Integer::sum));
      int loaders =
          LOADERS
              .matcher(server.jcmd("GC.class_histogram"))
              .results()
              .mapToInt(found -> Integer.parseInt(found.group(1)))
              .sum();
      System.out.println(server.program().log().getFileName() + " " + loaders + " " + threads);
      return new Usage(threads, loaders);
    }

    void assertBelow(Usage withOneJob, Allowance allowance) {
      assertThat(withOneJob.classLoaders).as("class loaders while a job runs").isPositive();
      assertThat(classLoaders)
          .as("class loaders")
          .isLessThanOrEqualTo(withOneJob.classLoaders + allowance.moreLoaders);
      assertThat(threads.keySet())
          .as("threads of the jobs")
          .noneMatch(allowance.mustEnd.asPredicate());
      threads.forEach(
          (name, count) ->
              assertThat(count)
                  .as("threads named %s", name)
                  .isLessThanOrEqualTo(withOneJob.threads.getOrDefault(name, 0) + POOL_GROWTH));
    }
  }
}
