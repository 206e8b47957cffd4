package dev.flinkdelta.source;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.apache.flink.util.ExceptionUtils;

/**
 * A running job that records a stream's rows, as text such as {@code +I[1, 0, p1]}. The record is
 * checkpointed, so it shows what an exactly-once sink would hold.
 */
final class Run {
  private static final Map<String, List<String>> RECORDS = new ConcurrentHashMap<>();

  private static final Set<String> CHECKPOINTED = ConcurrentHashMap.newKeySet();

  private final String id = UUID.randomUUID().toString();
  private final JobClient job;

  Run(DataStream<RowData> stream) throws Exception {
    RowType type = ((InternalTypeInfo<RowData>) stream.getType()).toRowType();
    RECORDS.put(id, List.of());
    stream
        .map(row -> row.getRowKind().shortString() + ModelTable.values(row, type), Types.STRING)
        .setParallelism(stream.getParallelism())
        .process(new Recorder(id), Types.VOID)
        .setParallelism(1)
        .uid("recorder");
    job = stream.getExecutionEnvironment().executeAsync();
  }

  static Run of(DeltaSourceBuilder source) throws Exception {
    return new Run(read(environment(2), source));
  }

  /** Returns an environment that checkpoints often; the settings are keys and values in turn. */
  static StreamExecutionEnvironment environment(int parallelism, String... settings) {
    Configuration config = new Configuration();
    config.setString("execution.checkpointing.interval", "30ms");
    config.setString("execution.buffer-timeout.interval", "5ms");
    config.setString("restart-strategy.type", "fixed-delay");
    config.setString("restart-strategy.fixed-delay.delay", "0ms");
    config.setString("restart-strategy.fixed-delay.attempts", "0");
    for (int i = 0; i < settings.length; i += 2) {
      config.setString(settings[i], settings[i + 1]);
    }
    return StreamExecutionEnvironment.getExecutionEnvironment(config).setParallelism(parallelism);
  }

  static StreamExecutionEnvironment restarting(int parallelism) {
    return environment(parallelism, "restart-strategy.fixed-delay.attempts", "100");
  }

  static StreamExecutionEnvironment restoring(int parallelism, String savepoint) {
    return environment(parallelism, "execution.state-recovery.path", savepoint);
  }

  static DataStream<RowData> read(StreamExecutionEnvironment env, DeltaSourceBuilder source) {
    return env.fromSource(
            source.updateCheckIntervalMillis(10).build(), WatermarkStrategy.noWatermarks(), "delta")
        .uid("delta");
  }

  static List<String> inserts(List<List<Object>> rows) {
    return rows.stream().map(row -> "+I" + row).toList();
  }

  JobID jobId() {
    return job.getJobID();
  }

  List<String> rows() {
    return List.of(requireNonNull(RECORDS.get(id)).toArray(String[]::new));
  }

  /** Waits until the job has recorded at least this many rows, and returns all it has. */
  List<String> await(int count) throws Exception {
    until(() -> rows().size() >= count);
    return rows();
  }

  void awaitCheckpoint() throws Exception {
    until(() -> CHECKPOINTED.contains(id));
  }

  void until(BooleanSupplier condition) throws Exception {
    while (!condition.getAsBoolean()) {
      if (job.getJobStatus().get().isGloballyTerminalState() && !condition.getAsBoolean()) {
        throw new AssertionError("The job ended early, with " + finish());
      }
      LockSupport.parkNanos(2_000_000);
    }
  }

  List<String> finish() throws Exception {
    job.getJobExecutionResult().get();
    return rows();
  }

  void cancel() throws Exception {
    job.cancel().get();
    TestCluster.miniCluster().requestJobResult(jobId()).get();
  }

  /** Waits for the job to fail, and returns the message that a user is shown. */
  String failure() throws Exception {
    try {
      throw new AssertionError("The job succeeded, with " + finish());
    } catch (ExecutionException e) {
      return requireNonNull(
          ExceptionUtils.findThrowable(e, DeltaException.class).orElseThrow(() -> e).getMessage());
    }
  }

  /** Stops the job and returns its savepoint, once all its tasks run and so can take one. */
  String stop(Path folder) throws Exception {
    while (true) {
      try {
        return job.stopWithSavepoint(
                false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
            .get();
      } catch (ExecutionException e) {
        if (job.getJobStatus().get().isGloballyTerminalState()) {
          throw e;
        }
      }
    }
  }

  private static final class Recorder extends ProcessFunction<String, Void>
      implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private final String id;
    private transient ListState<String> state;
    private transient List<String> rows;

    Recorder(String id) {
      this.id = id;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("r", Types.STRING));
      rows = Collections.synchronizedList(new ArrayList<>());
      state.get().forEach(rows::add);
      RECORDS.put(id, rows);
    }

    @Override
    public void processElement(String row, Context context, Collector<Void> out) {
      rows.add(row);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(rows);
      CHECKPOINTED.add(id);
    }
  }
}
