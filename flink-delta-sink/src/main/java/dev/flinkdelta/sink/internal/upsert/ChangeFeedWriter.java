package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.roaringbitmap.RoaringBitmap;

/** Writes change data files from the rows that a commit takes out and the rows that it puts in. */
final class ChangeFeedWriter {
  private static final RowData INSERT = changeType("insert");
  private static final RowData DELETE = changeType("delete");
  private static final RowData PRE_IMAGE = changeType("update_preimage");
  private static final RowData POST_IMAGE = changeType("update_postimage");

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
    this.options = options.forChangeData();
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
    List<RowType.RowField> fields = new ArrayList<>(rowType.getFields());
    fields.add(new RowType.RowField(ChangeFile.CHANGE_TYPE, VarCharType.STRING_TYPE));
    List<Map.Entry<LiveFile, RoaringBitmap>> newFiles = List.copyOf(added.entrySet());
    List<RoaringBitmap> updates = newFiles.stream().map(file -> new RoaringBitmap()).toList();
    JoinedRowData change = new JoinedRowData();
    try (KeyIndex unpaired =
            new KeyIndex(ProcessConfiguration.temporaryDirectory(), encoder, location -> true);
        TableFileWriter out =
            new TableFileWriter(
                table.storage(), table.root(), metadata, new RowType(fields), options)) {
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
              out.write(change.replace(row, entry == KeyIndex.NONE ? DELETE : PRE_IMAGE));
            });
      }
      for (int i = 0; i < newFiles.size(); i++) {
        RoaringBitmap updated = updates.get(i);
        rows.allBut(
            newFiles.get(i).getKey().add(),
            newFiles.get(i).getValue(),
            (row, position) ->
                out.write(change.replace(row, updated.contains(position) ? POST_IMAGE : INSERT)));
      }
      return out.finish().changeFiles();
    }
  }

  private static RowData changeType(String name) {
    return GenericRowData.of(StringData.fromBytes(name.getBytes(StandardCharsets.UTF_8)));
  }
}
