package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.ConcurrentAppendException;
import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.ConcurrentDeleteReadException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.scan.FileFilter;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a transaction read, and the checks of other writers' file actions against it. */
public final class ReadSet {
  private final TableRef table;
  private final List<Predicate> predicates = new ArrayList<>();
  private final Set<String> paths = new HashSet<>();
  IsolationLevel isolation = IsolationLevel.SERIALIZABLE;

  ReadSet(TableRef table) {
    this.table = table;
  }

  void add(Predicate predicate) {
    predicates.add(predicate);
  }

  void addFiles(Collection<? extends FileAction> files) {
    files.forEach(file -> paths.add(path(file)));
  }

  boolean isEmpty() {
    return predicates.isEmpty() && paths.isEmpty();
  }

  /** Fails if a transaction with these actions cannot follow the winner. */
  void check(Commit winner, Metadata metadata, List<Action> actions) {
    checkRemoved(winner, actions);
    checkAdded(winner, metadata);
  }

  /** Fails if the winner added rows that this transaction should have seen. */
  private void checkAdded(Commit winner, Metadata metadata) {
    if (predicates.isEmpty()
        || (isolation == IsolationLevel.WRITE_SERIALIZABLE && winner.info().isBlindAppend())) {
      return;
    }
    // A file that only got a larger deletion vector brings no rows.
    Map<String, Long> deletedBefore = new HashMap<>();
    for (RemoveFile file : winner.all(RemoveFile.class)) {
      deletedBefore.put(
          path(file), file.deletionVector() == null ? 0 : file.deletionVector().cardinality());
    }
    FileFilter filter = new FileFilter(metadata, Predicate.or(predicates), ZoneId.systemDefault());
    for (AddFile file : winner.all(AddFile.class)) {
      if (file.dataChange()
          && file.deletedRecords() <= deletedBefore.getOrDefault(path(file), Long.MAX_VALUE)
          && filter.mightMatch(file)) {
        throw new ConcurrentAppendException(
            message(
                table,
                winner,
                "added "
                    + file.path()
                    + ", which may hold rows that this operation should have read",
                "Run it again, or narrow its condition to other partitions"),
            winner.version());
      }
    }
  }

  /** Fails if the winner removed a file that this transaction read or removes. */
  private void checkRemoved(Commit winner, List<Action> actions) {
    Set<String> removing = new HashSet<>();
    actions.stream()
        .filter(RemoveFile.class::isInstance)
        .forEach(file -> removing.add(path((RemoveFile) file)));
    List<RemoveFile> removed = winner.all(RemoveFile.class);
    for (RemoveFile file : removed) {
      if (removing.contains(path(file))) {
        throw new ConcurrentDeleteDeleteException(
            message(
                table,
                winner,
                "removed or changed " + file.path() + ", which this operation changes too",
                "Run it again"),
            winner.version());
      }
    }
    for (RemoveFile file : removed) {
      if (paths.contains(path(file))) {
        throw new ConcurrentDeleteReadException(
            message(
                table,
                winner,
                "removed or changed " + file.path() + ", which this operation read",
                "Run it again"),
            winner.version());
      }
    }
  }

  /** Returns a conflict's message: the table, the winning commit, what it did, and the remedy. */
  public static String message(TableRef table, Commit winner, String did, String remedy) {
    return "Cannot commit to "
        + table
        + ": "
        + winner
        + " "
        + did
        + ". Nothing was committed. "
        + remedy
        + ".";
  }

  private String path(FileAction file) {
    return FileKey.canonicalPath(table.root(), file.path());
  }
}
