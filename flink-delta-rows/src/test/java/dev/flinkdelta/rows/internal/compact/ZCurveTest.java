package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class ZCurveTest {
  private static final int FILES = 200;
  private static final int CELLS = 4;

  private final Random random = new Random(7);

  @Test
  void keysSortAsTheirValuesDo() {
    assertOrder(random::nextLong);
    assertOrder(() -> random.nextInt(5) - 2);
    assertOrder(() -> Double.longBitsToDouble(random.nextLong()));
    assertOrder(() -> Float.intBitsToFloat(random.nextInt()));
    assertOrder(
        () -> TimestampData.fromEpochMillis(random.nextInt(5) - 2, random.nextInt(3) * 1000));
    assertOrder(
        () -> StringData.fromString("aé😀".substring(0, random.nextInt(3)) + random.nextInt(9)));
    assertOrder(
        () -> {
          BigInteger unscaled = new BigInteger(random.nextInt(126), random);
          return DecimalData.fromBigDecimal(
              new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), 2), 38, 2);
        });
  }

  @Test
  void skewedNumbersAndStringsWithALongPrefixClusterWell() {
    List<byte[][]> points =
        points(
            () -> Math.exp(10 * random.nextGaussian()),
            () -> StringData.fromString("https://example.org/" + random.nextInt()));
    List<List<byte[][]>> files = cut(points);

    assertThat(files)
        .hasSize(FILES)
        .allSatisfy(file -> assertThat(file.size()).isBetween(120, 400));
    List<byte[][][]> boxes = files.stream().map(ZCurveTest::box).toList();
    for (byte[][] probe : points.subList(0, 300)) {
      assertThat(boxes.stream().filter(box -> holds(box, probe, 0)).count())
          .isLessThanOrEqualTo(20);
      assertThat(boxes.stream().filter(box -> holds(box, probe, 1)).count())
          .isLessThanOrEqualTo(20);
      assertThat(boxes.stream().filter(box -> holds(box, probe, 0) && holds(box, probe, 1)))
          .hasSize(1);
    }
  }

  @Test
  void equalRowsStillFillFilesEvenly() {
    List<List<byte[][]>> files = cut(points(() -> null, () -> random.nextInt(100) == 0 ? 1 : 0));

    assertThat(files)
        .hasSize(FILES)
        .allSatisfy(file -> assertThat(file.size()).isBetween(120, 400));
  }

  @Test
  void aSampleSmallerThanTheCurveStillPlacesEveryPoint() {
    List<byte[][]> points = points(random::nextLong, random::nextLong).subList(0, 100);
    ZCurve curve = new ZCurve(points.subList(0, 1), 3, CELLS);

    assertThat(points).map(curve::cellOf).allMatch(cell -> cell >= 0 && cell < 3 * CELLS);
  }

  private <T extends Comparable<T>> void assertOrder(Supplier<T> values) {
    for (int i = 0; i < 2000; i++) {
      T left = values.get();
      T right = values.get();
      assertThat(Integer.signum(Arrays.compareUnsigned(ZPoints.key(left), ZPoints.key(right))))
          .as("%s and %s", left, right)
          .isEqualTo(Integer.signum(left.compareTo(right)));
    }
  }

  private List<byte[][]> points(Supplier<Object> first, Supplier<Object> second) {
    List<byte[][]> points = new ArrayList<>();
    for (int i = 0; i < 250 * FILES; i++) {
      points.add(
          new byte[][] {
            ZPoints.key(first.get()), ZPoints.key(second.get()), ZPoints.key(random.nextLong())
          });
    }
    return points;
  }

  /** Draws the curve on half of the points, and cuts all of them into files. */
  private static List<List<byte[][]>> cut(List<byte[][]> points) {
    ZCurve curve = new ZCurve(points.subList(points.size() / 2, points.size()), FILES, CELLS);
    Function<byte[][], Integer> fileOf = point -> curve.cellOf(point) / CELLS;
    Map<Integer, List<byte[][]>> files = points.stream().collect(Collectors.groupingBy(fileOf));
    return List.copyOf(files.values());
  }

  /** Returns the minimum and the maximum of each of the two columns. */
  private static byte[][][] box(List<byte[][]> file) {
    Comparator<byte[]> order = Arrays::compareUnsigned;
    byte[][][] box = new byte[2][][];
    Arrays.setAll(
        box,
        column -> {
          List<byte[]> keys = file.stream().map(point -> point[column]).sorted(order).toList();
          return new byte[][] {keys.get(0), keys.get(keys.size() - 1)};
        });
    return box;
  }

  private static boolean holds(byte[][][] box, byte[][] point, int column) {
    return Arrays.compareUnsigned(box[column][0], point[column]) <= 0
        && Arrays.compareUnsigned(point[column], box[column][1]) <= 0;
  }
}
