package dev.flinkdelta.format.internal.encode;

/**
 * Guesses how many rows a writer's next row group will get. That only sways whether a column of
 * many distinct values keeps its dictionary, which pays in a large row group alone. It is
 * thread-safe.
 */
final class RowGroupSizes {
  private static final long MOST = 1_000_000;

  /** About what a stored value takes. */
  private static final int BYTES_PER_VALUE = 2;

  private long last;
  private long beforeLast;

  synchronized void add(long rows) {
    beforeLast = last;
    last = rows;
  }

  /** Goes by two row groups, because the last of a file is a remainder. */
  synchronized long next(long fitting) {
    return last == 0 ? fitting : Math.min(MOST, Math.max(last, beforeLast));
  }

  /** Returns about how many rows fit in some memory. */
  static long fitting(long memoryLimit, int columns) {
    return Math.min(MOST, memoryLimit / BYTES_PER_VALUE / columns);
  }
}
