package dev.flinkdelta.format.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Runs the jobs of every test class in a JVM on one MiniCluster. With
 * {@code @ExtendWith(TestCluster.class)}, new execution and table environments submit to it, and
 * jobs that a test leaves running are cancelled.
 */
public final class TestCluster implements BeforeAllCallback, AfterEachCallback {
  /** The parallelism of jobs that do not set one. */
  public static final int PARALLELISM = 2;

  private static final int SLOTS = 16;
  private static @Nullable MiniCluster cluster;

  /** Returns the shared cluster, starting it on first use. It ends with the JVM. */
  public static synchronized MiniCluster miniCluster() {
    if (cluster == null) {
      cluster = start();
    }
    return cluster;
  }

  /** Makes environments created from now on, on this thread too, submit to the shared cluster. */
  public static void install() {
    Context.install(miniCluster());
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    install();
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    MiniCluster running = miniCluster();
    for (JobStatusMessage job : running.listJobs().get()) {
      if (!job.getJobState().isTerminalState()) {
        // The job may end by itself meanwhile, which makes the cancellation fail.
        running.cancelJob(job.getJobId()).exceptionally(ended -> null).get();
        running.requestJobResult(job.getJobId()).get();
      }
    }
  }

  /** Returns the folder of the cluster's temporary files, which no other JVM shares. */
  public static Path scratch() {
    Path folder = Path.of("target", "cluster-" + ProcessHandle.current().pid());
    try {
      return Files.createDirectories(folder.toAbsolutePath());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static MiniCluster start() {
    Configuration config = new Configuration();
    config.set(RestOptions.BIND_ADDRESS, "localhost");
    config.set(RestOptions.BIND_PORT, "0");
    config.set(JobManagerOptions.BIND_HOST, "localhost");
    config.set(TaskManagerOptions.BIND_HOST, "localhost");
    config.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(32L * SLOTS));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(256));
    config.set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(256));
    config.set(CoreOptions.TMP_DIRS, scratch().toString());
    MiniCluster started =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress("localhost")
                .setNumTaskManagers(1)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
    try {
      started.start();
    } catch (Exception e) {
      throw new IllegalStateException("The test cluster did not start", e);
    }
    return started;
  }

  /** Flink's own way to install a test cluster also sets random options; this one does not. */
  private static final class Context extends StreamExecutionEnvironment {
    static void install(MiniCluster target) {
      initializeContextEnvironment(
          config -> {
            Configuration copy = new Configuration(config);
            StreamExecutionEnvironment env =
                new TestStreamEnvironment(target, copy, PARALLELISM, List.of(), List.of());
            env.configure(config);
            return env;
          });
    }
  }
}
