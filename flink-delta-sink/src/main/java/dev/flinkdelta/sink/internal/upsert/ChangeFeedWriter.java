package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter.ChangeType;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/** Writes change data files from the rows that a commit takes out and the rows that it puts in. */
final class ChangeFeedWriter {
  private final TableRef table;
  private final Metadata metadata;
  private final WriteOptions options;
  private final RowType rowType;
  private final KeyEncoder encoder;
  private final TableKeys keys;
  private final FileRows rows;

  ChangeFeedWriter(
      TableRef table, Metadata metadata, UpsertKey key, WriteOptions options, ZoneId zone) {
    UpsertKey unordered = new UpsertKey(key.columns(), null);
    this.table = table;
    this.metadata = metadata;
    this.options = options;
    this.rowType = FlinkTypes.toFlink(metadata.schema());
    this.encoder = unordered.encoder(table, rowType);
    this.keys = new TableKeys(table, metadata, unordered, zone);
    this.rows = new FileRows(table, metadata, rowType).in(zone);
  }

  /** Names the schema of the files that this writes. */
  String schemaId() {
    return TableKeys.digest(SchemaJson.write(metadata.schema()));
  }

  /**
   * Pairs old and new rows by key.
   *
   * @param removed the positions of rows that leave the table
   * @param added the new files, each with the positions that do not count
   */
  List<ChangeFile> write(Map<LiveFile, RoaringBitmap> removed, Map<LiveFile, RoaringBitmap> added)
      throws IOException {
    List<Map.Entry<LiveFile, RoaringBitmap>> newFiles = List.copyOf(added.entrySet());
    List<RoaringBitmap> updates = newFiles.stream().map(file -> new RoaringBitmap()).toList();

    try (KeyIndex unpaired =
            new KeyIndex(ProcessConfiguration.temporaryDirectory(), encoder, location -> true);
        ChangeFileWriter out = new ChangeFileWriter(table, metadata, rowType, options)) {
      for (int i = 0; i < newFiles.size() && !removed.isEmpty(); i++) {
        long start = (long) i << 32;
        keys.scan(
            newFiles.get(i).getKey().add(),
            newFiles.get(i).getValue(),
            unpaired,
            (key, position) -> unpaired.put(key, start + position));
      }
      RowKey key = new RowKey();
      for (Map.Entry<LiveFile, RoaringBitmap> file : removed.entrySet()) {
        rows.only(
            file.getKey().add(),
            file.getValue(),
            (row, position) -> {
              long entry = encoder.encode(row, key) ? unpaired.first(key) : KeyIndex.NONE;
              if (entry != KeyIndex.NONE) {
                long location = unpaired.location(entry);
                updates.get((int) (location >>> 32)).add((int) location);
                unpaired.remove(key);
              }
              out.write(
                  row, entry == KeyIndex.NONE ? ChangeType.DELETE : ChangeType.UPDATE_PREIMAGE);
            });
      }
      for (int i = 0; i < newFiles.size(); i++) {
        RoaringBitmap updated = updates.get(i);
        rows.allBut(
            newFiles.get(i).getKey().add(),
            newFiles.get(i).getValue(),
            (row, position) ->
                out.write(
                    row,
                    updated.contains(position) ? ChangeType.UPDATE_POSTIMAGE : ChangeType.INSERT));
      }
      return out.finish();
    }
  }
}
