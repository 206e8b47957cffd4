package dev.flinkdelta.source.internal.reader;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.source.internal.changelog.StepEmitter;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitOpener;
import dev.flinkdelta.source.internal.split.SplitRows;
import dev.flinkdelta.source.internal.split.Splits;
import dev.flinkdelta.source.internal.time.EventTimeEmitter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.UserCodeClassLoader;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

/** A restored reader may yet be given a split that is older than the one in its state. */
class ScanReaderTest {
  private final Task task = new Task();

  @Test
  void aChangelogFinishesNoVersionBeforeTheEnumeratorHasAnswered() throws IOException {
    read(new StepEmitter(), 7, 5);

    assertThat(task.events).startsWith("row 14", "watermark 9", "row 10");
  }

  @Test
  void eventTimeStandsStillInARestoredVersionWithoutStatistics() throws IOException {
    WatermarkStrategy<RowData> strategy =
        WatermarkStrategy.<RowData>forMonotonousTimestamps()
            .withTimestampAssigner((row, unused) -> row.getLong(0));

    read(new EventTimeEmitter(new EventTime(null, strategy), task), 7, 7, 5, 7, 8);

    assertThat(task.events)
        .containsExactly("row 7", "row 7", "row 5", "row 7", "watermark 6", "row 8");
  }

  /** Restores the reader with a split of the first version, and answers it with the others. */
  private void read(RowEmitter emitter, long... versions) throws IOException {
    try (ScanReader reader =
        new ScanReader(task, new OneRowEach(), new ReadCounters(), emitter, Long.MAX_VALUE)) {
      reader.start();
      for (long version : versions) {
        reader.addSplits(List.of(Splits.ofVersion(version)));
        task.asked = false;
        while (!task.asked) {
          reader.isAvailable().join();
          reader.pollNext(task);
        }
      }
    }
  }

  private static final class OneRow implements SplitRows, SplitRows.Batch {
    private final RowData row;
    private boolean read;

    OneRow(FileSplit split) {
      row = GenericRowData.of(split.origin().version());
    }

    @Override
    public Batch next() {
      Batch next = read ? null : this;
      read = true;
      return next;
    }

    @Override
    public int size() {
      return 1;
    }

    @Override
    public RowData row(int index) {
      return row;
    }

    @Override
    public long position(int index) {
      return 0;
    }

    @Override
    public void close() {}
  }

  /** Stands where Flink's operator does, because no job can be made to restore in this order. */
  private static final class Task implements SourceReaderContext, ReaderOutput<RowData> {
    private final List<String> events = new ArrayList<>();
    private long watermark = Long.MIN_VALUE;
    private boolean asked;

    @Override
    public void sendSplitRequest() {
      asked = true;
    }

    @Override
    public void collect(RowData row, long timestamp) {
      events.add("row " + timestamp);
    }

    @Override
    public void collect(RowData row) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void emitWatermark(Watermark next) {
      if (next.getTimestamp() > watermark) {
        watermark = next.getTimestamp();
        events.add("watermark " + watermark);
      }
    }

    @Override
    public SourceReaderMetricGroup metricGroup() {
      return UnregisteredMetricsGroup.createSourceReaderMetricGroup();
    }

    @Override
    public Configuration getConfiguration() {
      return new Configuration();
    }

    @Override
    public String getLocalHostName() {
      return "localhost";
    }

    @Override
    public int getIndexOfSubtask() {
      return 0;
    }

    @Override
    public UserCodeClassLoader getUserCodeClassLoader() {
      throw new UnsupportedOperationException();
    }

    @Override
    public SourceOutput<RowData> createOutputForSplit(String splitId) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void releaseOutputForSplit(String splitId) {}

    @Override
    public void sendSourceEventToCoordinator(SourceEvent event) {}

    @Override
    public void markIdle() {}

    @Override
    public void markActive() {}
  }

  private static final class OneRowEach implements SplitOpener {
    @Override
    public SplitRows open(FileSplit split) {
      return new OneRow(split);
    }

    @Override
    public RoaringBitmap deletedRows(FileSplit split) {
      return new RoaringBitmap();
    }
  }
}
