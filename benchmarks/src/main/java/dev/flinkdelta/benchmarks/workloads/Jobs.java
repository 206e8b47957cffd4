package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.data.GeneratedTable;
import dev.flinkdelta.benchmarks.harness.Trial;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.types.Row;
import org.apache.flink.util.CollectionUtil;

/** The Flink settings that all contenders share, and the jobs that several workloads run. */
final class Jobs {
  static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(5);

  static final int CORES = Runtime.getRuntime().availableProcessors();

  private Jobs() {}

  static Configuration settings() {
    return Configuration.fromMap(
        Map.of(
            "parallelism.default", "1",
            "pipeline.object-reuse", "true",
            "restart-strategy.type", "none",
            "table.local-time-zone", "UTC",
            "execution.batch.adaptive.auto-parallelism.enabled", "false",
            "table.exec.iceberg.infer-source-parallelism", "false"));
  }

  static Configuration streaming(Trial trial, Duration checkpointInterval) {
    return settings()
        .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, checkpointInterval)
        .set(
            CheckpointingOptions.CHECKPOINTS_DIRECTORY,
            trial.folder().resolve("checkpoints").toUri().toString());
  }

  static TableEnvironment streaming(Trial trial) {
    return TableEnvironment.create(streaming(trial, CHECKPOINT_INTERVAL));
  }

  static TableEnvironment batch() {
    Configuration settings = settings();
    settings.setString("execution.runtime-mode", "batch");
    return TableEnvironment.create(settings);
  }

  /** Gives a session's jobs a task on each core. */
  static TableEnvironment onEveryCore(TableEnvironment env) {
    env.getConfig()
        .set(CoreOptions.DEFAULT_PARALLELISM, CORES)
        .set(ExecutionConfigOptions.TABLE_EXEC_RESOURCE_DEFAULT_PARALLELISM, CORES);
    return env;
  }

  /** Declares a dataset with a reader on each core, and returns its name. */
  static String input(TableEnvironment env, Dataset dataset, long rows) {
    return GeneratedTable.parallel(env, "input", dataset, rows, CORES);
  }

  static void insert(TableEnvironment env, String table, String input) throws Exception {
    env.executeSql("INSERT INTO " + table + " SELECT * FROM " + input).await();
  }

  /** Returns the one row of some aggregates, over a table and perhaps a WHERE clause. */
  static Row aggregate(TableEnvironment env, List<String> aggregates, String from)
      throws Exception {
    String query = "SELECT " + String.join(", ", aggregates) + " FROM " + from;
    return CollectionUtil.iteratorToList(env.executeSql(query).collect()).get(0);
  }

  /** Returns, as text, what aggregates give for a dataset that was never stored. */
  static String expected(
      Trial trial, Dataset dataset, long rows, List<String> aggregates, String where)
      throws Exception {
    String name =
        "expected-" + rows + "-" + List.of(dataset.columns(), aggregates, where).hashCode();
    Path folder =
        trial.fixture(
            name,
            target -> {
              TableEnvironment env = onEveryCore(batch());
              String input = input(env, dataset, rows);
              Files.writeString(
                  target.resolve("row"), aggregate(env, aggregates, input + where).toString());
            });
    return Files.readString(folder.resolve("row"));
  }
}
