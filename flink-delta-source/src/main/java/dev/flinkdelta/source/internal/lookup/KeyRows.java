package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.index.HashIndex;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.table.data.RowData;
import org.roaringbitmap.RoaringBitmap;

/** The rows of one key in a pinned version, a batch at a time. */
final class KeyRows implements AutoCloseable {
  /** Bounds the heap that a key with very many rows takes. */
  static final int BATCH_ROWS = 1024;

  private final CurrentVersion current;
  private final UnstoredRows unstored;
  private final LookupKeys rowKeys;
  private final RowKey key;
  private final HeldVersion held;
  private int segment = -1;
  private long entry = KeyIndex.NONE;
  private boolean closed;

  /** Takes a key that must not change until this is closed. */
  KeyRows(CurrentVersion current, UnstoredRows unstored, LookupKeys rowKeys, RowKey key)
      throws IOException {
    this.current = current;
    this.unstored = unstored;
    this.rowKeys = rowKeys;
    this.key = key;
    this.held = current.pin(key.hash);
  }

  /** Tells whether all rows have been returned, or the rest was given up. */
  boolean isClosed() {
    return closed;
  }

  /** Returns further rows, and none only at the end. It closes itself with the last of them. */
  List<RowData> next() throws IOException {
    List<RowData> rows = new ArrayList<>(1);
    while (rows.isEmpty() && !closed) {
      collect(rows);
      if (!rowKeys.hashIsUnique() && !rows.isEmpty()) {
        dropOtherKeys(rows);
      }
    }
    return rows;
  }

  private void collect(List<RowData> rows) throws IOException {
    Map<Integer, RoaringBitmap> absent = null;
    for (int found = 0; found < BATCH_ROWS && advance(); ) {
      long location = index().location(entry);
      HeldFile file = held.fileOf(location);
      if (file == null) {
        continue;
      }
      found++;
      RowData row = file.stored().get(HeldFile.numberOf(location));
      row = row == null ? unstored.ifRecent(location) : row;
      if (row != null) {
        rows.add(row);
      } else {
        absent = absent == null ? new TreeMap<>() : absent;
        absent
            .computeIfAbsent(file.id(), id -> new RoaringBitmap())
            .add(HeldFile.numberOf(location));
      }
    }
    if (absent != null) {
      for (Map.Entry<Integer, RoaringBitmap> some : absent.entrySet()) {
        HeldFile file = Objects.requireNonNull(held.files().get(some.getKey()));
        rows.addAll(unstored.read(held.version(), file, some.getValue()));
      }
    }
    if (entry == KeyIndex.NONE) {
      close();
    }
  }

  /** Moves to the next entry with the key's hash, in this index or a later one. */
  private boolean advance() {
    entry = entry == KeyIndex.NONE ? entry : index().next(entry);
    while (entry == KeyIndex.NONE && ++segment < held.segments().size()) {
      entry = index().first(key);
    }
    return entry != KeyIndex.NONE;
  }

  private HashIndex index() {
    return held.segments().get(segment).index();
  }

  private void dropOtherKeys(List<RowData> rows) {
    RowKey other = new RowKey();
    rows.removeIf(
        row ->
            !rowKeys.encode(row, other)
                || other.key.compareTo(key.key.array(), 0, key.key.length()) != 0);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      current.unpin(held);
    }
  }
}
