package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;

/** The time from a writer's completed checkpoint to each of its rows in a second job. */
final class Tail implements Workload {
  private static final String COLUMNS = "id BIGINT, epoch INT, url STRING";
  private static final int ROWS_PER_SECOND = 2000;

  // While the second job starts, rows wait for reasons that are not being measured.
  private static final int SKIPPED_EPOCHS = 2;

  // Both jobs run in this JVM, so they share a clock.
  private static final Map<Integer, Long> COMPLETED = new ConcurrentHashMap<>();
  private static final BlockingQueue<Arrival> ARRIVALS = new LinkedBlockingQueue<>();
  private static final Map<Integer, Long> ROWS_UP_TO = new ConcurrentHashMap<>();

  private record Arrival(long id, int epoch, long nanos) {}

  @Override
  public String name() {
    return "tail";
  }

  @Override
  public String description() {
    return "From a completed checkpoint to its rows in a tailing job: 16 checkpoints of 1 s, 2,000 rows each, polled every 97 ms.";
  }

  @Override
  public List<String> contenders() {
    return Lake.names(Lake.DELTA, Lake.ICEBERG, Lake.PAIMON, Lake.FILESYSTEM);
  }

  @Override
  public void run(Trial trial) throws Exception {
    Lake lake = Lake.of(trial.contender());
    Path folder = Files.createDirectories(trial.folder().resolve("table"));
    int epochs = SKIPPED_EPOCHS + (int) trial.scaled(16);
    COMPLETED.clear();
    ARRIVALS.clear();
    ROWS_UP_TO.clear();
    JobClient writer = startWriter(trial, lake, folder);
    JobClient reader = startReader(trial, lake, folder);
    List<Arrival> arrivals = new ArrayList<>();
    try {
      while (arrivals.size() < ROWS_UP_TO.getOrDefault(epochs - 1, Long.MAX_VALUE)) {
        Arrival next = ARRIVALS.poll(1, TimeUnit.MINUTES);
        Objects.requireNonNull(next, "No row arrived for a minute");
        if (next.epoch < epochs) {
          arrivals.add(next);
        } else if (next.epoch > epochs + 10) {
          throw new IllegalStateException("Wrong output: rows of early checkpoints are missing");
        }
      }
    } finally {
      stop(reader);
      stop(writer);
    }
    Trial.verify(
        "the number of distinct rows",
        arrivals.stream().mapToLong(Arrival::id).distinct().count(),
        (long) arrivals.size());
    double[] delays =
        arrivals.stream()
            .filter(row -> row.epoch >= SKIPPED_EPOCHS)
            .mapToDouble(
                row -> (row.nanos - Objects.requireNonNull(COMPLETED.get(row.epoch))) / 1e6)
            .sorted()
            .toArray();
    trial.report("median ms", delays[delays.length / 2]);
    trial.report("99th percentile ms", delays[(int) (delays.length * 0.99)]);
  }

  static void stop(JobClient job) throws Exception {
    var result = job.getJobExecutionResult();
    job.cancel().get();
    result.exceptionally(cancelled -> null).get();
  }

  private static JobClient startWriter(Trial trial, Lake lake, Path folder) {
    StreamExecutionEnvironment env = environment(trial);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    DataGeneratorSource<Long> ids =
        new DataGeneratorSource<>(
            id -> id, Long.MAX_VALUE, RateLimiterStrategy.perSecond(ROWS_PER_SECOND), Types.LONG);
    return tables
        .fromDataStream(
            env.fromSource(ids, WatermarkStrategy.noWatermarks(), "ids")
                .map(new Stamp(), Types.ROW(Types.LONG, Types.INT, Types.STRING)))
        .executeInsert(lake.table(tables, folder, COLUMNS, Lake.Shape.PLAIN))
        .getJobClient()
        .orElseThrow();
  }

  private static JobClient startReader(Trial trial, Lake lake, Path folder) throws Exception {
    while (COMPLETED.isEmpty()) {
      Thread.sleep(10);
    }
    StreamExecutionEnvironment env = environment(trial);
    StreamTableEnvironment tables = StreamTableEnvironment.create(env);
    String table = lake.table(tables, folder, COLUMNS, Lake.Shape.PLAIN);
    tables
        .toDataStream(tables.sqlQuery("SELECT * FROM " + table + " " + lake.tailHint()))
        .map(
            row ->
                ARRIVALS.add(new Arrival(row.getFieldAs(0), row.getFieldAs(1), System.nanoTime())))
        .sinkTo(new DiscardingSink<>());
    return env.executeAsync();
  }

  private static StreamExecutionEnvironment environment(Trial trial) {
    return StreamExecutionEnvironment.getExecutionEnvironment(
        Jobs.streaming(trial, Duration.ofSeconds(1)));
  }

  /** Marks each row with the number of checkpoints before it, and notes when those complete. */
  private static final class Stamp
      implements MapFunction<Long, Row>, CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private int epoch;
    private long rows;

    @Override
    public Row map(Long id) {
      rows++;
      return Row.of(id, epoch, "https://shop.example.com/products/item/" + id);
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      ROWS_UP_TO.put(epoch++, rows);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      // Checkpoints do not overlap, so this is the latest.
      COMPLETED.put(epoch - 1, System.nanoTime());
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }
}
