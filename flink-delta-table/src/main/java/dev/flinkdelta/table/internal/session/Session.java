package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.rows.internal.options.DeltaOptions.PartitionOverwriteMode;
import dev.flinkdelta.table.internal.flink.AddedJars;
import dev.flinkdelta.table.internal.flink.CallingStatement;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.util.CloseableIterator;

/**
 * The settings of whoever gave a command, and the way to run a batch job for it on the same
 * cluster, whether the session itself is in batch or streaming mode.
 */
public final class Session {
  private static final ConfigOption<PartitionOverwriteMode> OVERWRITE_MODE =
      ConfigOptions.key("spark.sql.sources.partitionOverwriteMode")
          .enumType(PartitionOverwriteMode.class)
          .defaultValue(PartitionOverwriteMode.STATIC);

  /** Flink sets this while it plans a query, and gives it to a batch job's clock functions. */
  private static final ConfigOption<Long> QUERY_START =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

  private final ReadableConfig config;

  private Session(ReadableConfig config) {
    this.config = config;
  }

  public static Session of(TableEnvironment env) {
    return new Session(env.getConfig());
  }

  public static Session of(ProcedureContext context) {
    return new Session(context.getExecutionEnvironment().getConfiguration());
  }

  public static Session of(ReadableConfig config) {
    return new Session(config);
  }

  public ReadableConfig config() {
    return config;
  }

  public boolean isStreaming() {
    return config.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
  }

  /**
   * Returns the one time that the query being planned sees. A stream reads the clock for each row.
   */
  public Optional<Instant> queryStart() {
    return config
        .getOptional(QUERY_START)
        .filter(start -> !isStreaming())
        .map(Instant::ofEpochMilli);
  }

  /** Returns what tells the plan that is being made from the session's others, if one is. */
  public Optional<Long> planId() {
    // The time stays in the settings after the plan is made.
    return config.getOptional(QUERY_START).filter(start -> CallingStatement.isBeingTranslated());
  }

  /** Returns the zone of timestamps that are typed without one. */
  public ZoneId zone() {
    String zone = config.get(TableConfigOptions.LOCAL_TIME_ZONE);
    return zone.equals(TableConfigOptions.LOCAL_TIME_ZONE.defaultValue())
        ? ZoneId.systemDefault()
        : ZoneId.of(zone);
  }

  /** Follows Spark's setting: a script that relies on it would otherwise replace whole tables. */
  public PartitionOverwriteMode partitionOverwriteMode() {
    return config.get(OVERWRITE_MODE);
  }

  /** Returns a new, empty environment for one batch job. */
  public StreamExecutionEnvironment batchEnvironment() {
    return StreamExecutionEnvironment.getExecutionEnvironment(batchConfiguration());
  }

  /** Returns a new batch environment for SQL, without the session's catalogs and functions. */
  public TableEnvironment batchTableEnvironment() {
    return TableEnvironment.create(
        EnvironmentSettings.newInstance()
            .withConfiguration(batchConfiguration())
            .withClassLoader(AddedJars.classLoader())
            .build());
  }

  /**
   * Runs the job that ends in the stream and returns what it gives, which must be small. An
   * interrupt cancels the job.
   */
  public static <T> List<T> collect(DataStream<T> results, String jobName) {
    try {
      return drain(results.executeAndCollect(jobName));
    } catch (Exception e) {
      throw Failures.unwrap(e);
    }
  }

  /** Runs an environment's job to its end. An interrupt cancels the job. */
  public static JobExecutionResult execute(StreamExecutionEnvironment env, String jobName) {
    try {
      JobClient job = env.executeAsync(jobName);
      try {
        return job.getJobExecutionResult().get();
      } catch (InterruptedException e) {
        var unused = job.cancel();
        throw e;
      }
    } catch (Exception e) {
      throw Failures.unwrap(e);
    }
  }

  /** Reads a job's small result to its end, and closes it. */
  @SuppressWarnings("try") // close() declares Exception, which javac takes for an interrupt.
  public static <T> List<T> drain(CloseableIterator<T> results) {
    try (results) {
      List<T> all = new ArrayList<>();
      results.forEachRemaining(all::add);
      return all;
    } catch (Exception e) {
      throw Failures.unwrap(e);
    }
  }

  private Configuration batchConfiguration() {
    Configuration batch = Configuration.fromMap(config.toMap());
    batch.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.BATCH);
    // These describe the session's own streaming job.
    batch.removeConfig(CheckpointingOptions.CHECKPOINTING_INTERVAL);
    batch.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
    batch.removeConfig(PipelineOptions.NAME);
    AddedJars.shipWith(batch);
    return batch;
  }
}
