package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.LocationSet;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.RowLocations;
import dev.flinkdelta.rows.internal.index.TableIndex;
import dev.flinkdelta.rows.internal.store.RowStore;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Merges folded changes into their keys' current rows, and writes the results as upserts.
 *
 * <p>Keys whose rows are not in the store wait for the end of their fold. Their rows are then read
 * together, so that each file is opened once.
 */
final class BatchMerger implements Closeable {
  /** Ends the batch so far, so that the rows it wrote can be read from their files. */
  interface BatchEnd {
    void run() throws IOException;
  }

  private final TableIndex index;
  private final BatchWriter batch;
  private final RowStore store;
  private final KeyMerge merge;
  private final StructType changeSchema;
  private final Rejections rejections;
  private final BatchEnd endBatch;
  private final MergeLog.@Nullable Writer log;
  private final LocationSet kept = new LocationSet();
  private final RoaringBitmap waiting = new RoaringBitmap();
  private final RowKey key = new RowKey();
  private final long[][] found = new long[KeyIndex.READ_AHEAD][];
  private boolean empty = true;

  BatchMerger(
      TableIndex index,
      BatchWriter batch,
      RowStore store,
      KeyMerge merge,
      MergeLog.@Nullable Writer log,
      Rejections rejections,
      BatchEnd endBatch) {
    this.index = index;
    this.batch = batch;
    this.store = store;
    this.merge = merge;
    this.changeSchema = merge.changeSchema();
    this.rejections = rejections;
    this.endBatch = endBatch;
    this.log = log;
  }

  KeyMerge merge() {
    return merge;
  }

  boolean isEmpty() {
    return empty;
  }

  /**
   * Takes up to {@link KeyIndex#READ_AHEAD} keys. Each loop overlaps the cache misses of the next.
   */
  void apply(ChangeFold fold, int from, int to) throws IOException {
    fold.readAhead(index.keys(), from, to);
    for (int i = from; i < to; i++) {
      fold.read(i, key);
      found[i - from] = index.liveRows(key);
    }
    for (int i = from; i < to; i++) {
      if (found[i - from].length == 1) {
        store.touch(found[i - from][0]);
      }
    }
    for (int i = from; i < to; i++) {
      long[] rows = found[i - from];
      long[] current = current(rows);
      RowData row = current.length == 1 ? store.get(current[0]) : null;
      if (row == null && current.length > 0) {
        waiting.add(i);
      } else {
        merge(fold, i, rows, row);
      }
    }
    if (to == fold.size() && !waiting.isEmpty()) {
      mergeWaiting(fold);
      waiting.clear();
    }
  }

  /**
   * Chooses the rows to merge into. Beside an unlanded row of ours, another writer's is no
   * duplicate: the committer will merge our changes into it, and then these too.
   */
  private long[] current(long[] rows) {
    for (int i = 0; i < rows.length && rows.length > 1; i++) {
      if (index.isUnlanded(rows[i])) {
        return new long[] {rows[i]};
      }
    }
    return rows;
  }

  private long[] rowsOf(ChangeFold fold, int change) {
    fold.read(change, key);
    return index.liveRows(key);
  }

  private void mergeWaiting(ChangeFold fold) throws IOException {
    RowLocations locations = index.locations();
    LocationSet needed = new LocationSet();
    Map<Long, Integer> changeAt = new HashMap<>();
    boolean needsOpenRows = false;
    for (int change : waiting.toArray()) {
      for (long location : current(rowsOf(fold, change))) {
        needed.add(location);
        changeAt.put(location, change);
        needsOpenRows |= locations.isOpen(location);
      }
    }
    if (needsOpenRows) {
      endBatch.run();
    }
    Map<Integer, SortedMap<Long, RowData>> duplicates = new HashMap<>();
    for (Map.Entry<LiveFile, RoaringBitmap> file : needed.take(locations).entrySet()) {
      long start = requireNonNull(locations.find(file.getKey().path())).start();
      store.only(
          file.getKey(),
          file.getValue(),
          (row, position) -> {
            int change = requireNonNull(changeAt.get(start + position));
            long[] rows = rowsOf(fold, change);
            if (current(rows).length == 1) {
              merge(fold, change, rows, row);
            } else {
              duplicates
                  .computeIfAbsent(change, absent -> new TreeMap<>())
                  .put(start + position, merge.copy(row));
            }
          });
    }
    for (Map.Entry<Integer, SortedMap<Long, RowData>> rows : duplicates.entrySet()) {
      int change = rows.getKey();
      try {
        merge(
            fold,
            change,
            rowsOf(fold, change),
            rows.getValue().values().stream().reduce(merge::join).orElseThrow());
      } catch (BadRowException e) {
        for (int at : fold.list(change)) {
          rejections.reject(e.reason(), merge.describe(fold.rowAt(at)));
        }
      }
    }
  }

  private void merge(ChangeFold fold, int change, long[] rows, @Nullable RowData current)
      throws IOException {
    Folded changes = new Folded(fold, fold.list(change), rows);
    RowData next = merge.apply(current, changes);
    if (!changes.accepted) {
      return;
    } else if (log != null) {
      log.endKey();
    }
    empty = false;
    BinaryRowData result = next == null ? null : merge.toBinary(next);
    if (rows.length == 1 && result != null && merge.isSame(result, requireNonNull(current))) {
      kept.add(rows[0]);
      return;
    }
    fold.read(change, key);
    index.deleteRows(key);
    if (result != null) {
      batch.put(key, result);
    } else {
      index.keys().remove(key);
    }
  }

  /** One key's changes in a fold. Those that are accepted go into the log. */
  private final class Folded implements KeyMerge.KeyChanges {
    private final ChangeFold fold;
    private final int[] places;
    private final long[] rows;
    private boolean accepted;

    Folded(ChangeFold fold, int[] places, long[] rows) {
      this.fold = fold;
      this.places = places;
      this.rows = rows;
    }

    @Override
    public int size() {
      return places.length;
    }

    @Override
    public BinaryRowData get(int index) {
      return fold.rowAt(places[index]);
    }

    @Override
    public void accept(int index) throws IOException {
      if (log != null) {
        if (!accepted) {
          log.beginKey(rows, inEarlierBatches(rows));
        }
        log.add(get(index));
      }
      accepted = true;
    }

    @Override
    public void reject(int index, String reason) {
      rejections.reject(reason, merge.describe(get(index)));
    }
  }

  private int inEarlierBatches(long[] rows) {
    // The open blocks are the newest, so their rows come last.
    int count = rows.length;
    while (count > 0 && index.locations().isOpen(rows[count - 1])) {
      count--;
    }
    return count;
  }

  /** Ends a batch whose files are finished, and returns its log if it has one. */
  @Nullable MergeLog finish(BatchWriter.Written written) throws IOException {
    RowLocations locations = index.locations();
    Map<LiveFile, RoaringBitmap> unchanged = kept.take(locations);
    empty = true;
    if (log == null) {
      return null;
    }
    Map<String, RoaringBitmap> keptRows = new LinkedHashMap<>();
    unchanged.forEach(
        (file, positions) -> {
          if (!written.added().containsKey(file)) {
            keptRows.put(file.path(), positions);
          }
        });
    Map<String, Long> starts = new LinkedHashMap<>();
    Stream.concat(
            keptRows.keySet().stream(), written.removed().keySet().stream().map(LiveFile::path))
        .forEach(path -> starts.put(path, requireNonNull(locations.find(path)).start()));
    return new MergeLog(changeSchema, log.finish(), keptRows, starts);
  }

  @Override
  public void close() throws IOException {
    if (log != null) {
      log.close();
    }
  }
}
