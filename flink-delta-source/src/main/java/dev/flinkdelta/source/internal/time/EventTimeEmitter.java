package dev.flinkdelta.source.internal.time;

import dev.flinkdelta.source.internal.event.CaughtUp;
import dev.flinkdelta.source.internal.event.WatermarkReport;
import dev.flinkdelta.source.internal.reader.RowEmitter;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.Collection;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Emits the strategy's watermark, but never past an unread row of the same version, or of a version
 * that was there when the scan began.
 *
 * <p>A version's splits come in the order of their oldest row, so the oldest row of a reader's own
 * splits also bounds all splits that it may get later. A file without that statistic holds time
 * still until the next version. A reader with nothing to do follows the others.
 */
public final class EventTimeEmitter implements RowEmitter {
  private final SourceReaderContext context;
  private final WatermarkTracker tracker;

  /** The newest version of which the strategy has seen a row. */
  private long version = -1;

  private long reported = Long.MIN_VALUE;

  public EventTimeEmitter(EventTime eventTime, SourceReaderContext context) {
    this.context = context;
    this.tracker = new WatermarkTracker(eventTime, context.metricGroup());
  }

  @Override
  public void emit(RowData row, FileSplit split, SourceOutput<RowData> output) {
    version = Math.max(version, split.origin().version());
    output.collect(row, tracker.see(row));
  }

  @Override
  public void advance(
      Collection<FileSplit> unfinished, @Nullable CaughtUp caughtUp, SourceOutput<RowData> output) {
    long allowed = tracker.watermark();
    if (!unfinished.isEmpty()) {
      output.markActive();
      emit(Math.min(allowed, bound(unfinished)), output);
      return;
    }
    if (allowed > reported) {
      reported = allowed;
      context.sendSourceEventToCoordinator(new WatermarkReport(allowed));
    }
    if (caughtUp != null) {
      emit(Math.max(allowed, caughtUp.watermark()), output);
      if (tracker.isIdle()) {
        output.markIdle();
      }
    }
  }

  private long bound(Collection<FileSplit> unfinished) {
    boolean versionBegins = unfinished.iterator().next().origin().version() > version;
    long bound = Long.MAX_VALUE;
    for (FileSplit split : unfinished) {
      long oldest = split.file().minEventTime();
      bound = Math.min(bound, split.origin().oldestAhead() - 1);
      if (oldest != DataFile.UNKNOWN_TIME) {
        bound = Math.min(bound, oldest - 1);
      } else if (!versionBegins) {
        return Long.MIN_VALUE;
      }
    }
    return bound;
  }

  private static void emit(long watermark, SourceOutput<RowData> output) {
    if (watermark > Long.MIN_VALUE) {
      output.emitWatermark(new Watermark(watermark));
    }
  }
}
