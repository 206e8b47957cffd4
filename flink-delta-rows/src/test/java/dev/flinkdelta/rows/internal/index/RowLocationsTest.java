package dev.flinkdelta.rows.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class RowLocationsTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 64, 1000, 200_000})
  void rowsDeletedInAnyOrderComeOutByFile(int deletes) {
    Random random = new Random(deletes);
    RowLocations locations = new RowLocations();
    List<LiveFile> files = new ArrayList<>();
    long[] starts = new long[300];
    for (int i = 0; i < starts.length; i++) {
      files.add(new LiveFile("f" + i, AddFile.of("f" + i, Map.of(), 1, 1, null), 0, true));
      starts[i] = locations.place(files.get(i));
    }
    Map<LiveFile, RoaringBitmap> expected = new HashMap<>();
    for (int i = 0; i < deletes; i++) {
      int file = random.nextInt(starts.length);
      int position = random.nextInt(Integer.MAX_VALUE) >> random.nextInt(Integer.SIZE);
      locations.delete(starts[file] + position);
      expected.computeIfAbsent(files.get(file), absent -> new RoaringBitmap()).add(position);
    }

    assertThat(locations.takeDeleted()).isEqualTo(expected);
    assertThat(locations.takeDeleted()).isEmpty();
  }
}
