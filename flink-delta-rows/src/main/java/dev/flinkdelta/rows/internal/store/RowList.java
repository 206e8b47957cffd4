package dev.flinkdelta.rows.internal.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Rows in the pages of a pool, numbered from 0 in the order they were added. Unlike a {@link
 * RowStore}, it takes no room for the rows of a file that it was not given, and displaces nothing.
 *
 * <p>One thread may add rows while others read, provided that the pool serves only such lists.
 */
public final class RowList {
  /** The rows from one number on. A part that was once refused room takes no more. */
  private record Part(int first, StoredRows rows, @Nullable Part previous) {}

  private final PagePool pool;
  private final int arity;
  private @Nullable Part last;
  private volatile int size;

  public RowList(PagePool pool, int arity) {
    this.pool = pool;
    this.arity = arity;
  }

  public int size() {
    return size;
  }

  /** Tells whether the pool has a page to spare. */
  public boolean mayGrow() {
    return !pool.isFull();
  }

  /** Adds a row, or returns false if there is no room for it now. */
  public boolean add(BinaryRowData row) throws IOException {
    synchronized (pool) {
      if (last == null || last.rows.hasLostRows()) {
        last = new Part(size, new StoredRows(pool), last);
      }
      last.rows.put(size - last.first, row, false);
      if (last.rows.hasLostRows()) {
        return false;
      }
      size = size + 1;
      return true;
    }
  }

  /** Returns a copy of a row, or null if the list does not reach that far. */
  public @Nullable BinaryRowData get(int number) {
    if (number >= size) {
      return null;
    }
    byte[] bytes;
    synchronized (pool) {
      Part part = requireNonNull(last);
      while (part.first > number) {
        part = requireNonNull(part.previous);
      }
      long entry = part.rows.entry(number - part.first);
      bytes = new byte[StoredRows.bytesOf(entry)];
      part.rows.read(entry, bytes);
    }
    BinaryRowData row = new BinaryRowData(arity);
    row.pointTo(MemorySegmentFactory.wrap(bytes), 0, bytes.length);
    return row;
  }

  /** Gives the pages back to the pool. Nobody may read the list any more. */
  public void clear() throws IOException {
    synchronized (pool) {
      size = 0;
      for (; last != null; last = last.previous) {
        last.rows.clear();
      }
    }
  }
}
