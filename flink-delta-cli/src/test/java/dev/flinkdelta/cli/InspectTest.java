package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.format.testing.ModelTable;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InspectTest {
  @Test
  void runningTheAdviceLeavesATableThatNeedsNothing(@TempDir Path dir) {
    String script =
        """
        CREATE TABLE t (id BIGINT) WITH ('delta.enableDeletionVectors' = 'true');
        CREATE TEMPORARY TABLE ids (id BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '100',
          'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '100');
        SET parallelism.default = 1;
        INSERT INTO t /*+ OPTIONS('sink.parallelism' = '10') */ SELECT * FROM ids;
        DELETE FROM t WHERE id <= 5""";
    assertThat(Run.of("sql", "-w", dir.toString(), "--format", "json", "-e", script).lines())
        .isEmpty();

    Run before = Run.of("inspect", "t", "-w", dir.toString());
    String advice =
        before.lines().stream().filter(line -> line.endsWith(";")).collect(Collectors.joining());
    Run upkeep = Run.of("sql", "--format", "json", "-w", dir.toString(), "-e", advice);
    Run after = Run.of("inspect", dir.resolve("t").toString());

    assertThat(before.out())
        .contains("95 live, 5 deleted but still stored (5.0%)", "3 commits", "checkpoint 1")
        .containsPattern("< 64 KB +10 #+");
    assertThat(upkeep.lines()).singleElement().asString().contains("\"num_added_files\":1");
    assertThat(after.out()).contains("95 live, 0 deleted", "Nothing needs doing.");
  }

  @Test
  void verifyNamesAMissingFileAndTheRepair(@TempDir Path dir) {
    Logs.append(Logs.create(dir), 1);

    Run run = Run.of("inspect", dir.toString(), "--verify");

    assertThat(run.exit()).isOne();
    assertThat(run.out()).contains(dir + "/f1 is missing", "FSCK REPAIR TABLE delta.`" + dir + "`");
    assertThat(
            Run.of("sql", "--format", "json", "-e", "FSCK REPAIR TABLE delta.`" + dir + "` DRY RUN")
                .out())
        .contains("/f1\",\"dataFileMissing\":true");
  }

  @Test
  void theWatermarkIsShownWithTheWritersThatHoldIt(@TempDir Path dir) {
    ModelTable.create(dir)
        .commit("WRITE", new WriterWatermark("slow", 1_000, 1, 9).actions())
        .commit("WRITE", new WriterWatermark("fast", 2_000, 2, 9).actions());

    assertThat(Run.of("inspect", dir.toString()).out())
        .contains("complete until 1970-01-01T00:00:01Z", "fast  at 1970-01-01T00:00:02Z")
        .doesNotContain("flink-watermark");
  }

  @Test
  void aFolderWithoutATableIsAnError(@TempDir Path dir) {
    assertThat(Run.of("inspect", dir.toString()).error()).contains("no Delta table");
  }
}
