package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.ConcurrentAppendException;
import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.txn.IsolationLevel;
import dev.flinkdelta.core.internal.txn.ReadSet;
import dev.flinkdelta.core.internal.txn.Rebase;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.FileRead;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Checks another writer's commit against a statement row by row, where Delta's own checks go by
 * files. The statement may follow the winner if running it afterwards would have done the same: the
 * winner touched no row that it changes, and brought or took no row that it depends on.
 */
final class RowConflicts implements Rebase {
  private static final String AGAIN = "Run the statement again";

  private final ChangePlan plan;
  private final TableRef table;
  private final FileFilter files;
  private final ReadPlan rows;

  RowConflicts(ChangePlan plan) {
    this.plan = plan;
    this.table = plan.table();
    Predicate read = plan.reads().rows();
    this.files = new FileFilter(plan.metadata(), read, plan.zone());
    List<ReadColumn> columns = new ArrayList<>();
    for (ColumnPath path : read.columns()) {
      DataType type = plan.metadata().schema().find(path).orElseThrow().type();
      columns.add(ReadColumn.nested(path.names(), FlinkTypes.toFlink(type, true)));
    }
    this.rows = new ReadPlan(plan.metadata(), columns, read, plan.zone());
  }

  @Override
  public List<Action> onto(Commit winner, Snapshot after, List<Action> actions) throws IOException {
    Map<String, AddFile> theirAdds = byPath(winner.actions(), AddFile.class);
    Map<String, RemoveFile> theirRemoves = byPath(winner.actions(), RemoveFile.class);
    Map<String, AddFile> ourAdds = byPath(actions, AddFile.class);
    List<Action> rebased = new ArrayList<>();
    try (DeletionVectorWriter vectors = new DeletionVectorWriter(table)) {
      for (Action action : actions) {
        String path = action instanceof FileAction file ? path(file) : "";
        if (!theirAdds.containsKey(path) && !theirRemoves.containsKey(path)) {
          rebased.add(action);
        } else if (action instanceof RemoveFile ours) {
          rebased.addAll(combine(winner, ours, ourAdds.get(path), theirAdds.get(path), vectors));
        }
      }
    }
    checkReads(winner);
    return rebased;
  }

  /** Redoes our change to a file on top of theirs. An absent add means that the file went. */
  private List<Action> combine(
      Commit winner,
      RemoveFile removed,
      @Nullable AddFile ours,
      @Nullable AddFile theirs,
      DeletionVectorWriter vectors)
      throws IOException {
    String file = removed.path();
    if (theirs == null
        || (ours == null && !Objects.equals(theirs.deletionVector(), removed.deletionVector()))) {
      String remedy =
          plan.vectors()
              ? AGAIN
              : AGAIN
                  + ", or set 'delta.enableDeletionVectors' = 'true' so that writers can change different rows of one file";
      throw new ConcurrentDeleteDeleteException(
          ReadSet.message(
              table,
              winner,
              "removed or changed " + file + ", which this statement changes too",
              remedy),
          winner.version());
    }
    RemoveFile removal = theirs.remove(System.currentTimeMillis(), true);
    if (ours == null) {
      return List.of(removal);
    }
    RoaringBitmap gone = deleted(theirs.deletionVector());
    RoaringBitmap changed =
        RoaringBitmap.andNot(deleted(ours.deletionVector()), deleted(removed.deletionVector()));
    if (RoaringBitmap.intersects(gone, changed)) {
      throw new ConcurrentDeleteDeleteException(
          ReadSet.message(
              table, winner, "changed rows of " + file + " that this statement changes too", AGAIN),
          winner.version());
    }
    gone.or(changed);
    long count = ours.numRecords().orElseThrow();
    return gone.getLongCardinality() == count
        ? List.of(removal)
        : List.of(
            removal, theirs.withDeletionVector(vectors.write(gone), count).withDataChange(true));
  }

  /** Fails if the winner brought or took rows that the statement's outcome depends on. */
  void checkReads(Commit winner) throws IOException {
    Map<String, AddFile> adds = byPath(winner.actions(), AddFile.class);
    Map<String, RemoveFile> removes = byPath(winner.actions(), RemoveFile.class);
    boolean countsAsLater =
        winner.info().isBlindAppend()
            && plan.options().get(DeltaOptions.SINK_ISOLATION_LEVEL)
                == IsolationLevel.WRITE_SERIALIZABLE;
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
    for (RemoveFile remove : plan.reads().alone() ? List.<RemoveFile>of() : removes.values()) {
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

  private <T extends FileAction> Map<String, T> byPath(List<Action> actions, Class<T> kind) {
    Map<String, T> byPath = new HashMap<>();
    actions.stream().filter(kind::isInstance).map(kind::cast).forEach(f -> byPath.put(path(f), f));
    return byPath;
  }
}
