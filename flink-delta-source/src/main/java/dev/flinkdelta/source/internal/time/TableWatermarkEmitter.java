package dev.flinkdelta.source.internal.time;

import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.source.internal.event.CaughtUp;
import dev.flinkdelta.source.internal.reader.RowEmitter;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.util.Collection;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Emits the watermark that the table's writers recorded, each version's after that version's rows.
 *
 * <p>A split carries its version's watermark in {@link SplitOrigin#oldestAhead}. While the version
 * is being read, time also stays behind its unread rows. The splits come in the order of their
 * oldest row, so time moves on during a long snapshot too. The reader never marks itself as idle,
 * because a table that says nothing is not complete.
 */
public final class TableWatermarkEmitter implements RowEmitter {
  private final TimestampAssigner<RowData> timestamps;

  /** The version that this reader is at, and the one that it read before. */
  private @Nullable SplitOrigin current;

  private @Nullable SplitOrigin previous;

  public TableWatermarkEmitter(EventTime eventTime, MetricGroup metrics) {
    this.timestamps = eventTime.strategy().createTimestampAssigner(() -> metrics);
  }

  @Override
  public void emit(RowData row, FileSplit split, SourceOutput<RowData> output) {
    output.collect(row, timestamps.extractTimestamp(row, TimestampAssigner.NO_TIMESTAMP));
  }

  @Override
  public void advance(
      Collection<FileSplit> unfinished, @Nullable CaughtUp caughtUp, SourceOutput<RowData> output) {
    long watermark =
        !unfinished.isEmpty()
            ? behind(unfinished)
            : caughtUp == null ? WriterWatermark.NONE : caughtUp.watermark();
    if (watermark != WriterWatermark.NONE) {
      output.emitWatermark(new Watermark(watermark));
    }
  }

  private long behind(Collection<FileSplit> unfinished) {
    SplitOrigin first = unfinished.iterator().next().origin();
    if (current == null || first.version() != current.version()) {
      previous = current != null && current.version() < first.version() ? current : null;
      current = first;
    }
    long watermark = Long.MAX_VALUE;
    for (FileSplit split : unfinished) {
      long oldest = split.file().minEventTime();
      watermark = Math.min(watermark, after(split.origin()));
      watermark =
          Math.min(watermark, oldest == DataFile.UNKNOWN_TIME ? after(previous) : oldest - 1);
    }
    return watermark;
  }

  /** A split from the state of a job that made its own watermarks may carry none. */
  private static long after(@Nullable SplitOrigin version) {
    return version == null || version.oldestAhead() == SplitOrigin.NOTHING_AHEAD
        ? WriterWatermark.NONE
        : version.oldestAhead() - 1;
  }
}
