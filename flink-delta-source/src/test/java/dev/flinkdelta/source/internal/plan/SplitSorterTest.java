package dev.flinkdelta.source.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SplitSorterTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 16, 17, 500})
  void randomSplitsComeBackWholeAndInOrderHoweverManyRunsAreSpilled(int count) throws IOException {
    Random random = new Random(count);
    List<FileSplit> added = new ArrayList<>();
    List<FileSplit> polled = new ArrayList<>();
    try (SplitSorter sorter = new SplitSorter(16)) {
      for (int i = 0; i < count; i++) {
        added.add(split(random));
        sorter.add(added.get(i));
      }
      for (FileSplit split = sorter.poll(); split != null; split = sorter.poll()) {
        polled.add(split);
        assertThat(sorter.size()).isEqualTo(count - polled.size());
      }
    }

    added.sort(FileSplit.ORDER);
    assertThat(polled).isEqualTo(added);
  }

  private static FileSplit split(Random random) {
    return new FileSplit(
        new SplitOrigin(
            SplitOrigin.Kind.values()[random.nextInt(3)],
            random.nextInt(2),
            random.nextLong(),
            random.nextLong()),
        new DataFile(
            "ä😀" + random.nextLong(),
            random.nextInt(1000),
            Collections.singletonMap("p", random.nextBoolean() ? null : "x" + random.nextInt()),
            random.nextInt(5)),
        new RowSelection(
            RowSelection.Kind.values()[random.nextInt(3)], vector(random), vector(random)),
        random.nextInt(10),
        random.nextInt(1000),
        random.nextInt(1000));
  }

  private static @Nullable DeletionVector vector(Random random) {
    return switch (random.nextInt(50)) {
      case 0 -> new DeletionVector("i", "z".repeat(70_000), null, 56_000, 9);
      case 1, 2, 3 -> new DeletionVector("u", "name", random.nextInt(2), 40, 3);
      default -> null;
    };
  }
}
