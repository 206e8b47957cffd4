package dev.flinkdelta.rows.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class NewPositionsTest {
  @ParameterizedTest
  @ValueSource(doubles = {0, 0.0001, 0.05, 0.5, 0.999, 1})
  void rowsThatAreCopiedFollowEachOther(double skippedShare) {
    Random random = new Random(7);
    int rows = 200_000;
    RoaringBitmap skipped = new RoaringBitmap();
    long[] expected = new long[rows];
    long next = 1_000;
    for (int position = 0; position < rows; position++) {
      // The last rows lie beyond the bitmap.
      if (position < 150_001 && random.nextDouble() < skippedShare) {
        skipped.add(position);
        expected[position] = NewPositions.SKIPPED;
      } else {
        expected[position] = next++;
      }
    }
    skipped.runOptimize();

    NewPositions positions = new NewPositions(1_000, skipped);

    assertThat(IntStream.range(0, rows).mapToLong(positions::of).toArray()).isEqualTo(expected);
    assertThat(positions.of(RoaringBitmap.bitmapOfRange(0, rows)))
        .isEqualTo(RoaringBitmap.bitmapOfRange(1_000, next));
  }
}
