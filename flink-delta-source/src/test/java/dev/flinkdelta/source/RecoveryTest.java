package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.source.DeltaSource.forBoundedRowData;
import static dev.flinkdelta.source.DeltaSource.forContinuousRowData;
import static dev.flinkdelta.source.Run.inserts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class RecoveryTest {
  @TempDir Path dir;
  @TempDir Path savepoints;

  /** Three files with deletion vectors, each of many row groups and several splits. */
  private ModelTable largeTable() {
    return ModelTable.create(dir, "delta.enableDeletionVectors", "true")
        .withSmallRowGroups()
        .append(ids(0, 10_000))
        .append(ids(10_000, 20_000))
        .append(ids(20_000, 30_000))
        .delete(row -> (Long) row.get(0) % 7 == 0);
  }

  private static void assertSameRows(List<String> actual, List<List<Object>> expected) {
    assertThat(actual.stream().sorted().toList())
        .hasSize(expected.size())
        .isEqualTo(inserts(expected).stream().sorted().toList());
  }

  /** From a remote store, a reader holds several splits at once. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void streamThatFailsInTheMiddleOfFilesGivesEachRowOnce(boolean remote) throws Exception {
    ModelTable table = largeTable();
    Trouble trouble = Trouble.failing(4);
    DeltaSourceBuilder source =
        forContinuousRowData(remote ? table.remotePath() : table.path())
            .option("scan.split-size", "20kb")
            .endingVersion(7);
    Run run = new Run(trouble.after(Run.read(Run.restarting(3), source)));

    table.append(ids(30_000, 31_000)).compact().append(ids(31_000, 32_000));

    assertSameRows(run.finish(), table.rows());
    assertThat(trouble.failuresLeft()).isNotPositive();
  }

  @Test
  void boundedReadRestoredAfterTheTableChangedKeepsItsVersionThroughRescaling() throws Exception {
    ModelTable table = largeTable();
    List<List<Object>> original = table.rows();
    DeltaSourceBuilder source =
        forBoundedRowData(table.remotePath()).option("scan.split-size", "20kb");
    Run first = new Run(Trouble.slow().after(Run.read(Run.environment(3), source)));
    first.await(100);
    String savepoint = first.stop(savepoints);

    table.append(ids(50_000, 50_010)).delete(row -> (Long) row.get(0) % 2 == 0).compact();
    source.option("scan.split-size", "7kb");
    Run second = new Run(Trouble.slow().after(Run.read(Run.restoring(1, savepoint), source)));
    second.await(first.rows().size() + 50);
    savepoint = second.stop(savepoints);
    Run third = new Run(Run.read(Run.restoring(4, savepoint), source));

    assertThat(second.rows()).hasSizeLessThan(original.size());
    assertSameRows(third.finish(), original);
  }

  @Test
  void restoredStreamGoesOnThoughItsStartingVersionIsLongGone() throws Exception {
    ModelTable table = ModelTable.create(dir, "delta.checkpointInterval", "2");
    table.append(ids(0, 1)).append(ids(1, 2)).append(ids(2, 3));
    DeltaSourceBuilder source = forContinuousRowData(table.path()).startingVersion(1);
    Run first = Run.of(source);
    first.await(3);
    String savepoint = first.stop(savepoints);

    Files.delete(commit(0));
    Files.delete(commit(1));
    table.append(ids(3, 4));

    assertSameRows(new Run(Run.read(Run.restoring(3, savepoint), source)).await(4), ids(0, 4));
  }

  @Test
  void streamRestoredOnARecreatedTableStops() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1));
    Run first = Run.of(forContinuousRowData(table.path()));
    first.await(1);
    String savepoint = first.stop(savepoints);

    // The data file stays: a reader may be restored just before its end, and would fail first.
    table.ref().storage().deleteRecursively(table.ref().log().folder());
    ModelTable.create(dir).append(ids(1, 2)).append(ids(2, 3));
    Run second = new Run(Run.read(Run.restoring(2, savepoint), forContinuousRowData(table.path())));

    assertThat(second.failure()).contains(table.path(), "dropped and recreated");
  }

  private Path commit(long version) {
    return dir.resolve("_delta_log/%020d.json".formatted(version));
  }
}
