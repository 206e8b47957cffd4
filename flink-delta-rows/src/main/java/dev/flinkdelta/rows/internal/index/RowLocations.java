package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gives each row a number, its location, and notes which of them a batch deletes.
 *
 * <p>Numbers are handed out in blocks. A file that exists gets a block. So does each partition that
 * is being written, whose rows are cut into files only afterwards. A location is never reused.
 */
public final class RowLocations {
  static final long BLOCK = 1L << 32;
  private static final long OPEN = -1;

  /** A file whose first row is at {@code start}. */
  public record Placed(LiveFile file, long start, long rows) {}

  private final TreeMap<Long, Placed> byStart = new TreeMap<>();
  private final Map<String, Placed> byPath = new HashMap<>();
  private final LocationSet deleted = new LocationSet();
  private long nextBlock = LayeredIndex.NOWHERE + BLOCK;
  private long openFrom = OPEN;

  public static int blockOf(long location) {
    return (int) (location / BLOCK);
  }

  /** Gives a block to a file, and returns its first location. */
  public long place(LiveFile file) {
    long start = newBlock();
    place(file, start, BLOCK);
    return start;
  }

  void place(LiveFile file, long start, long rows) {
    Placed placed = new Placed(file, start, rows);
    byStart.put(start, placed);
    byPath.put(file.path(), placed);
  }

  /** Returns a block for rows that are being written. They exist until {@link #closeBlocks}. */
  public long openBlock() {
    if (openFrom == OPEN) {
      openFrom = nextBlock;
    }
    return newBlock();
  }

  public void closeBlocks() {
    openFrom = OPEN;
  }

  public @Nullable Placed find(String path) {
    return byPath.get(path);
  }

  public @Nullable Placed find(long location) {
    Map.Entry<Long, Placed> floor = byStart.floorEntry(location);
    return floor != null && location - floor.getKey() < floor.getValue().rows()
        ? floor.getValue()
        : null;
  }

  /** Returns the files in the block of a location, in order. */
  public Collection<Placed> inBlockOf(long location) {
    long block = location & -BLOCK;
    return byStart.subMap(block, block + BLOCK).values();
  }

  /** Tells whether a location is of a row that is being written. */
  public boolean isOpen(long location) {
    return openFrom != OPEN && location >= openFrom;
  }

  public boolean exists(long location) {
    return isOpen(location) || find(location) != null;
  }

  public void forget(String path) {
    Placed placed = byPath.remove(path);
    if (placed != null) {
      byStart.remove(placed.start());
    }
  }

  void delete(long location) {
    deleted.add(location);
  }

  /** Returns and resets the deleted positions of each file that is still placed. */
  public Map<LiveFile, RoaringBitmap> takeDeleted() {
    return deleted.take(this);
  }

  private long newBlock() {
    long start = nextBlock;
    nextBlock = Math.addExact(nextBlock, BLOCK);
    return start;
  }
}
