package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.rows.internal.files.KeyRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BinsTest {
  private static final long TARGET = 128 << 20;

  private int names;

  @ParameterizedTest
  @ValueSource(ints = {1, 300, 20_000})
  void aLongStreamKeepsFewSmallFilesAndRewritesEachRowFewTimes(int meanRows) {
    Random random = new Random(meanRows);
    List<AddFile> table = new ArrayList<>();
    long written = 0;
    long rewritten = 0;
    for (int commit = 0; commit < 5_000; commit++) {
      int rows = 1 + random.nextInt(2 * meanRows - 1);
      written += rows;
      table.add(file("p", rows));
      for (List<AddFile> bin : Bins.due(table, TARGET, 16)) {
        long merged = bin.stream().mapToLong(file -> file.numRecords().orElseThrow()).sum();
        rewritten += merged;
        table.removeAll(bin);
        table.add(file("p", merged));
      }
      assertThat(table.stream().filter(file -> file.size() < TARGET / 2).count()).isLessThan(24);
    }
    double rowsOfTheLargestFile = Math.min(written, TARGET / 40.0);
    assertThat((double) rewritten / written)
        .isLessThan(1 + Math.log(rowsOfTheLargestFile / meanRows) / Math.log(Bins.GROWTH));
  }

  @Test
  void aLargeFileIsPurgedOnceAThirdOfItIsDeleted() {
    AddFile few = deleted(file("p", 3_000_000), 999_999);
    AddFile many = deleted(file("p", 3_000_000), 1_000_000);
    assertThat(Bins.due(List.of(few, many), TARGET, 16)).containsExactly(List.of(many));
  }

  @Test
  void aFileIsRewrittenOnceThatSavesItsBytesInVectorsOrForALargeOneFourTimesAsMany() {
    AddFile large = deleted(file("a", 3_000_000), 50_000);
    AddFile small = deleted(file("b", 10_000), 500);
    AddFile tiny = deleted(file("c", 10), 5);
    List<AddFile> files = List.of(large, small, tiny);
    assertThat(Bins.withCostlyVectors(List.of(), files, file -> file.size() * 9 / 10, TARGET))
        .isEmpty();
    assertThat(Bins.withCostlyVectors(List.of(), files, AddFile::size, TARGET))
        .containsExactly(List.of(small));
    assertThat(Bins.withCostlyVectors(List.of(), List.of(large), file -> 3 * file.size(), TARGET))
        .isEmpty();
    assertThat(
            Bins.withCostlyVectors(List.of(List.of(small)), files, file -> 4 * file.size(), TARGET))
        .containsExactly(List.of(small), List.of(large));
  }

  @Test
  void keyRangesStayApart() {
    List<AddFile> files = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      files.add(new KeyRange("k", i % 2, i % 2).tag(file("p", 10)));
    }
    assertThat(Bins.due(files, TARGET, 4))
        .hasSize(2)
        .allSatisfy(bin -> assertThat(bin.stream().map(KeyRange::of).distinct()).hasSize(1));
    assertThat(Bins.all(files, TARGET)).isEqualTo(Bins.due(files, TARGET, 4));
  }

  @Test
  void optimizeLeavesAloneWhatItCannotImprove() {
    AddFile holed = deleted(file("c", 4_000_000), 1);
    List<AddFile> files = List.of(file("a", 10), file("b", 2_000_000), file("b", 2_000_000), holed);
    assertThat(Bins.all(files, TARGET)).containsExactly(List.of(holed));
  }

  private AddFile file(String partition, long rows) {
    names++;
    String stats = "{\"numRecords\":" + rows + "}";
    return AddFile.of("f" + names, Map.of("p", partition), 2_000 + 40 * rows, names, stats);
  }

  private static AddFile deleted(AddFile file, long count) {
    return file.withDeletionVector(
        new DeletionVector("i", "", null, 0, count), file.numRecords().orElseThrow());
  }
}
