package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.rows.internal.files.KeyRange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CubePlannerTest {
  private static final long TARGET = 1_000_000;
  private static final long ROW_BYTES = 10;
  private static final Metadata BY_ID = clusteredBy("id");

  private final List<AddFile> files = new ArrayList<>();
  private long names;
  private long rewritten;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aStreamRewritesEachRowAFewTimesAndLeavesFewUnfinishedFiles(long seed) throws IOException {
    Random random = new Random(seed);
    long rows = 0;
    for (int checkpoint = 0; checkpoint < 3_000; checkpoint++) {
      rows += append(500 + random.nextInt(1_000));
      for (List<AddFile> cube : CubePlanner.due(BY_ID, files, TARGET, 16, file -> false)) {
        assertThat(cube.stream().mapToLong(AddFile::size).sum()).isLessThan(20 * TARGET);
        cluster(BY_ID, cube);
      }
      assertThat(files.stream().filter(file -> file.size() < TARGET / 2).count()).isLessThan(20);
    }
    // Once to be clustered, and then a fourfold growth from 2,000 rows up to four full files.
    assertThat(rewritten).isBetween(rows, 5 * rows);
  }

  @Test
  void aStreamTakesOnABacklogOneCubeAtATime() {
    IntStream.range(0, 100).forEach(i -> append(TARGET / ROW_BYTES));
    AddFile newest = files.get(99);

    List<List<AddFile>> cubes = CubePlanner.due(BY_ID, files, TARGET, 1_000, file -> false);

    assertThat(cubes).extracting(List::size).containsExactly(16, 4);
    assertThat(cubes.get(1)).contains(newest);
  }

  @Test
  void aStreamKeepsKeyRangesApart() {
    IntStream.range(0, 8).forEach(i -> files.add(new KeyRange("k", i % 2, i % 2).tag(file(10))));

    assertThat(CubePlanner.due(BY_ID, files, TARGET, 4, file -> false))
        .hasSize(2)
        .allSatisfy(cube -> assertThat(cube.stream().map(KeyRange::of).distinct()).hasSize(1));
  }

  @Test
  void optimizeAfterEachSmallAppendRewritesLittleAndKeepsFewCubes() throws IOException {
    append(1_000_000);
    optimize(BY_ID);
    rewritten = 0;
    for (int day = 0; day < 64; day++) {
      append(10_000);
      optimize(BY_ID);
      assertThat(CubePlanner.incremental(BY_ID, files)).isEmpty();
      assertThat(files.stream().map(ZCube::idOf).distinct().count()).isLessThanOrEqualTo(7);
    }
    // Half of the new rows at each of six doublings, besides their first rewrite.
    assertThat(rewritten).isEqualTo(4 * 640_000);
  }

  @Test
  void onlyFullTakesFilesOfOtherColumnsOrOfAnotherImplementation() throws IOException {
    Metadata byV = clusteredBy("v");
    append(100);
    optimize(BY_ID);
    files.add(file(100).withClusteringProvider("other"));
    append(1_000);

    assertThat(CubePlanner.incremental(byV, files)).containsExactly(List.of(files.get(2)));
    assertThat(CubePlanner.full(byV, files)).containsExactly(List.copyOf(files));
    cluster(byV, List.copyOf(files));
    assertThat(CubePlanner.full(byV, files)).isEmpty();
  }

  private void optimize(Metadata table) throws IOException {
    for (List<AddFile> cube : CubePlanner.incremental(table, files)) {
      cluster(table, cube);
    }
  }

  private void cluster(Metadata table, List<AddFile> inputs) throws IOException {
    ZSample.Size size = ZSample.Size.of(inputs, TARGET);
    rewritten += size.rows();
    List<AddFile> outputs =
        IntStream.range(0, size.files())
            .mapToObj(i -> file((size.rows() + i) / size.files()))
            .toList();
    Rewrite rewrite =
        new Rewrite(
            inputs,
            List.of(new Rewrite.Output(outputs, new RowOrigins(TableRef.of("/unused")).finish())));
    files.removeAll(inputs);
    files.addAll(new ZCube(table).mark(rewrite).outputs().get(0).files());
  }

  private long append(long rows) {
    files.add(file(rows));
    return rows;
  }

  private AddFile file(long rows) {
    names++;
    return AddFile.of(
        "f" + names, Map.of(), ROW_BYTES * rows, names, "{\"numRecords\":" + rows + "}");
  }

  private static Metadata clusteredBy(String column) {
    return Metadata.create(ModelTable.SCHEMA, List.of(), Map.of())
        .withClustering(new Clustering(List.of(ColumnPath.of(column))));
  }
}
