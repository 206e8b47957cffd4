package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class EventTimeTest {
  @ParameterizedTest(name = "{0} readers, statistics on {1} columns, {2}")
  @CsvSource({
    "1, 32, snapshot",
    "3, 32, snapshot",
    "12, 32, snapshot",
    "2, 0, snapshot",
    "2, 32, commits",
    "3, 32, changelog"
  })
  void backfillOfOverlappingFilesLosesNoRowAndItsWindowsClose(
      int readers, String indexed, String read, @TempDir Path dir) throws Exception {
    ModelTable table = ModelTable.create(dir, "delta.dataSkippingNumIndexedCols", indexed);
    Random random = new Random(readers);
    // Newest first; each second is in two files, and each file is shuffled.
    for (long start = 9000; start >= 0; start -= 1000) {
      List<List<Object>> rows = new ArrayList<>();
      LongStream.range(start, start + 2000).forEach(time -> rows.add(row(time, 1, null)));
      Collections.shuffle(rows, random);
      table.append(rows);
    }
    DeltaSourceBuilder source =
        DeltaSource.forContinuousRowData(table.path()).eventTime("id", Duration.ZERO);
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
                .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
                .reduce((a, b) -> GenericRowData.of(0L, a.getInt(1) + b.getInt(1), null)));

    List<String> counts = new ArrayList<>(Collections.nCopies(10, "+I[0, 2000, null]"));
    counts.set(0, "+I[0, 1000, null]");
    assertThat(run.await(10)).isEqualTo(counts);

    table.append(ModelTable.ids(20_000, 20_050));
    assertThat(run.await(11)).last().isEqualTo("+I[0, 1000, null]");
  }
}
