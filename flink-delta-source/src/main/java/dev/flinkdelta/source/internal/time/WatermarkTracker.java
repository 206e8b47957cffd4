package dev.flinkdelta.source.internal.time;

import dev.flinkdelta.source.internal.spec.EventTime;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.clock.RelativeClock;
import org.apache.flink.util.clock.SystemClock;

/** Runs a watermark strategy without emitting anything, so that its caller can hold time back. */
public final class WatermarkTracker {
  private final TimestampAssigner<RowData> timestamps;
  private final WatermarkGenerator<RowData> generator;
  private final Verdict verdict = new Verdict();

  public WatermarkTracker(EventTime eventTime, MetricGroup metrics) {
    this.timestamps = eventTime.strategy().createTimestampAssigner(() -> metrics);
    this.generator = eventTime.strategy().createWatermarkGenerator(new Context(metrics));
  }

  /** Shows the strategy a row, and returns the row's timestamp. */
  public long see(RowData row) {
    long timestamp = timestamps.extractTimestamp(row, TimestampAssigner.NO_TIMESTAMP);
    verdict.idle = false;
    generator.onEvent(row, timestamp, verdict);
    return timestamp;
  }

  /** Returns the watermark that the rows seen so far allow. */
  public long watermark() {
    generator.onPeriodicEmit(verdict);
    return verdict.watermark;
  }

  /** Tells whether the strategy found the stream idle when last asked for its watermark. */
  public boolean isIdle() {
    return verdict.idle;
  }

  private static final class Verdict implements WatermarkOutput {
    private long watermark = Long.MIN_VALUE;
    private boolean idle;

    @Override
    public void emitWatermark(Watermark next) {
      watermark = Math.max(watermark, next.getTimestamp());
    }

    @Override
    public void markIdle() {
      idle = true;
    }

    @Override
    public void markActive() {
      idle = false;
    }
  }

  private record Context(MetricGroup metrics) implements WatermarkGeneratorSupplier.Context {
    @Override
    public MetricGroup getMetricGroup() {
      return metrics;
    }

    @Override
    public RelativeClock getInputActivityClock() {
      return SystemClock.getInstance();
    }
  }
}
