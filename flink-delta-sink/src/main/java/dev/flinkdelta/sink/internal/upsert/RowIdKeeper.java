package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Gives updated keys the row ids that they had, in all attempts of one commit.
 *
 * <p>Only the committer can, because a row has no id before its commit, and others may replace it
 * until then. It copies each new row that replaces an old one to another file, with the old row's
 * id, and deletes it from the writer's file. That file is committed all the same, so to writers and
 * later batches this looks like any other move of rows.
 */
final class RowIdKeeper {
  /** All that the copies depend on, so that an attempt can tell whether the last one's will do. */
  private record Input(Map<LiveFile, RoaringBitmap> removed, Map<LiveFile, RoaringBitmap> added) {}

  private final TableRef table;
  private final Metadata metadata;
  private final WriteOptions options;
  private final TableKeys keys;
  private final RewriteReader oldKeys;
  private final FileRows newRows;
  private final KeyEncoder newRowEncoder;
  private final Map<Input, Map<LiveFile, RoaringBitmap>> copied = new HashMap<>();

  RowIdKeeper(TableRef table, Metadata metadata, UpsertKey key, WriteOptions options, ZoneId zone) {
    UpsertKey unordered = key.unordered();
    RowType rowType = FlinkTypes.toFlink(metadata.schema());
    this.table = table;
    this.metadata = metadata;
    this.options = options.withExtraColumns(RewriteReader.trackingColumns(table, metadata));
    this.keys = new TableKeys(table, metadata, unordered, zone);
    this.oldKeys = new RewriteReader(table, metadata, keys.columns(), zone);
    this.newRows = new FileRows(table, metadata, rowType).in(zone);
    this.newRowEncoder = unordered.encoder(table, rowType);
  }

  /**
   * Hands the ids of removed rows on to the new rows that have their keys.
   *
   * @param removed the positions of rows that leave the table
   * @param files the writers' files, which the delta has added
   */
  void handOn(Map<LiveFile, RoaringBitmap> removed, Collection<LiveFile> files, RowDelta delta)
      throws IOException {
    if (removed.isEmpty() || files.isEmpty()) {
      return;
    }
    Input input = new Input(removed, delta.withDeletions(files));
    delta.add(input, () -> copyUpdates(input));
    requireNonNull(copied.get(input)).forEach(delta::withdraw);
  }

  private List<AddFile> copyUpdates(Input input) throws IOException {
    // A copy keeps its file's range of keys, so that no other writer has to read it.
    Map<KeyRange, List<LiveFile>> ranges = new LinkedHashMap<>();
    for (LiveFile file : input.added().keySet()) {
      ranges.computeIfAbsent(requireNonNull(file.range()), absent -> new ArrayList<>()).add(file);
    }
    List<AddFile> copies = new ArrayList<>();
    Map<LiveFile, RoaringBitmap> positions = new HashMap<>();
    RowType stored = RewriteReader.rowType(table, metadata);
    try (KeyIndex ids =
            new KeyIndex(ProcessConfiguration.temporaryDirectory(), keys.encoder(), id -> true);
        TableFileWriter out =
            new TableFileWriter(table.storage(), table.root(), metadata, stored, options)) {
      readIds(input.removed(), ids);
      for (Map.Entry<KeyRange, List<LiveFile>> range : ranges.entrySet()) {
        for (LiveFile file : range.getValue()) {
          positions.put(file, copy(file.add(), requireNonNull(input.added().get(file)), ids, out));
        }
        out.finish().addFiles(true).forEach(copy -> copies.add(range.getKey().tag(copy)));
      }
    }
    copied.put(input, positions);
    return copies;
  }

  /** Stores each key's id as its location. Of several rows with one key, the lowest id lives on. */
  private void readIds(Map<LiveFile, RoaringBitmap> removed, KeyIndex ids) throws IOException {
    int idColumn = keys.columns().getFieldCount();
    RowKey key = new RowKey();
    for (Map.Entry<LiveFile, RoaringBitmap> file : removed.entrySet()) {
      oldKeys.only(
          file.getKey().add(),
          file.getValue(),
          (row, position) -> {
            if (keys.encoder().encode(row, key)) {
              long known = ids.first(key);
              long id = row.getLong(idColumn);
              ids.put(key, known == KeyIndex.NONE ? id : Math.min(id, ids.location(known)));
            }
          });
    }
  }

  /** Copies the rows whose keys have an id, and returns their positions. */
  private RoaringBitmap copy(AddFile file, RoaringBitmap deleted, KeyIndex ids, TableFileWriter out)
      throws IOException {
    RoaringBitmap updates = new RoaringBitmap();
    keys.scan(
        file,
        deleted,
        ids,
        (key, position) -> {
          if (ids.first(key) != KeyIndex.NONE) {
            updates.add(position);
          }
        });
    if (!updates.isEmpty()) {
      RowKey key = new RowKey();
      newRows.only(
          file,
          updates,
          (row, position) -> {
            newRowEncoder.encode(row, key);
            // Without a stored commit version, the row has that of its new file.
            out.write(
                new JoinedRowData(row, GenericRowData.of(ids.location(ids.first(key)), null)));
          });
    }
    return updates;
  }
}
