package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.store.ScratchRows;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.Preconditions;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * A {@link MergeLog} on local disk, arranged so that the committer can go from a row of the table
 * to its key, and from a key to its changes and rows. A key is known by the number of its first
 * change.
 *
 * <p>Rows have locations of their own here: the number of their file's path, then their position.
 */
final class MergedKeys implements Closeable {
  private static final KeyEncoder LOCATIONS =
      new KeyEncoder(List.of(new KeyEncoder.Column("location", 0, new BigIntType())), null);

  /** Stands in a location for the number of a path, and makes the position a change's number. */
  private static final int CHANGES = 0;

  private final TableRef table;
  private final KeyEncoder encoder;
  private final KeyMerge merge;
  private final ScratchRows changes;
  private final KeyIndex byKey;
  private final KeyIndex byRow;
  private final List<String> paths = new ArrayList<>(List.of(""));
  private final Map<String, Integer> numbers = new HashMap<>();
  private final RoaringBitmap rejected = new RoaringBitmap();
  private final RowKey key = new RowKey();
  private final RowKey row = new RowKey();

  /** Takes the encoder of the table's rows. */
  MergedKeys(TableRef table, KeyEncoder encoder, KeyMerge merge, RowType changeType)
      throws IOException {
    Path directory = ProcessConfiguration.temporaryDirectory();
    this.table = table;
    this.encoder = encoder;
    this.merge = merge;
    this.changes = new ScratchRows(directory, changeType);
    this.byKey = new KeyIndex(directory, encoder, location -> true);
    this.byRow = new KeyIndex(directory, LOCATIONS, location -> true);
  }

  void load(MergeLog log) throws IOException {
    NavigableMap<Long, String> starts = new TreeMap<>();
    log.starts().forEach((path, start) -> starts.put(start, path));
    log.read(
        table,
        (change, current) -> {
          encoder.encode(merge.inTable(change), key);
          byKey.add(key, changes.add(change));
          for (long location : current) {
            Map.Entry<Long, String> file = requireNonNull(starts.floorEntry(location));
            addRow(key, file.getValue(), (int) (location - file.getKey()));
          }
        });
  }

  /** Is given each hash a few keys before {@link #addRow}. */
  void touch(long hash) {
    byKey.touch(hash);
  }

  /** Notes a row of the table if its key has changes, and tells whether it has. */
  boolean addRow(RowKey rowKey, String path, int position) throws IOException {
    long first = byKey.first(rowKey);
    if (first == KeyIndex.NONE) {
      return false;
    }
    long location = locationOf(path, position);
    if (byRow.first(asKey(location)) == KeyIndex.NONE) {
      // A key's entries are in no fixed order, so all are searched for the lowest number.
      long number = Long.MAX_VALUE;
      for (long entry = first; entry != KeyIndex.NONE; entry = byKey.next(entry)) {
        number = Math.min(number, byKey.location(entry));
      }
      byRow.put(row, number);
      byKey.add(rowKey, location);
    }
    return true;
  }

  /** Returns the key of a row that was noted. */
  int keyOf(String path, int position) {
    long entry = byRow.first(asKey(locationOf(path, position)));
    Preconditions.checkState(entry != KeyIndex.NONE, "No change was merged into this row");
    return (int) byRow.location(entry);
  }

  /** Returns the numbers of a key's changes, in order, and then the locations of its rows. */
  long[] entriesOf(int number) {
    encoder.encode(merge.inTable(changes.get(number)), key);
    LongStream.Builder entries = LongStream.builder();
    for (long entry = byKey.first(key); entry != KeyIndex.NONE; entry = byKey.next(entry)) {
      entries.add(byKey.location(entry));
    }
    return entries.build().sorted().toArray();
  }

  /** Returns what a key's changes make of its rows. A change that was once rejected stays so. */
  @Nullable RowData merge(List<RowData> current, long[] entries, Rejections rejections)
      throws IOException {
    RowData row;
    try {
      row = current.stream().reduce(merge::join).orElse(null);
    } catch (BadRowException e) {
      throw new DeltaException(
          "Cannot commit to %s: another writer has added a second row for a key, and as one row %s. Delete one of them."
              .formatted(table, e.reason()));
    }
    int[] list =
        Arrays.stream(entries)
            .filter(MergedKeys::isChange)
            .mapToInt(entry -> (int) entry)
            .filter(number -> !rejected.contains(number))
            .toArray();
    return merge.apply(
        row,
        new KeyMerge.KeyChanges() {
          @Override
          public int size() {
            return list.length;
          }

          @Override
          public BinaryRowData get(int index) {
            return changes.get(list[index]).copy();
          }

          @Override
          public void reject(int index, String reason) {
            rejections.reject(reason, merge.describe(get(index)));
            rejected.add(list[index]);
          }
        });
  }

  static boolean isChange(long entry) {
    return entry >>> 32 == CHANGES;
  }

  String pathOf(long location) {
    return paths.get((int) (location >>> 32));
  }

  private long locationOf(String path, int position) {
    Integer number = numbers.get(path);
    if (number == null) {
      number = paths.size();
      numbers.put(path, number);
      paths.add(path);
    }
    return ((long) number << 32) | position;
  }

  private RowKey asKey(long location) {
    row.key.clear();
    row.key.appendWord(location);
    row.hash = row.key.hash();
    return row;
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(changes, byKey, byRow);
  }
}
