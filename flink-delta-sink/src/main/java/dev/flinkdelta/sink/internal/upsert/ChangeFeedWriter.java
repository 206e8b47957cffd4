package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter;
import dev.flinkdelta.rows.internal.commit.ChangeFileWriter.ChangeType;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.UncommittedFiles;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.TableKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.Closeable;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes change data files from the rows that a commit takes out and the rows that it puts in. */
final class ChangeFeedWriter implements Closeable {
  private static final List<StringData> OLD_ROWS =
      List.of(StringData.fromString("delete"), StringData.fromString("update_preimage"));

  /** Finds rows of data files. */
  interface RowSource {
    void only(LiveFile file, RoaringBitmap positions, FileRows.Visitor visitor) throws IOException;

    default void all(Map<LiveFile, RoaringBitmap> rows, FileRows.Visitor visitor)
        throws IOException {
      for (Map.Entry<LiveFile, RoaringBitmap> file : rows.entrySet()) {
        only(file.getKey(), file.getValue(), visitor);
      }
    }
  }

  /**
   * A batch's change files, and how its old rows differ from those in them.
   *
   * @param lost the old rows in the files that the commit does not take out of the table
   * @param gained the old rows that it takes out besides
   */
  record Amendment(
      List<ChangeFile> written,
      Map<LiveFile, RoaringBitmap> lost,
      Map<LiveFile, RoaringBitmap> gained) {}

  private interface OldRows {
    void visit(FileRows.Visitor visitor) throws IOException;
  }

  private final TableRef table;
  private final ZoneId zone;
  private final Metadata metadata;
  private final WriteOptions options;
  private final RowType rowType;
  private final KeyEncoder encoder;
  private final TableKeys keys;
  private final FileRows rows;

  /** Kept from one write to the next, because each page of a new index costs a fault. */
  private @Nullable KeyIndex newKeys;

