package dev.flinkdelta.e2e;

import dev.flinkdelta.sink.DeltaSink;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/**
 * An endless, seeded series of upserts and deletes, and a job that writes it and fails on request.
 * The row with the id {@link #COUNTER} tells how many changes a version of the table includes.
 */
final class ChangeScript implements FlatMapFunction<Long, RowData>, CheckpointListener {
  static final long COUNTER = -1;
  static final int KEYS = 400;
  static final RowType ROW_TYPE =
      (RowType)
          DataTypes.ROW(
                  DataTypes.FIELD("region", DataTypes.STRING()),
                  DataTypes.FIELD("id", DataTypes.BIGINT()),
                  DataTypes.FIELD("amount", DataTypes.BIGINT()))
              .getLogicalType();

  /** The stream stands still, between two checkpoints, while a test holds this. */
  static final Semaphore GATE = new Semaphore(1, true);

  static final AtomicBoolean FAIL_IN_A_ROW = new AtomicBoolean();
  static final AtomicBoolean FAIL_AT_A_COMMIT = new AtomicBoolean();

  private static final long serialVersionUID = 1L;

  record Entry(String region, long id, long amount) {
    RowData as(RowKind kind) {
      return GenericRowData.ofKind(kind, StringData.fromString(region), id, amount);
    }

    String json() {
      return "{\"region\":\"%s\",\"id\":%d,\"amount\":%d}".formatted(region, id, amount);
    }
  }

  private final long seed;

  ChangeScript(long seed) {
    this.seed = seed;
  }

  private RowData change(long number) {
    SplittableRandom random = new SplittableRandom(seed * 1_000_003 + number);
    Entry entry = new Entry(random.nextInt(4) == 0 ? "us" : "eu", random.nextInt(KEYS), number);
    return entry.as(random.nextInt(5) == 0 ? RowKind.DELETE : RowKind.UPDATE_AFTER);
  }

  /** Applies the changes from one number up to, but not including, another. */
  void apply(Map<Long, Entry> model, long from, long to) {
    for (long number = from; number < to; number++) {
      RowData row = change(number);
      model.compute(
          row.getLong(1), (id, old) -> row.getRowKind() == RowKind.DELETE ? null : entry(row));
      model.put(COUNTER, counter(number));
    }
  }

  static Entry entry(RowData row) {
    return new Entry(row.getString(0).toString(), row.getLong(1), row.getLong(2));
  }

  private static Entry counter(long number) {
    return new Entry("eu", COUNTER, number + 1);
  }

  @Override
  public void flatMap(Long number, Collector<RowData> out) throws InterruptedException {
    GATE.acquire();
    GATE.release();
    out.collect(change(number));
    failIf(FAIL_IN_A_ROW);
    out.collect(counter(number).as(RowKind.UPDATE_AFTER));
  }

  @Override
  public void notifyCheckpointComplete(long checkpointId) {
    failIf(FAIL_AT_A_COMMIT);
  }

  static void failIf(AtomicBoolean wanted) {
    if (wanted.getAndSet(false)) {
      throw new IllegalStateException("A failure that the test asked for");
    }
  }

  /** Prepares a job that survives failures, from a savepoint unless that is empty. */
  static StreamExecutionEnvironment restartingJob(String savepoint) {
    Configuration config = new Configuration();
    config.setString("restart-strategy.type", "fixed-delay");
    config.setString("restart-strategy.fixed-delay.attempts", "100");
    config.setString("restart-strategy.fixed-delay.delay", "10 ms");
    if (!savepoint.isEmpty()) {
      config.setString("execution.state-recovery.path", savepoint);
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(config);
    return env.enableCheckpointing(50).setParallelism(1);
  }

  static DataStream<Long> numbers(StreamExecutionEnvironment env) {
    return env.fromSource(
            new DataGeneratorSource<>(
                number -> number, 1L << 40, RateLimiterStrategy.perCheckpoint(60), Types.LONG),
            WatermarkStrategy.noWatermarks(),
            "numbers")
        .uid("numbers");
  }

  JobClient start(String table, int writers, String savepoint) throws Exception {
    StreamExecutionEnvironment env = restartingJob(savepoint);
    numbers(env)
        .flatMap(this, InternalTypeInfo.of(ROW_TYPE))
        .sinkTo(
            DeltaSink.forRowData(table, ROW_TYPE)
                .primaryKey("id")
                .partitionBy("region")
                .option("delta.autoOptimize.autoCompact", "true")
                .option("delta.enableChangeDataFeed", String.valueOf(seed % 2 == 0))
                .option("sink.compaction.min-files", "4")
                .build())
        .uid("sink")
        .setParallelism(writers);
    return env.executeAsync();
  }
}
