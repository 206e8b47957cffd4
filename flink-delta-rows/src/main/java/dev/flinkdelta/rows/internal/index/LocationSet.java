package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/** Locations, added in any order, and handed out as the positions in each file. */
public final class LocationSet {
  private static final int MAX_UNSORTED = 1 << 16;

  private final Map<Long, RoaringBitmap> byBlock = new HashMap<>();
  private long[] unsorted = new long[64];
  private int count;

  public void add(long location) {
    unsorted[count++] = location;
    if (count == MAX_UNSORTED) {
      sortIn();
    } else if (count == unsorted.length) {
      unsorted = Arrays.copyOf(unsorted, 2 * count);
    }
  }

  /** Returns the positions in each file that is placed, and empties the set. */
  public Map<LiveFile, RoaringBitmap> take(RowLocations locations) {
    sortIn();
    Map<LiveFile, RoaringBitmap> result = new LinkedHashMap<>();
    byBlock.forEach(
        (block, inBlock) -> {
          for (RowLocations.Placed placed : locations.inBlockOf(block)) {
            long offset = placed.start() - block;
            RoaringBitmap positions =
                RoaringBitmap.addOffset(
                    inBlock.selectRange(offset, offset + placed.rows()), -offset);
            if (!positions.isEmpty()) {
              result.put(placed.file(), positions);
            }
          }
        });
    byBlock.clear();
    return result;
  }

  /** Bitmaps take sorted values in bulk much faster than random ones singly. */
  private void sortIn() {
    sort();
    for (int i = 0; i < count; ) {
      long block = unsorted[i] & -RowLocations.BLOCK;
      RoaringBitmap sorted = new RoaringBitmap();
      for (; i < count && (unsorted[i] & -RowLocations.BLOCK) == block; i++) {
        sorted.add((int) unsorted[i]);
      }
      byBlock.computeIfAbsent(block, absent -> new RoaringBitmap()).or(sorted);
    }
    count = 0;
  }

  /** A radix sort, since comparing random locations mispredicts many branches. */
  private void sort() {
    long differing = 0;
    for (int i = 1; i < count; i++) {
      differing |= unsorted[i] ^ unsorted[0];
    }
    long[] spare = new long[unsorted.length];
    for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
      if ((differing >>> shift & 0xFF) == 0) {
        continue;
      }
      int[] starts = new int[257];
      for (int i = 0; i < count; i++) {
        starts[(int) (unsorted[i] >>> shift & 0xFF) + 1]++;
      }
      for (int digit = 1; digit < starts.length; digit++) {
        starts[digit] += starts[digit - 1];
      }
      for (int i = 0; i < count; i++) {
        spare[starts[(int) (unsorted[i] >>> shift & 0xFF)]++] = unsorted[i];
      }
      long[] sorted = spare;
      spare = unsorted;
      unsorted = sorted;
    }
  }
}
