package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WrittenFiles;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.files.SideDataWriter;
import dev.flinkdelta.rows.internal.files.UncommittedFiles;
import dev.flinkdelta.rows.internal.index.LayeredIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableIndex;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.RowData;
import org.roaringbitmap.RoaringBitmap;

/** Applies folded changes: writes the new rows, and marks the old ones through the index. */
final class BatchWriter implements Closeable {
  /**
   * What a checkpoint's changes came to.
   *
   * @param added the new files, each with the rows that later changes replaced
   * @param removed the rows of older files that were replaced or deleted
   */
  record Written(
      Map<LiveFile, RoaringBitmap> added,
      Map<LiveFile, RoaringBitmap> removed,
      SideData deletedKeys) {}

  /** Hears of each row that is written, with its location. */
  interface RowSink {
    void put(long location, RowData row) throws IOException;
  }

  private final TableRef table;
  private final TableIndex index;
  private final TableFileWriter files;
  private final RowSink copies;
  private final SideDataWriter deletedKeys;
  private final RowKey key = new RowKey();

  /** The first location of each partition that is being written, by the partition's number. */
  private final List<Long> blocks = new ArrayList<>();

  private boolean empty = true;

  BatchWriter(TableRef table, TableIndex index, TableFileWriter files, RowSink copies) {
    this.copies = copies;
    this.table = table;
    this.index = index;
    this.files = files;
    this.deletedKeys = new SideDataWriter(table, "deleted_keys");
  }

  boolean isEmpty() {
    return empty;
  }

  void apply(ChangeFold fold, int from, int to) throws IOException {
    LayeredIndex keys = index.keys();
    fold.readAhead(keys, from, to);
    for (int i = from; i < to; i++) {
      RowData row = fold.read(i, key);
      if (!index.supersede(key)) {
        continue;
      }
      empty = false;
      if (row != null) {
        put(key, row);
      } else {
        keys.remove(key);
        // Record the delete even if the index has no row for the key. The committer may find one in
        // a file that this writer has not seen.
        DataOutputView out = deletedKeys.next();
        out.writeBoolean(true);
        key.writeTo(out);
      }
    }
  }

  /** Writes a key's new row. The caller has deleted its old ones. */
  void put(RowKey rowKey, RowData row) throws IOException {
    long location = locationOf(files.write(row));
    index.keys().put(rowKey, location);
    copies.put(location, row);
  }

  private long locationOf(long rowId) {
    int partition = WrittenFiles.partitionOf(rowId);
    while (blocks.size() <= partition) {
      blocks.add(index.locations().openBlock());
    }
    return blocks.get(partition) + Math.toIntExact(WrittenFiles.ordinalOf(rowId));
  }

  /** Closes the files, and tags them with a range that holds all the keys. */
  Written finish(KeyRange range) throws IOException {
    WrittenFiles written = files.finish();
    List<AddFile> adds = written.addFiles(true);
    List<LiveFile> own = new ArrayList<>();
    for (int i = 0; i < adds.size(); i++) {
      own.add(LiveFile.of(table, range.tag(adds.get(i))));
      index.addOwn(own.get(i), locationOf(written.firstRowId(i)), own.get(i).rowCount(table));
    }
    blocks.clear();
    index.locations().closeBlocks();
    Map<LiveFile, RoaringBitmap> removed = index.locations().takeDeleted();
    Map<LiveFile, RoaringBitmap> added = new LinkedHashMap<>();
    for (LiveFile file : own) {
      RoaringBitmap replaced =
          Objects.requireNonNullElseGet(removed.remove(file), RoaringBitmap::new);
      if (replaced.getLongCardinality() < file.rowCount(table)) {
        added.put(file, replaced);
      } else {
        index.dropOwn(file);
        UncommittedFiles.delete(table, List.of(file.add()));
      }
    }
    deletedKeys.next().writeBoolean(false);
    empty = true;
    return new Written(added, removed, deletedKeys.finish());
  }

  @Override
  public void close() throws IOException {
    try {
      files.close();
    } finally {
      deletedKeys.close();
    }
  }
}
