package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.files.FileRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.RowKind;
import org.roaringbitmap.RoaringBitmap;

/** A table of {@link Item}s, partitioned by region, and what other writers do to it. */
public final class ItemTable {
  public static final RowType ROW_TYPE =
      RowType.of(
          new LogicalType[] {
            VarCharType.STRING_TYPE, VarCharType.STRING_TYPE, new BigIntType(), new IntType()
          },
          new String[] {"region", "note", "id", "revision"});

  /** A row of the change data feed. */
  public record Change(String type, Item item) {}

  /** What row tracking says of a row. */
  public record Tracked(long rowId, long commitVersion) {}

  private final TableRef table;
  private final DeltaLog log;
  private Snapshot known;

  /** Creates the table with deletion vectors, and with properties given as key, value, .... */
  public ItemTable(Path folder, String... properties) {
    this(folder.toString(), properties);
  }

  public ItemTable(String path, String... properties) {
    table = TableRef.of(path);
    log = table.log();
    Map<String, String> all = new HashMap<>(Map.of("delta.enableDeletionVectors", "true"));
    for (int i = 0; i < properties.length; i += 2) {
      all.put(properties[i], properties[i + 1]);
    }
    Metadata metadata = Metadata.create(FlinkTypes.toDelta(ROW_TYPE), List.of("region"), all);
    known = Transaction.create(log, metadata).commit().snapshot();
  }

  private synchronized Snapshot latest() {
    known = log.advance(known);
    return known;
  }

  public TableRef ref() {
    return table;
  }

  public DeltaLog log() {
    return log;
  }

  public List<AddFile> files() {
    return latest().files().toList();
  }

  public List<Item> rows() throws IOException {
    return rows(latest());
  }

  public List<Item> rows(Snapshot snapshot) throws IOException {
    List<Item> items = new ArrayList<>();
    FileRows rows = new FileRows(table, snapshot.metadata(), ROW_TYPE);
    for (AddFile file : snapshot.files().toList()) {
      rows.allBut(file, deleted(file), (row, position) -> items.add(Item.from(row)));
    }
    return items;
  }

  /** Returns the rows of a table with row tracking, which must all differ. */
  public Map<Item, Tracked> trackedRows() throws IOException {
    Map<Item, Tracked> tracked = new HashMap<>();
    RewriteReader reader = new RewriteReader(table, latest().metadata());
    for (AddFile file : files()) {
      reader.read(
          file,
          (row, at) -> tracked.put(Item.from(row), new Tracked(row.getLong(4), row.getLong(5))));
    }
    return tracked;
  }

  /** Returns what the change files of the newest version hold. */
  public List<Change> lastChanges() throws IOException {
    Snapshot latest = latest();
    List<ReadColumn> columns = new ArrayList<>(ReadColumn.allOf(ROW_TYPE));
    columns.add(ReadColumn.stored(ChangeFile.CHANGE_TYPE, VarCharType.STRING_TYPE));
    List<Change> changes = new ArrayList<>();
    for (ChangeFile file : log.commit(latest.version()).all(ChangeFile.class)) {
      new FileRows(table, latest.metadata(), columns)
          .allBut(
              AddFile.of(file.path(), file.partitionValues(), file.size(), 0, null),
              new RoaringBitmap(),
              (row, at) -> changes.add(new Change(row.getString(4).toString(), Item.from(row))));
    }
    return changes;
  }

  public void set(String property, String value) {
    Snapshot latest = latest();
    Transaction.on(latest).metadata(latest.metadata().withProperty(property, value)).commit();
  }

  public void append(Item... items) throws IOException {
    merge(id -> false, List.of(items));
  }

  public void delete(LongPredicate ids) throws IOException {
    merge(ids, List.of());
  }

  /** Deletes through deletion vectors and appends, in one commit. */
  public void merge(LongPredicate deletedIds, List<Item> appended) throws IOException {
    Snapshot latest = latest();
    Transaction txn = Transaction.on(latest).operation("MERGE", Map.of());
    FileRows rows = new FileRows(table, latest.metadata(), ROW_TYPE);
    try (DeletionVectorWriter vectors = new DeletionVectorWriter(table)) {
      for (AddFile file : latest.files().toList()) {
        RoaringBitmap deleted = deleted(file);
        rows.allBut(
            file,
            deleted.clone(),
            (row, position) -> {
              if (deletedIds.test(row.getLong(2))) {
                deleted.add(position);
              }
            });
        if (deleted.getCardinality() > file.deletedRecords()) {
          txn.add(file.remove(0, true));
          long count = file.numRecords().orElseThrow();
          txn.add(file.withDeletionVector(vectors.write(deleted), count).withDataChange(true));
        }
      }
    }
    txn.add(write(appended)).commit();
  }

  public List<AddFile> write(List<Item> items) {
    try (TableFileWriter writer =
        new TableFileWriter(
            table.storage(), table.root(), latest().metadata(), ROW_TYPE, WriteOptions.DEFAULT)) {
      items.forEach(item -> writer.write(item.as(RowKind.INSERT)));
      return writer.finish().addFiles(true);
    }
  }

  public void restore(long version) {
    Snapshot latest = latest();
    List<AddFile> now = latest.files().mapNonNull(file -> file.withDataChange(true)).toList();
    List<AddFile> then =
        log.snapshotAt(version).files().mapNonNull(file -> file.withDataChange(true)).toList();
    Transaction.on(latest)
        .operation("RESTORE", Map.of())
        .add(now.stream().filter(it -> !then.contains(it)).map(it -> it.remove(0, true)).toList())
        .add(then.stream().filter(it -> !now.contains(it)).toList())
        .commit();
  }

  /** Rewrites all that OPTIMIZE would, and returns the step that commits it. */
  public Supplier<CompactionCommit.Result> startCompaction() throws IOException {
    Snapshot read = latest();
    List<Rewrite> rewrites = new ArrayList<>();
    for (List<AddFile> bin : Bins.all(read.files().toList(), 1 << 20)) {
      rewrites.add(Rewrite.of(table, read.metadata(), bin));
    }
    return () -> CompactionCommit.commit(read, rewrites, Map.of(), Map.of());
  }

  private RoaringBitmap deleted(AddFile file) {
    return DeletionVectors.read(table, file.deletionVector());
  }
}
