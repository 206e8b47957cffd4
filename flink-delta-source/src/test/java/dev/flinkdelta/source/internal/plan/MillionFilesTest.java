package dev.flinkdelta.source.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Takes a minute, so it runs only with {@code -Dlarge=true}. */
@EnabledIfSystemProperty(named = "large", matches = "true")
class MillionFilesTest {
  private static final int COMMITS = 20;
  private static final int FILES_PER_COMMIT = 50_000;
  private static final String STATS =
      """
      {"numRecords":10,"minValues":{"id":%d,"v":0},"maxValues":{"id":2000000,"v":9},\
      "nullCount":{"id":0,"v":0}}""";

  @Test
  void millionFilesArePlannedInEventTimeOrderInASmallHeap(@TempDir Path dir) throws Exception {
    ModelTable table =
        new ModelTable(
            dir, ModelTable.SCHEMA, List.of("p"), "delta.checkpointInterval", "" + COMMITS);
    for (int commit = 0; commit < COMMITS; commit++) {
      table.commit(
          "WRITE", IntStream.range(0, FILES_PER_COMMIT).mapToObj(MillionFilesTest::file).toList());
    }
    Path output = dir.resolve("output");

    Process planning =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx128m",
                "-cp",
                System.getProperty("java.class.path"),
                MillionFilesTest.class.getName(),
                table.path())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();

    assertThat(planning.waitFor()).as(Files.readString(output)).isZero();
    assertThat(Files.readString(output)).contains("1000000 splits");
  }

  public static void main(String[] arguments) throws IOException {
    TableRef table = TableRef.of(arguments[0]);
    ScanSpec spec =
        LogAccess.open(table, ReadOptions.ofBuilder(table, Map.of(), false, ZoneOffset.UTC))
            .select(List.of());
    spec = spec.with(spec.query().withEventTime(EventTime.of(spec, "id", Duration.ZERO)));
    long splits = 0;
    try (SplitPlanner planner = new LogPlanner(spec, ScanRanges.start(spec))) {
      SplitPlanner.Page page;
      do {
        page = planner.next(1000);
        for (var split : page.splits()) {
          assertThat(split.file().minEventTime()).isEqualTo(splits++ / COMMITS);
        }
      } while (page.status() != SplitPlanner.Status.FINISHED);
    }
    System.out.println(splits + " splits");
  }

  private static AddFile file(int index) {
    String partition = "day-" + index % 1000;
    return AddFile.of(
        "p=" + partition + "/part-" + UUID.randomUUID() + ".snappy.parquet",
        Map.of("p", partition),
        1 << 20,
        0,
        STATS.formatted(index));
  }
}
