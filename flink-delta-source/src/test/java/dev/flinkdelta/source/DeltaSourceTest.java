package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.format.testing.ModelTable.row;
import static dev.flinkdelta.source.DeltaSource.forBoundedRowData;
import static dev.flinkdelta.source.DeltaSource.forContinuousRowData;
import static dev.flinkdelta.source.Run.inserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class DeltaSourceTest {
  @TempDir Path dir;

  @Test
  void boundedReadTakesItsSchemaFromTheLog() throws Exception {
    ModelTable table = new ModelTable(dir, ModelTable.SCHEMA, List.of("p")).append(ids(0, 4));

    assertThat(Run.of(forBoundedRowData(table.path()).columnNames("P", "id")).finish())
        .containsExactlyInAnyOrder("+I[p0, 0]", "+I[p1, 1]", "+I[p2, 2]", "+I[p0, 3]");
  }

  @Test
  void timeTravelHasTheSchemaOfItsVersion() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 2));
    table.alter(m -> m.withSchema(m.schema().add(new StructField("x", PrimitiveType.DATE, true))));
    table.append(ids(2, 4));

    assertThat(Run.of(forBoundedRowData(table.path()).versionAsOf(1)).finish())
        .containsExactlyElementsOf(inserts(ids(0, 2)));
  }

  @Test
  void streamGivesTheSnapshotThenEachCommitAndNothingForACompaction() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 5));
    Run run = Run.of(forContinuousRowData(table.path()).endingVersion(4));
    run.await(5);

    table.append(ids(5, 10)).compact().append(ids(10, 15)).append(ids(15, 20));

    assertThat(run.finish()).containsExactlyInAnyOrderElementsOf(inserts(ids(0, 15)));
  }

  @Test
  void addedColumnDoesNotStopAStream() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1));
    Run run = Run.of(forContinuousRowData(table.path()));

    table.alter(m -> m.withSchema(m.schema().add(new StructField("x", PrimitiveType.LONG, true))));
    table.append(List.of(row(1L, 0, "p1", 7L)));

    assertThat(run.await(2)).containsExactlyInAnyOrderElementsOf(inserts(ids(0, 2)));
  }

  @Test
  void refusedCommitEndsTheJobForGoodAfterTheRowsBeforeIt() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 5));
    Run run =
        new Run(
            Trouble.slow().after(Run.read(Run.restarting(2), forContinuousRowData(table.path()))));
    run.awaitCheckpoint();

    table.append(ids(5, 300)).update(row -> row.get(0).equals(1L), 1);

    assertThat(run.failure()).contains(table.path(), "version 3 (UPDATE", "'ignoreChanges'");
    assertThat(run.rows()).containsExactlyInAnyOrderElementsOf(inserts(ids(0, 300)));
  }

  @Test
  void changeFeedDescribesEachChange() throws Exception {
    ModelTable table = ModelTable.create(dir, "delta.enableChangeDataFeed", "true");
    table.append(ids(0, 2)).update(row -> row.get(0).equals(1L), 5).delete(row -> true);

    DeltaSourceBuilder feed =
        forBoundedRowData(table.path())
            .readChangeFeed(true)
            .endingVersion(2)
            .columnNames("_commit_version", "id", "_change_type", "v");

    assertThat(Run.of(feed).finish())
        .containsExactlyInAnyOrder(
            "+I[1, 0, insert, 0]",
            "+I[1, 1, insert, 0]",
            "+I[2, 1, update_preimage, 0]",
            "+I[2, 1, update_postimage, 5]");
  }

  @Test
  void lineageNamesTheTable() {
    ModelTable table = ModelTable.create(dir);

    LineageDataset dataset =
        forBoundedRowData(table.path()).build().getLineageVertex().datasets().get(0);

    assertThat(dataset.namespace() + ":" + dataset.name()).isEqualTo("file:" + dir);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          versionAsOf=7                        | it has versions 0 to 1
          timestampAsOf=2001-01-01             | it has versions 0 to 1, from
          timestampAsOf=yesterday              | 'timestampAsOf' is not a time
          startingVersion=2                    | its log has versions 0 to 1
          startingVersion=-1                   | Give a version, or 'latest'
          startingTimestamp=2999-01-01         | its log has versions 0 to 1
          startingVersion=1 endingVersion=0    | the end is before the start
          endingVersion=1                      | needs 'startingVersion'
          versionAsOf=1 startingVersion=0      | 'versionAsOf' and 'startingVersion' exclude
          versionAsOf=1 readChangeFeed=true    | 'versionAsOf' and 'readChangeFeed' exclude
          scan.changelog=true                  | Call buildChangelog
          mode=streaming                       | 'mode' contradicts
          versionOf=1                          | Did you mean 'versionAsOf'
          """)
  void badOptionsAreRefusedBeforeAJobStarts(String options, String message) {
    DeltaSourceBuilder builder = forBoundedRowData(ModelTable.create(dir).append(ids(0, 1)).path());
    for (String option : options.split(" ", -1)) {
      String[] parts = option.split("=", 2);
      builder.option(parts[0], parts[1]);
    }

    assertThatThrownBy(builder::build)
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining(message);
  }
}
