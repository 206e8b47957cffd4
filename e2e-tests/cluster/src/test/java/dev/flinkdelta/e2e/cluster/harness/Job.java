package dev.flinkdelta.e2e.cluster.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;

/** A job on a cluster, as its REST interface shows it. */
public final class Job {
  private static final Set<String> ENDED = Set.of("FINISHED", "FAILED", "CANCELED");

  private final Rest jobManager;
  private final String path;

  Job(Rest jobManager, String id) {
    this.jobManager = jobManager;
    path = "/jobs/" + id;
  }

  /** Returns a wait that is long enough for a loaded machine. */
  public static ConditionFactory patiently() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        // Ever more slowly, since each poll takes CPU from the processes that it waits for.
        .pollInterval((count, previous) -> Duration.ofMillis(Math.min(30L * count, 500)))
        .atMost(Duration.ofMinutes(5));
  }

  /** Waits for a condition, and fails with the job's last errors if the job ends first. */
  public void await(Callable<Boolean> condition) throws IOException, InterruptedException {
    try {
      patiently()
          .until(
              () -> {
                String before = state();
                boolean met = condition.call();
                if (!met && ENDED.contains(before)) {
                  throw new AssertionError("The job is " + before + ".\n" + errors());
                }
                return met;
              });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("The job is still " + state() + ".\n" + errors(), e);
    }
  }

  /** Waits until so many more checkpoints have completed. */
  public void awaitCheckpoints(int more) throws IOException, InterruptedException {
    await(() -> state().equals("RUNNING"));
    long goal = checkpoints("completed") + more;
    await(() -> checkpoints("completed") >= goal);
  }

  /** Returns the number of checkpoints that were {@code completed} or {@code restored}. */
  public long checkpoints(String kind) throws IOException, InterruptedException {
    return jobManager.get(path + "/checkpoints").get("counts").get(kind).asLong();
  }

  public void cancel() throws IOException, InterruptedException {
    jobManager.send("PATCH", path, Map.of());
    await(() -> state().equals("CANCELED"));
  }

  /** Stops with a savepoint, which commits what the job has read, and returns where that is. */
  public String stop(Object folder) throws IOException, InterruptedException {
    JsonNode request =
        jobManager.send("POST", path + "/stop", Map.of("targetDirectory", "file://" + folder));
    String outcome = path + "/savepoints/" + request.get("request-id").asText();
    await(() -> jobManager.get(outcome).hasNonNull("operation") || state().equals("FINISHED"));
    patiently().until(() -> jobManager.get(outcome).hasNonNull("operation"));
    JsonNode operation = jobManager.get(outcome).get("operation");
    if (!operation.hasNonNull("location")) {
      throw new AssertionError(Rest.causes(operation.at("/failure-cause/stack-trace").asText()));
    }
    return operation.get("location").asText();
  }

  /** Returns the latest failures, newest first. */
  public String errors() throws IOException, InterruptedException {
    StringBuilder errors = new StringBuilder();
    for (JsonNode entry :
        jobManager.get(path + "/exceptions?maxExceptions=2").at("/exceptionHistory/entries")) {
      errors.append(Rest.causes(entry.get("stacktrace").asText()));
    }
    return errors.toString();
  }

  private String state() throws IOException, InterruptedException {
    return jobManager.get(path + "/status").get("status").asText();
  }
}
