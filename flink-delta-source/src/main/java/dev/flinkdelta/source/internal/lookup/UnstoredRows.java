package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.options.LookupOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the rows that the row store had no room for from the table's files, and keeps those last
 * used in the heap. A location is never reused, so a kept row is never stale. Any thread may use
 * it.
 */
final class UnstoredRows implements AutoCloseable {
  private static final int PARTS_OF_HEAP = 32;

  /** About what the objects around a row's bytes take. */
  private static final int OVERHEAD_BYTES = 200;

  private final ScanSpec scan;
  private final long maxRows;
  private final long maxBytes = Runtime.getRuntime().maxMemory() / PARTS_OF_HEAP;
  private final Map<Long, BinaryRowData> recent = new LinkedHashMap<>(16, 0.75f, true);
  private final Queue<DataFileScanner> idle = new ConcurrentLinkedQueue<>();
  private final AtomicLong misses = new AtomicLong();
  private volatile boolean closed;
  private long bytes;

  UnstoredRows(LookupSpec spec) {
    this.scan = spec.scan();
    this.maxRows = spec.option(LookupOptions.LOOKUP_CACHE_MAX_ROWS);
  }

  /** Returns how many rows were read from files. */
  long misses() {
    return misses.get();
  }

  synchronized @Nullable BinaryRowData ifRecent(long location) {
    return recent.get(location);
  }

  /** Returns the rows with some numbers, in that order. */
  List<RowData> read(long version, HeldFile file, RoaringBitmap numbers) throws IOException {
    int[] wanted = numbers.toArray();
    RoaringBitmap positions = new RoaringBitmap();
    for (int number : wanted) {
      positions.add(file.positions().select(number));
    }
    List<RowData> rows = new ArrayList<>();
    DataFileScanner scanner =
        Objects.requireNonNullElseGet(idle.poll(), () -> new DataFileScanner(scan));
    try {
      scanner.only(
          version,
          file.entry().data(),
          positions,
          (row, position) -> {
            BinaryRowData copy = scanner.binary(row).copy();
            keep(HeldFile.location(file.id(), wanted[rows.size()]), copy);
            rows.add(copy);
            return rows.size() < wanted.length;
          });
    } finally {
      idle.add(scanner);
      if (closed) {
        close();
      }
    }
    if (rows.size() < wanted.length) {
      throw new DeltaException(
          "Cannot look up rows in %s: its file %s has lost rows since it was first read. Restore the file from a backup."
              .formatted(scan.table(), file.entry().data().path()));
    }
    misses.addAndGet(wanted.length);
    return rows;
  }

  private synchronized void keep(long location, BinaryRowData row) {
    if (recent.putIfAbsent(location, row) == null) {
      bytes += row.getSizeInBytes() + OVERHEAD_BYTES;
    }
    Iterator<BinaryRowData> oldest = recent.values().iterator();
    while ((recent.size() > maxRows || bytes > maxBytes) && oldest.hasNext()) {
      bytes -= oldest.next().getSizeInBytes() + OVERHEAD_BYTES;
      oldest.remove();
    }
  }

  @Override
  public void close() {
    closed = true;
    for (DataFileScanner scanner; (scanner = idle.poll()) != null; ) {
      scanner.close();
    }
  }
}
