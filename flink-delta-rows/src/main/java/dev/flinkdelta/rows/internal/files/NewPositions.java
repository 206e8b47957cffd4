package dev.flinkdelta.rows.internal.files;

import org.roaringbitmap.BitSetUtil;
import org.roaringbitmap.RoaringBitmap;

/**
 * Maps a file's positions through a {@link RowMove}, in constant time. It takes up to one and a
 * half bits for each row, since counting in the bitmap itself would scan kilobytes.
 */
public final class NewPositions {
  /** The new position of a row that was not copied. */
  public static final long SKIPPED = -1;

  private final long firstRow;
  private final long[] skipped;

  /** How many rows were skipped before each word, and then in all. */
  private final int[] skippedBefore;

  public NewPositions(long firstRow, RoaringBitmap skippedRows) {
    this.firstRow = firstRow;
    this.skipped = BitSetUtil.toLongArray(skippedRows);
    this.skippedBefore = new int[skipped.length + 1];
    for (int word = 0; word < skipped.length; word++) {
      skippedBefore[word + 1] = skippedBefore[word] + Long.bitCount(skipped[word]);
    }
  }

  public long of(int position) {
    int word = position / Long.SIZE;
    if (word >= skipped.length) {
      return firstRow + position - skippedBefore[skipped.length];
    }
    long bit = 1L << (position % Long.SIZE);
    return (skipped[word] & bit) != 0
        ? SKIPPED
        : firstRow + position - skippedBefore[word] - Long.bitCount(skipped[word] & (bit - 1));
  }

  /** Returns the new positions of those rows that were copied. */
  public RoaringBitmap of(RoaringBitmap positions) {
    RoaringBitmap moved = new RoaringBitmap();
    positions.stream()
        .mapToLong(this::of)
        .filter(at -> at != SKIPPED)
        .forEach(at -> moved.add((int) at));
    return moved;
  }
}
