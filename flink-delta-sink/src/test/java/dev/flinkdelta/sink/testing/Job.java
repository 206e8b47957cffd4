package dev.flinkdelta.sink.testing;

import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/** A running job whose checkpoints a test takes by hand. Waits end with the test's timeout. */
public final class Job {
  private final JobClient client;
  private final CompletableFuture<JobExecutionResult> result;

  public Job(StreamExecutionEnvironment env) throws Exception {
    client = env.executeAsync();
    result = client.getJobExecutionResult();
  }

  /**
   * Checkpoints are on, but only a test takes them, and a failure ends the job. The interval is so
   * long because Flink takes its first checkpoint at a random time within it.
   */
  public static Configuration streaming() {
    return new Configuration()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofDays(365))
        .set(RestartStrategyOptions.RESTART_STRATEGY, "none");
  }

  public static Configuration from(String savepoint) {
    return streaming().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
  }

  public static Configuration batch() {
    return new Configuration().set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
  }

  public static Configuration restarting(Configuration config) {
    return config
        .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 100)
        .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofMillis(1));
  }

  public static StreamExecutionEnvironment env(Configuration config) {
    return StreamExecutionEnvironment.getExecutionEnvironment(config);
  }

  public String id() {
    return client.getJobID().toString();
  }

  /** Waits for a condition, and fails with the job if that ends first. */
  public void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      if (result.isDone() && !condition.call()) {
        result.get();
        throw new AssertionError("The job ended first");
      }
      Thread.sleep(5);
    }
  }

  /** Completes a checkpoint that holds all of a feed. Its commit follows a moment later. */
  public void checkpoint(Feed<?> feed) throws Exception {
    await(feed::drained);
    onceRunning(() -> TestCluster.miniCluster().triggerCheckpoint(client.getJobID()).get());
  }

  public String savepoint(Feed<?> feed, Path folder) throws Exception {
    await(feed::drained);
    return onceRunning(
        () -> client.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.NATIVE).get());
  }

  public String stop(Feed<?> feed, boolean drain, Path folder) throws Exception {
    checkpointable(feed);
    String path =
        client
            .stopWithSavepoint(drain, folder.toUri().toString(), SavepointFormatType.NATIVE)
            .get();
    result.get();
    return path;
  }

  private void checkpointable(Feed<?> feed) throws Exception {
    await(feed::drained);
    await(
        () -> {
          var graph = TestCluster.miniCluster().getExecutionGraph(client.getJobID()).get();
          for (var task : graph.getAllExecutionVertices()) {
            if (!task.getExecutionState().name().equals("RUNNING")) {
              return false;
            }
          }
          return true;
        });
  }

  private String onceRunning(Callable<String> trigger) throws Exception {
    while (true) {
      try {
        return trigger.call();
      } catch (ExecutionException e) {
        if (result.isDone()) {
          result.get();
        }
        if (ExceptionUtils.findThrowable(e, CheckpointException.class).isEmpty()) {
          throw e;
        }
        Thread.sleep(5);
      }
    }
  }

  public void cancel() throws Exception {
    client.cancel().get();
    result.exceptionally(cancelled -> null).get();
  }

  public void finish() throws Exception {
    result.get();
  }
}
