package dev.flinkdelta.source.internal.plan;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogPlannerTest {
  @TempDir Path dir;

  @ParameterizedTest(name = "{0} after {1}, vectors {2}")
  @CsvSource({
    "ignoreDeletes, delete all, false, 9",
    "ignoreDeletes, delete one, true, 9",
    "ignoreDeletes, delete one, false, 'changes rows'",
    "ignoreDeletes, update one, true, 'changes rows'",
    "ignoreChanges, update one, false, 0 1 2 9",
    "ignoreChanges, update one, true, 1 9",
    "skipChangeCommits, update one, false, 9",
    "skipChangeCommits, delete all, false, 9",
    "readChangeFeed, delete all, false, 'was off at version 2'",
    "'', delete all, false, 'deletes rows'",
    "'', delete one, true, 'deletes rows'"
  })
  void commitThatRemovesRowsIsTreatedAsTheOptionsSay(
      String option, String change, String vectors, String outcome) throws IOException {
    ModelTable table = ModelTable.create(dir, "delta.enableDeletionVectors", vectors);
    table.append(ids(0, 3));
    switch (change) {
      case "delete all" -> table.delete(row -> true);
      case "delete one" -> table.delete(row -> row.get(0).equals(1L));
      default -> table.update(row -> row.get(0).equals(1L), 5);
    }
    table.append(ids(9, 10));
    Scan scan =
        option.isEmpty()
            ? Scan.stream(table, "startingVersion", "2")
            : Scan.stream(table, "startingVersion", "2", option, "true");

    if (Character.isDigit(outcome.charAt(0))) {
      assertThat(scan.ids()).isEqualTo(outcome);
    } else {
      assertThatThrownBy(scan::ids).hasMessageContainingAll(outcome, "version 2", table.path());
    }
  }

  @Test
  void startsAndEndsByVersionOrTime() throws IOException {
    ModelTable table = ModelTable.create(dir).append(ids(1, 2)).append(ids(2, 3)).append(ids(3, 4));
    for (int version = 0; version <= 3; version++) {
      Instant time = Instant.parse("2024-01-1" + version + "T00:00:00Z");
      Files.setLastModifiedTime(commit(version), FileTime.from(time));
    }

    assertThat(Scan.stream(table, "startingVersion", "2").ids()).isEqualTo("2 3");
    assertThat(Scan.stream(table, "startingTimestamp", "2024-01-12").ids()).isEqualTo("2 3");
    assertThat(Scan.stream(table, "startingTimestamp", "2024-01-12 00:00:00.001").ids())
        .isEqualTo("3");
    assertThat(Scan.stream(table, "startingTimestamp", Instant.now().toString()).ids()).isEmpty();
    assertThatThrownBy(() -> Scan.stream(table, "startingTimestamp", "2999-01-01"))
        .hasMessageContaining("its log has versions 0 to 3");
    assertThat(Scan.stream(table, "startingTimestamp", "1999-01-01").ids()).isEqualTo("1 2 3");
    assertThat(Scan.stream(table, "timestampAsOf", "2024-01-12T01:00:00+02:00").next(1))
        .allMatch(split -> split.origin().version() == 1);
    assertThat(Scan.stream(table, "startingVersion", "0", "endingTimestamp", "2024-01-12").ids())
        .isEqualTo("1 2");
  }

  @Test
  void latestMeansTheCommitsAfterPlanningEvenIfTheJobStartsLate() throws IOException {
    ModelTable table = ModelTable.create(dir).append(ids(1, 2));
    Scan planned = Scan.stream(table, "startingVersion", "latest");
    table.append(ids(2, 3));

    assertThat(planned.restartedWithoutState().ids()).isEqualTo("2");
  }

  @Test
  void resumesAtAnySplitThoughTheLogWasCheckpointedMeanwhile() throws IOException {
    Random random = new Random(1);
    ModelTable table = ModelTable.create(dir, "delta.checkpointInterval", "3");
    table.commit("WRITE", files(random, 20)).commit("WRITE", files(random, 20));
    Scan whole = Scan.stream(table, "scan.split-size", "100b");
    List<FileSplit> all = new ArrayList<>(whole.next(5));
    table.commit("WRITE", files(random, 10)).commit("WRITE", files(random, 10));
    all.addAll(whole.next(Integer.MAX_VALUE));

    assertThat(all).isSortedAccordingTo(FileSplit.ORDER).allMatch(split -> split.length() <= 100);
    assertThat(all.stream().mapToLong(FileSplit::length).sum())
        .isEqualTo(table.snapshot().files().toList().stream().mapToLong(AddFile::size).sum());
    for (int done = 1; done <= all.size(); done += 1 + random.nextInt(4)) {
      assertThat(whole.resumedAt(Cursor.after(all.get(done - 1))).next(Integer.MAX_VALUE))
          .extracting(FileSplit::splitId)
          .isEqualTo(all.stream().skip(done).map(FileSplit::splitId).toList());
    }
  }

  @Test
  void limitPlansOnlyTheFilesThatItsLiveRowsNeed() throws IOException {
    ModelTable table = ModelTable.create(dir, "delta.enableDeletionVectors", "true");
    for (int file = 0; file < 6; file++) {
      table.append(ids(10 * file, 10 * file + 10));
    }
    table.delete(row -> (Long) row.get(0) % 10 >= 4);

    assertThat(Scan.stream(table).limitedTo(10).rows()).hasSize(12);
  }

  @Test
  void streamWhoseNextVersionWasCleanedUpNamesIt() throws IOException {
    ModelTable table = ModelTable.create(dir, "delta.checkpointInterval", "4").append(ids(0, 1));
    Scan scan = Scan.stream(table);
    assertThat(scan.ids()).isEqualTo("0");

    table.append(ids(1, 2)).append(ids(2, 3)).append(ids(3, 4));
    for (int version = 0; version <= 3; version++) {
      Files.delete(commit(version));
    }

    assertThatThrownBy(scan::ids).hasMessageContainingAll("Version 2", table.path());
    assertThatThrownBy(scan.resumedAt(Cursor.atCommit(2))::ids).hasMessageContaining("Version 2");
  }

  @Test
  void commitsBeforeTheOldestCheckpointCanStillBeStreamed() throws IOException {
    ModelTable table = ModelTable.create(dir, "delta.checkpointInterval", "3");
    table.append(ids(1, 2)).append(ids(2, 3)).append(ids(3, 4)).append(ids(4, 5));
    Files.delete(commit(0));
    Files.delete(commit(1));

    assertThat(Scan.stream(table, "startingVersion", "2").ids()).isEqualTo("2 3 4");
    assertThatThrownBy(() -> Scan.stream(table, "startingTimestamp", "2001-01-01"))
        .hasMessageContaining("its log has versions 2 to 4");
  }

  @Test
  void tableRecreatedUnderAStreamStopsItThoughItHasTheNextVersion() throws IOException {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1));
    Scan scan = Scan.stream(table);
    assertThat(scan.ids()).isEqualTo("0");

    table.ref().storage().deleteRecursively(table.ref().root());
    ModelTable.create(dir).append(ids(1, 500)).append(ids(2, 3));

    assertThatThrownBy(scan::ids).hasMessageContainingAll(table.path(), "recreated");
  }

  @Test
  void truncatedCommitIsAnErrorThatNamesItsFile() throws IOException {
    ModelTable table = ModelTable.create(dir);
    Scan scan = Scan.stream(table);
    table.append(ids(0, 1));
    String text = Files.readString(commit(1));
    Files.writeString(commit(1), text.substring(0, text.length() - 30));

    assertThatThrownBy(scan::ids).hasMessageContaining(commit(1).toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "drop | column `v` was dropped",
        "rename | column `v` was renamed to `w`",
        "widen | the type of column `v` changed from INT to BIGINT",
        "replace | column `v` was replaced by another of that name",
        "partition | the partition columns changed from [] to [p]"
      })
  void incompatibleSchemaChangeStopsAStreamThatReadsTheColumn(String change, String message)
      throws IOException {
    ModelTable table =
        ModelTable.create(
            dir, "delta.columnMapping.mode", "name", "delta.enableTypeWidening", "true");
    Scan scan = Scan.stream(table.append(ids(0, 1)));
    Scan others = scan.selecting("id");
    table.alter(alteration(change));

    assertThatThrownBy(scan::ids)
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll("version 2", message);
    if (!change.equals("partition")) {
      assertThat(others.ids()).isEqualTo("0");
    }
  }

  @Test
  void commitsFromBeforeARenameOrWideningAreReadWithTheNewSchema() throws IOException {
    ModelTable table =
        ModelTable.create(
            dir, "delta.columnMapping.mode", "name", "delta.enableTypeWidening", "true");
    table.append(List.of(ModelTable.row(1L, 7, "a"))).alter(alteration("widen"));
    table.alter(alteration("rename"));

    assertThat(Scan.stream(table, "startingVersion", "0").rows()).containsExactly("+I[1, 7, a]");
  }

  @Test
  void changesComeFromVectorDifferencesInBothDirections() throws IOException {
    ModelTable table = ModelTable.create(dir, "delta.enableDeletionVectors", "true");
    table.append(ids(0, 4)).delete(row -> row.get(0).equals(1L));
    AddFile before = table.files().get(0);
    AddFile after = table.delete(row -> row.get(0).equals(2L)).files().get(0);
    table.commit("RESTORE", List.of(after.remove(0, true), before));

    assertThat(Scan.stream(table, "scan.changelog", "true", "startingVersion", "2").rows())
        .containsExactly("-D[1, 0, p1]", "-D[2, 0, p2]", "+I[2, 0, p2]");
  }

  @Test
  void removeOfAnOldWriterGetsItsPartitionFromTheVersionBefore() throws IOException {
    ModelTable table = new ModelTable(dir, ModelTable.SCHEMA, List.of("p")).append(ids(1, 2));
    String path = table.files().get(0).path();
    table.commit(
        "DELETE",
        List.of(new RemoveFile(path, Map.of(), -1, 0, true, null, Map.of(), null, null, null)));

    assertThat(Scan.stream(table, "scan.changelog", "true", "startingVersion", "2").rows())
        .containsExactly("-D[1, 0, p1]");
  }

  private static UnaryOperator<Metadata> alteration(String change) {
    return metadata -> {
      List<StructField> fields = new ArrayList<>(metadata.schema().fields());
      switch (change) {
        case "drop" -> fields.remove(1);
        case "rename" -> fields.set(1, fields.get(1).withName("w"));
        case "widen" -> fields.set(1, fields.get(1).withType(PrimitiveType.LONG));
        case "replace" -> fields.set(1, new StructField("v", PrimitiveType.INTEGER, true));
        default -> {
          return metadata.withSchema(metadata.schema(), List.of("p"));
        }
      }
      return metadata.withSchema(new StructType(fields));
    };
  }

  private static List<AddFile> files(Random random, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> AddFile.of("f" + random.nextLong(), Map.of(), random.nextInt(350), 0, null))
        .toList();
  }

  private Path commit(long version) {
    return dir.resolve("_delta_log/%020d.json".formatted(version));
  }
}
