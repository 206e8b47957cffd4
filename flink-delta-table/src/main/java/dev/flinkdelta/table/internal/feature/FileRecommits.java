package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Adds a table's files again with other details, in commits of a bounded size that change no row.
 *
 * <p>It conflicts with no other writer. A file that one of them removes or changes meanwhile is
 * left out of the commit, since adding it as it was would bring deleted rows back.
 */
final class FileRecommits {
  static final int FILES_PER_COMMIT = 10_000;
  private static final int MAX_PASSES = 10;

  private final String operation;
  private final Predicate<AddFile> due;
  private final UnaryOperator<AddFile> change;
  private final int filesPerCommit;
  private final Set<String> touched = new HashSet<>();
  private Snapshot seen;
  private int commits;

  FileRecommits(
      Snapshot start,
      String operation,
      Predicate<AddFile> due,
      UnaryOperator<AddFile> change,
      int filesPerCommit) {
    this.seen = start;
    this.operation = operation;
    this.due = due;
    this.change = change;
    this.filesPerCommit = filesPerCommit;
  }

  /** Returns a version in which no file is due. */
  Snapshot run() {
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      touched.clear();
      try (CloseableIterator<AddFile> files =
          seen.files()
              .mapNonNull(
                  file -> due.test(file) ? change.apply(file).withDataChange(false) : null)) {
        if (!files.hasNext()) {
          return seen;
        }
        while (files.hasNext()) {
          List<AddFile> batch = new ArrayList<>();
          while (batch.size() < filesPerCommit && files.hasNext()) {
            batch.add(files.next());
          }
          commit(batch);
        }
      }
    }
    throw new DeltaException(
        "Cannot finish the %s of %s: another writer keeps adding files that need it. Stop that writer, and run the statement again."
            .formatted(operation, seen.table()));
  }

  private void commit(List<AddFile> batch) {
    seen =
        Transaction.on(seen)
            .operation(operation, Map.of("batchId", String.valueOf(commits++)))
            .tolerates(FileRecommits::givesIdsAlike)
            .planned(tip -> untouched(batch, tip))
            .commit()
            .snapshot();
  }

  private static boolean givesIdsAlike(Metadata before, Metadata after) {
    return TableProperties.ROW_TRACKING_SUSPENDED
        .get(before)
        .equals(TableProperties.ROW_TRACKING_SUSPENDED.get(after));
  }

  private List<Action> untouched(List<AddFile> batch, Snapshot tip) {
    while (seen.version() < tip.version()) {
      Commit other = seen.log().commit(seen.version() + 1);
      other.all(FileAction.class).forEach(file -> touched.add(path(file)));
      seen = seen.plus(other);
    }
    return batch.stream()
        .filter(file -> !touched.contains(path(file)))
        .map(Action.class::cast)
        .toList();
  }

  private String path(FileAction file) {
    return FileKey.canonicalPath(seen.table().root(), file.path());
  }
}
