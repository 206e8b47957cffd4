package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class SourceWatermarkTest {
  @ParameterizedTest(name = "{0} readers, statistics on {1} columns, {2}")
  @CsvSource({"3, 32, snapshot", "2, 0, commits", "3, 32, changelog"})
  void aWindowClosesWhenTheSlowestWriterHasPassedIt(
      int readers, String indexed, String read, @TempDir Path dir) throws Exception {
    ModelTable table = ModelTable.create(dir, "delta.dataSkippingNumIndexedCols", indexed);
    // The rows run far ahead of the watermarks, and the second window lacks a half.
    table.append(ids(500, 600)).append(ids(0, 150)).append(ids(200, 300));
    record(table, "slow", 149);
    record(table, "fast", 599);
    DeltaSourceBuilder source =
        DeltaSource.forContinuousRowData(table.path()).sourceWatermark("id");
    if (read.equals("commits")) {
      source.startingVersion(0);
    }
    DataStream<RowData> events =
        read.equals("changelog")
            ? source.buildChangelog(Run.environment(readers), "t")
            : Run.read(Run.environment(readers), source);
    Run run =
        new Run(
            events
                .map(
                    row -> (RowData) GenericRowData.of(row.getLong(0) / 100, 1, null),
                    events.getType())
                .windowAll(TumblingEventTimeWindows.of(Duration.ofMillis(100)))
                .reduce(
                    (a, b) -> GenericRowData.of(a.getLong(0), a.getInt(1) + b.getInt(1), null)));
    assertThat(run.await(1)).containsExactly("+I[0, 100, null]");

    table.append(ids(150, 175)).append(ids(175, 200));
    record(table, "slow", 299);

    assertThat(run.await(3))
        .containsExactly("+I[0, 100, null]", "+I[1, 100, null]", "+I[2, 100, null]");
  }

  private static void record(ModelTable table, String writer, long watermark) {
    table.commit("WRITE", new WriterWatermark(writer, watermark, 1, Long.MAX_VALUE).actions());
  }
}
