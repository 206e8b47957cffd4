package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Bids;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Emits bids at a fixed pace, on the ticks of a slow source. Each carries the time at which it was
 * due, so a job that falls behind cannot hide its delay.
 */
final class PacedBids extends RichFlatMapFunction<Long, RowData> {
  static final int PER_SECOND = 200_000;

  private static final long serialVersionUID = 1L;
  private static final int TICKS_PER_SECOND = 100;

  /** The job runs in this JVM. */
  private static volatile Release release = new Release(0, 0, 0);

  private final String file;
  private transient @Nullable Bids bids;
  private long emitted;

  private record Release(long first, long end, long startMillis) {}

  private PacedBids(Path file) {
    this.file = file.toString();
  }

  /** Returns a stream that is empty until bids are released. */
  static DataStream<RowData> stream(StreamExecutionEnvironment env, Path file) {
    release = new Release(0, 0, 0);
    RowType type =
        (RowType) LogicalTypeParser.parse("ROW<" + Bids.COLUMNS + ">", Bids.class.getClassLoader());
    DataGeneratorSource<Long> ticks =
        new DataGeneratorSource<>(
            tick -> tick,
            Long.MAX_VALUE,
            RateLimiterStrategy.perSecond(TICKS_PER_SECOND),
            Types.LONG);
    return env.fromSource(ticks, WatermarkStrategy.noWatermarks(), "ticks")
        .flatMap(new PacedBids(file), InternalTypeInfo.of(type));
  }

  /** Lets the stream go on from now, until it has had so many bids in all. */
  static void releaseUpTo(long end) {
    release = new Release(release.end, end, System.currentTimeMillis());
  }

  @Override
  public void open(OpenContext context) throws IOException {
    bids = new Bids(Path.of(file));
  }

  @Override
  public void flatMap(Long tick, Collector<RowData> out) throws IOException {
    Release now = release;
    long due =
        Math.min(
            now.end,
            now.first + (System.currentTimeMillis() - now.startMillis) * PER_SECOND / 1000);
    Bids source = Objects.requireNonNull(bids);
    for (; emitted < due; emitted++) {
      out.collect(source.next(now.startMillis + (emitted - now.first) * 1000 / PER_SECOND));
    }
  }

  @Override
  public void close() throws IOException {
    if (bids != null) {
      bids.close();
    }
  }
}
