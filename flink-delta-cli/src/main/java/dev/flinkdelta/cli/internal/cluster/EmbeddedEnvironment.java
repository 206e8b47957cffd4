package dev.flinkdelta.cli.internal.cluster;

import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An environment whose jobs go to an {@link EmbeddedCluster}. */
@SuppressWarnings("try") // Flink's close() may throw InterruptedException.
final class EmbeddedEnvironment extends StreamExecutionEnvironment {
  private static final String TARGET = "embedded";

  EmbeddedEnvironment(EmbeddedCluster cluster, Configuration config, ClassLoader classLoader) {
    super(
        new Executors(cluster),
        new Configuration(config)
            .set(DeploymentOptions.TARGET, TARGET)
            .set(DeploymentOptions.ATTACHED, true),
        classLoader);
  }

  /** Catches the environments that procedures and Delta statements make for themselves. */
  static void setAsContext(EmbeddedCluster cluster) {
    initializeContextEnvironment(
        config -> cluster.environment(config, Thread.currentThread().getContextClassLoader()));
  }

  static void unsetAsContext() {
    resetContextEnvironment();
  }

  private record Executors(EmbeddedCluster cluster)
      implements PipelineExecutorServiceLoader, PipelineExecutorFactory {
    @Override
    public PipelineExecutor getExecutor(Configuration unused) {
      return (pipeline, config, classLoader) ->
          CompletableFuture.completedFuture(
              cluster.submit(
                  PipelineExecutorUtils.getStreamGraph(pipeline, config), config, classLoader));
    }

    @Override
    public PipelineExecutorFactory getExecutorFactory(Configuration config) {
      return this;
    }

    @Override
    public Stream<String> getExecutorNames() {
      return Stream.of(TARGET);
    }

    @Override
    public String getName() {
      return TARGET;
    }

    @Override
    public boolean isCompatibleWith(Configuration config) {
      return true;
    }
  }
}