  ChangeFeedWriter(
      TableRef table, Metadata metadata, UpsertKey key, WriteOptions options, ZoneId zone) {
    UpsertKey unordered = key.unordered();
    this.table = table;
    this.zone = zone;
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

  /** Reads rows from the table's files. */
  RowSource fromFiles() {
    return (file, positions, visitor) -> rows.only(file.add(), positions, visitor);
  }

  /**
   * Pairs old and new rows by key.
   *
   * @param removed the positions of rows that leave the table
   * @param added the new files, each with the positions that do not count
   */
  List<ChangeFile> write(
      RowSource source, Map<LiveFile, RoaringBitmap> removed, Map<LiveFile, RoaringBitmap> added)
      throws IOException {
    return write(source, visitor -> source.all(removed, visitor), added);
  }

  /**
   * Writes the changes of batches again. Old rows come from their change files where they can,
   * because finding them in the table would decode most of it.
   *
   * @return null if that cannot be done, because a key had several old rows
   */
  @Nullable List<ChangeFile> amend(List<Amendment> batches, Map<LiveFile, RoaringBitmap> added)
      throws IOException {
    AtomicBoolean exact = new AtomicBoolean(true);
    List<ChangeFile> files =
        write(
            fromFiles(),
            visitor -> {
              for (Amendment batch : batches) {
                exact.set(exact.get() && visitOldRows(batch, visitor));
              }
            },
            added);
    if (!exact.get()) {
      UncommittedFiles.delete(table, files);
      return null;
    }
    return files;
  }

  /**
   * Tells whether exactly the lost rows were left out. Change files know them only by their keys.
   */
  private boolean visitOldRows(Amendment batch, FileRows.Visitor visitor) throws IOException {
    RowKey key = new RowKey();
    AtomicLong unmatched = new AtomicLong();
    try (KeyIndex lostKeys = newIndex()) {
      for (Map.Entry<LiveFile, RoaringBitmap> file : batch.lost().entrySet()) {
        unmatched.addAndGet(file.getValue().getLongCardinality());
        keys.scan(
            file.getKey().add(),
            RoaringBitmap.flip(file.getValue(), 0, file.getKey().rowCount(table)),
            lostKeys,
            (found, position) -> lostKeys.put(found, 0));
      }
      oldRowsOf(
          batch.written(),
          (row, position) -> {
            if (encoder.encode(row, key) && lostKeys.first(key) != KeyIndex.NONE) {
              unmatched.decrementAndGet();
            } else {
              visitor.visit(row, position);
            }
          });
    }
    fromFiles().all(batch.gained(), visitor);
    return unmatched.get() == 0;
  }

  /** Visits the rows that change files say have left the table. */
  private void oldRowsOf(List<ChangeFile> files, FileRows.Visitor visitor) throws IOException {
    int arity = rowType.getFieldCount();
    List<ReadColumn> columns = new ArrayList<>(ReadColumn.allOf(rowType));
    columns.add(ReadColumn.stored(ChangeFile.CHANGE_TYPE, VarCharType.STRING_TYPE));
    FileRows changes = new FileRows(table, metadata, columns).in(zone);
    ProjectedRowData old = ProjectedRowData.from(IntStream.range(0, arity).toArray());
    for (ChangeFile file : files) {
      changes.allBut(
          AddFile.of(file.path(), file.partitionValues(), file.size(), 0, null),
          new RoaringBitmap(),
          (row, position) -> {
            if (OLD_ROWS.contains(row.getString(arity))) {
              visitor.visit(old.replaceRow(row), position);
            }
          });
    }
  }

  private List<ChangeFile> write(
      RowSource source, OldRows oldRows, Map<LiveFile, RoaringBitmap> added) throws IOException {
    List<LiveFile> newFiles = List.copyOf(added.keySet());
    List<RoaringBitmap> live = new ArrayList<>();
    List<BitSet> updates = new ArrayList<>();
    for (Map.Entry<LiveFile, RoaringBitmap> file : added.entrySet()) {
      live.add(RoaringBitmap.flip(file.getValue(), 0, file.getKey().rowCount(table)));
      updates.add(new BitSet());
    }
    RowKey key = new RowKey();
    KeyIndex unpaired = newKeys == null ? newIndex() : newKeys;
    newKeys = unpaired;
    try (ChangeFileWriter out = new ChangeFileWriter(table, metadata, rowType, options)) {
      unpaired.reserve(live.stream().mapToLong(RoaringBitmap::getLongCardinality).sum());
      for (int i = 0; i < newFiles.size(); i++) {
        long start = (long) i << 32;
        source.only(
            newFiles.get(i),
            live.get(i),
            (row, position) -> {
              encoder.encode(row, key);
              unpaired.put(key, start + position);
            });
      }
      oldRows.visit(
          (row, position) -> {
            long entry = encoder.encode(row, key) ? unpaired.first(key) : KeyIndex.NONE;
            boolean updated = false;
            if (entry != KeyIndex.NONE) {
              long location = unpaired.location(entry);
              // Of several old rows with one key, only the first is updated.
              updated = !updates.get((int) (location >>> 32)).get((int) location);
              updates.get((int) (location >>> 32)).set((int) location);
            }
            out.write(row, updated ? ChangeType.UPDATE_PREIMAGE : ChangeType.DELETE);
          });
      for (int i = 0; i < newFiles.size(); i++) {
        BitSet updated = updates.get(i);
        source.only(
            newFiles.get(i),
            live.get(i),
            (row, position) ->
                out.write(
                    row, updated.get(position) ? ChangeType.UPDATE_POSTIMAGE : ChangeType.INSERT));
      }
      return out.finish();
    } finally {
      unpaired.clear();
    }
  }

  private KeyIndex newIndex() throws IOException {
    return new KeyIndex(ProcessConfiguration.temporaryDirectory(), encoder, location -> true);
  }

  @Override
  public void close() throws IOException {
    if (newKeys != null) {
      newKeys.close();
    }
  }
}
