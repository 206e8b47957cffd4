package dev.flinkdelta.rows.internal.compact;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * A Z-order curve through one partition, drawn on the ranks of a sample.
 *
 * <p>The sample is halved by the first column, each half by the second, and so on in turn, which is
 * what interleaving the bits of ranks does. Each half is ranked on its own, so skewed and
 * correlated columns still give cells of equal size. Files end exactly where halves do, so their
 * bounding boxes do not overlap.
 *
 * <p>A point is a sortable key for each column, and last a random one that spreads equal rows.
 */
public final class ZCurve implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Cells order the rows inside a file, which lets readers skip row groups and pages too. */
  public static final int MAX_CELLS_PER_FILE = 32;

  private final int cellsPerFile;

  /** For each cell but the first, the least point of the half that starts with it. */
  private final byte[][][] borders;

  /** Draws a curve with so many files of so many cells each. The sample must not be empty. */
  public ZCurve(List<byte[][]> sample, int files, int cellsPerFile) {
    this.cellsPerFile = cellsPerFile;
    borders = new byte[files * cellsPerFile][][];
    byte[][][] points = sample.toArray(byte[][][]::new);
    draw(points, 0, points.length, 0, borders.length, 0);
  }

  /** Returns the number of a point's cell along the curve. */
  public int cellOf(byte[][] point) {
    int from = 0;
    int to = borders.length;
    for (int depth = 0; to - from > 1; depth++) {
      int middle = middle(from, to);
      if (compare(point, borders[middle], depth) < 0) {
        to = middle;
      } else {
        from = middle;
      }
    }
    return from;
  }

  private void draw(byte[][][] points, int start, int end, int from, int to, int depth) {
    if (to - from < 2) {
      return;
    }
    int middle = middle(from, to);
    int split = start + (int) ((long) (end - start) * (middle - from) / (to - from));
    Arrays.sort(points, start, end, (left, right) -> compare(left, right, depth));
    borders[middle] = points[Math.min(split, points.length - 1)];
    draw(points, start, split, from, middle, depth + 1);
    draw(points, split, end, middle, to, depth + 1);
  }

  /** Halves a range of cells, between two files as long as it spans several. */
  private int middle(int from, int to) {
    int files = (to - from) / cellsPerFile;
    return from + (files > 1 ? files / 2 * cellsPerFile : (to - from) / 2);
  }

  /** Orders by the column whose turn it is, and breaks ties by the others. */
  private static int compare(byte[][] left, byte[][] right, int depth) {
    int columns = left.length - 1;
    for (int i = 0; i < columns; i++) {
      int column = (depth + i) % columns;
      int order = Arrays.compareUnsigned(left[column], right[column]);
      if (order != 0) {
        return order;
      }
    }
    return Arrays.compareUnsigned(left[columns], right[columns]);
  }
}
