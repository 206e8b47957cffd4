package dev.flinkdelta.rows.internal.statement;

import dev.flinkdelta.core.ConcurrentAppendException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.txn.IsolationLevel;
import dev.flinkdelta.core.internal.txn.ReadSet;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.FileRead;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks another writer's commit against what a statement read. Delta's own checks compare files,
 * whereas this compares rows: the statement may follow a commit that added or removed no row that
 * it depends on.
 */
public final class ReadCheck {
  static final String AGAIN = "Run the statement again";

  private final TableRef table;
  private final FileFilter files;
  private final ReadPlan rows;
  private final boolean alone;
  private final IsolationLevel isolation;

  /**
   * Describes the reads of a statement.
   *
   * @param read holds for every row that is read
   * @param alone whether the rows to change are all that the outcome depends on
   */
  public ReadCheck(
      Snapshot snapshot, Predicate read, boolean alone, IsolationLevel isolation, ZoneId zone) {
    this.table = snapshot.table();
    this.files = new FileFilter(snapshot.metadata(), read, zone);
    this.alone = alone;
    this.isolation = isolation;
    List<ReadColumn> columns = new ArrayList<>();
    for (ColumnPath path : read.columns()) {
      DataType type = snapshot.metadata().schema().find(path).orElseThrow().type();
      columns.add(ReadColumn.nested(path.names(), FlinkTypes.toFlink(type, true)));
    }
    this.rows = new ReadPlan(snapshot.metadata(), columns, read, zone);
  }

  ZoneId zone() {
    return rows.zone();
  }

  /** Fails if the winner added or removed rows that the statement's outcome depends on. */
  void check(Commit winner) throws IOException {
    Map<String, AddFile> adds = byPath(table, winner.actions(), AddFile.class);
    Map<String, RemoveFile> removes = byPath(table, winner.actions(), RemoveFile.class);
    boolean countsAsLater =
        winner.info().isBlindAppend() && isolation == IsolationLevel.WRITE_SERIALIZABLE;
    for (AddFile add : countsAsLater ? List.<AddFile>of() : adds.values()) {
      if (add.dataChange() && hasRowsRead(add, removes.get(path(add)))) {
        throw new ConcurrentAppendException(
            ReadSet.message(
                table,
                winner,
                "added rows that this statement should have read, in " + add.path(),
                AGAIN
                    + ", or narrow its condition. To let plain appends through, set 'sink.isolation-level' = 'WriteSerializable'"),
            winner.version());
      }
    }
    // A row that was merely looked at and left alone can go without changing the outcome.
    for (RemoveFile remove : alone ? List.<RemoveFile>of() : removes.values()) {
      if (remove.dataChange() && hasRowsRead(remove, adds.get(path(remove)))) {
        throw new ConcurrentDeleteReadException(
            ReadSet.message(
                table,
                winner,
                "changed or deleted rows of " + remove.path() + " that this statement read",
                AGAIN),
            winner.version());
      }
    }
  }

  /** Tells whether a row that the query reads is live in one state of a file and not the other. */
  private boolean hasRowsRead(FileAction file, @Nullable FileAction other) throws IOException {
    if (!files.mightMatch(file)) {
      return false;
    } else if (file.size() < 0) {
      // An old writer's removal, without the partition values to judge it by.
      return true;
    }
    FileRead read =
        rows.file(table.storage(), table.root().resolve(file.path()), file.size())
            .partitionValues(file.partitionValues())
            .without(deleted(file.deletionVector()));
    if (other != null) {
      read.only(deleted(other.deletionVector()));
    }
    try (DataFileReader reader = read.open()) {
      return reader.next() != null;
    }
  }

  private RoaringBitmap deleted(@Nullable DeletionVector vector) {
    return DeletionVectors.read(table, vector);
  }

  private String path(FileAction file) {
    return FileKey.canonicalPath(table.root(), file.path());
  }

  static <T extends FileAction> Map<String, T> byPath(
      TableRef table, List<Action> actions, Class<T> kind) {
    Map<String, T> byPath = new HashMap<>();
    actions.stream()
        .filter(kind::isInstance)
        .map(kind::cast)
        .forEach(f -> byPath.put(FileKey.canonicalPath(table.root(), f.path()), f));
    return byPath;
  }
}
