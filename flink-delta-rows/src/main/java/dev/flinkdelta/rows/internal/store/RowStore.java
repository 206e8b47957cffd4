package dev.flinkdelta.rows.internal.store;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.encode.BinaryRows;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.RowLocations;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Rows by their location, on local disk, so that finding one does not decode a page of Parquet.
 *
 * <p>A file's rows are stored as they are written, or else when the first of them is needed. Data
 * files never change and a location is never reused, so a stored row is never stale, and the store
 * is in no checkpoint. A row for which there was no room is read from its file.
 *
 * <p>Rows that are being written displace the oldest stored ones. Loading a file displaces nothing,
 * or random keys would load a whole file for each row. One thread drives it.
 */
public final class RowStore implements Closeable {
  private final TableRef table;
  private final FileRows files;
  private final RowLocations locations;
  private final PagePool pool;
  private final Predicate<RowData> wanted;
  private final BinaryRows binary;
  private final Map<Integer, StoredRows> blocks = new HashMap<>();
  private final ReusedRow buffer;
  private final AtomicLong misses = new AtomicLong();

  /** Only keeps the compiler from dropping the reads that warm the cache. */
  private long touched;

  /**
   * Creates an empty store.
   *
   * @param files reads rows of this type
   * @param wanted chooses the rows of a file that are worth storing
   */
  public RowStore(
      TableRef table,
      FileRows files,
      RowType type,
      RowLocations locations,
      PagePool pool,
      Predicate<RowData> wanted) {
    this.table = table;
    this.files = files;
    this.locations = locations;
    this.pool = pool;
    this.wanted = wanted;
    this.binary = new BinaryRows(type);
    this.buffer = new ReusedRow(type);
  }

  /** Returns how many rows had to be read from their files. */
  public long misses() {
    return misses.get();
  }

  /** Stores a row if there is room. The locations of a block must ascend from its first row. */
  public void put(long location, RowData row) throws IOException {
    blocks
        .computeIfAbsent(RowLocations.blockOf(location), absent -> new StoredRows(pool))
        .put(positionOf(location), binary.of(row), true);
  }

  /** Returns a row, which is valid until the next call, or null if only {@link #only} has it. */
  public @Nullable BinaryRowData get(long location) throws IOException {
    return buffer.read(loaded(location), positionOf(location));
  }

  /**
   * Tells whether {@link #get} has a row. A loop of these overlaps the cache misses of later reads.
   */
  public boolean touch(long location) throws IOException {
    StoredRows rows = loaded(location);
    long entry = rows.entry(positionOf(location));
    if (entry != 0) {
      touched = touched ^ rows.firstWord(entry);
    }
    return entry != 0;
  }

  /** Visits rows of a placed file, in no order. Those that are not stored come from the file. */
  public void only(LiveFile file, RoaringBitmap positions, FileRows.Visitor visitor)
      throws IOException {
    long start = requireNonNull(locations.find(file.path()), file.path()).start();
    StoredRows rows = loaded(start);
    RoaringBitmap absent = new RoaringBitmap();
    for (IntIterator each = positions.getIntIterator(); each.hasNext(); ) {
      int position = each.next();
      BinaryRowData row = buffer.read(rows, positionOf(start + position));
      if (row == null) {
        absent.add(position);
      } else {
        visitor.visit(row, position);
      }
    }
    if (!absent.isEmpty()) {
      misses.addAndGet(absent.getLongCardinality());
      files.only(file.add(), absent, visitor);
    }
  }

  /** Frees the rows of files that are no longer placed, and lets others use the room. */
  public void trim() throws IOException {
    drop(
        (block, rows) ->
            !locations.exists(startOf(block)) && locations.inBlockOf(startOf(block)).isEmpty());
    if (pool.isMostlyFree()) {
      drop((block, rows) -> rows.hasLostRows());
    }
  }

  private void drop(BiPredicate<Integer, StoredRows> unwanted) throws IOException {
    for (var each = blocks.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<Integer, StoredRows> block = each.next();
      if (unwanted.test(block.getKey(), block.getValue())) {
        block.getValue().clear();
        each.remove();
      }
    }
  }

  private StoredRows loaded(long location) throws IOException {
    StoredRows rows = blocks.get(RowLocations.blockOf(location));
    if (rows == null) {
      rows = new StoredRows(pool);
      blocks.put(RowLocations.blockOf(location), rows);
      for (RowLocations.Placed placed : locations.inBlockOf(location)) {
        load(placed, rows);
      }
    }
    return rows;
  }

  private void load(RowLocations.Placed placed, StoredRows rows) throws IOException {
    if (pool.isFull()) {
      rows.refuse();
      return;
    }
    long first = positionOf(placed.start());
    files.allBut(
        placed.file().add(),
        placed.file().deleted(table),
        (row, position) -> {
          if (!rows.hasLostRows() && wanted.test(row)) {
            rows.put(first + position, binary.of(row), false);
          }
        });
  }

  private static long startOf(int block) {
    return (long) block << 32;
  }

  private static long positionOf(long location) {
    return location & 0xFFFF_FFFFL;
  }

  /** Gives the pages back to the pool. */
  @Override
  public void close() throws IOException {
    drop((block, rows) -> true);
  }
}
