package dev.flinkdelta.rows.internal.store;

import dev.flinkdelta.rows.internal.index.MappedWords;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;

/**
 * The stored rows of one block of locations, by their position in it. Any row may be absent.
 *
 * <p>It has two arrays of words, each spread over pages of the pool. One holds the rows in Flink's
 * binary form. The other holds, for each position, the row's first word and its number of words.
 */
final class StoredRows {
  private static final int LENGTH_BITS = 28;

  private final PagePool pool;
  private final Words rows = new Words();
  private final Words entries = new Words();
  private boolean hasLostRows;

  StoredRows(PagePool pool) {
    this.pool = pool;
  }

  /** Tells whether rows were refused or given up for lack of room. */
  boolean hasLostRows() {
    return hasLostRows;
  }

  /** Takes no more rows. */
  void refuse() {
    hasLostRows = true;
  }

  /** Stores a row past all earlier positions, unless room has run out. */
  void put(long position, BinaryRowData row, boolean displace) throws IOException {
    int words = WordBuffer.wordsFor(row.getSizeInBytes());
    if (hasLostRows
        || !entries.reserve(position + 1, displace)
        || !rows.reserve(rows.size + words, displace)) {
      refuse();
      return;
    }
    MappedWords file = pool.words();
    while (entries.size < position) {
      file.set(entries.address(entries.size++), 0);
    }
    file.set(entries.address(entries.size++), (rows.size << LENGTH_BITS) | words);
    MemorySegment[] segments = row.getSegments();
    boolean direct = segments.length == 1 && !segments[0].isOffHeap();
    byte[] bytes =
        direct
            ? segments[0].getArray()
            : BinarySegmentUtils.copyToBytes(segments, row.getOffset(), row.getSizeInBytes());
    int offset = direct ? row.getOffset() : 0;
    for (int left = row.getSizeInBytes(); left > 0; ) {
      int length = Math.min(left, bytesToPageEnd(rows.size));
      file.write(rows.address(rows.size), bytes, offset, length);
      rows.size += WordBuffer.wordsFor(length);
      offset += length;
      left -= length;
    }
  }

  /** Returns what {@link #read} needs to know of a position, or 0 if its row is absent. */
  long entry(long position) {
    return position < entries.size ? pool.words().get(entries.address(position)) : 0;
  }

  static int bytesOf(long entry) {
    return (int) (entry & ((1 << LENGTH_BITS) - 1)) << 3;
  }

  long firstWord(long entry) {
    return pool.words().get(rows.address(entry >>> LENGTH_BITS));
  }

  void read(long entry, byte[] target) {
    long word = entry >>> LENGTH_BITS;
    for (int done = 0, all = bytesOf(entry); done < all; ) {
      int length = Math.min(all - done, bytesToPageEnd(word));
      pool.words().read(rows.address(word), target, done, length);
      word += length >>> 3;
      done += length;
    }
  }

  /** Gives up all rows for good. */
  void clear() throws IOException {
    hasLostRows = true;
    rows.clear();
    entries.clear();
  }

  private static int bytesToPageEnd(long word) {
    return (PagePool.PAGE_WORDS - (int) (word & (PagePool.PAGE_WORDS - 1))) << 3;
  }

  private final class Words {
    private int[] pages = new int[1];
    private int count;
    private long size;

    boolean reserve(long words, boolean displace) throws IOException {
      while ((long) count << PagePool.PAGE_BITS < words) {
        int page = pool.take(StoredRows.this, displace);
        if (page == PagePool.NO_PAGE) {
          return false;
        } else if (count == pages.length) {
          pages = Arrays.copyOf(pages, 2 * count);
        }
        pages[count++] = page;
      }
      return true;
    }

    long address(long word) {
      return ((long) pages[(int) (word >>> PagePool.PAGE_BITS)] << PagePool.PAGE_BITS)
          | (word & (PagePool.PAGE_WORDS - 1));
    }

    void clear() throws IOException {
      pool.giveBack(StoredRows.this, pages, count);
      pages = new int[1];
      count = 0;
      size = 0;
    }
  }
}
