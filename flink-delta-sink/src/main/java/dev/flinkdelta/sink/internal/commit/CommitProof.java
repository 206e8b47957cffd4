package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Decides whether a committable is in the table already, and fails the job if that cannot be told.
 *
 * <p>The proof is a commit with the committable's id. If that part of the log has been cleaned up,
 * the committable's exact {@code txn} entry or one of its data files will do.
 *
 * <p>A {@code txn} version at or past the committable's proves nothing, because after a rewind or a
 * fork another run holds that number. A missing entry proves nothing either, because entries
 * expire. A lower version does prove that it has not landed, because we never lower an entry.
 */
final class CommitProof {
  private CommitProof() {}

  static boolean hasLanded(Committable committable, Snapshot latest, LatestSnapshots tables) {
    StreamPosition after = committable.after();
    Optional<SetTransaction> mark = latest.transaction(after.appId());
    if (mark.isPresent() && mark.get().version() < committable.version()) {
      return false;
    }
    LogSearch search =
        LogSearch.after(
            after.logVersion(),
            latest,
            tables,
            commit -> committable.commitId().equals(commit.info().txnId()));
    if (search != LogSearch.LOG_GONE) {
      return search == LogSearch.FOUND;
    } else if (mark.equals(Optional.of(markOf(committable)))
        || tables.timed(committable.table(), () -> holdsFileOf(committable, latest))) {
      return true;
    }
    throw new DeltaException(
        "Cannot tell whether %s reached %s: the log after version %d has been cleaned up, and neither a txn entry nor a file shows it. Check the table for its rows, then start the job without this sink's state."
            .formatted(committable, committable.table(), after.logVersion()));
  }

  static SetTransaction markOf(Committable committable) {
    return new SetTransaction(
        committable.after().appId(), committable.version(), committable.createdAt());
  }

  /** New files have unique names, so the table knows one only from this commit. */
  private static boolean holdsFileOf(Committable committable, Snapshot latest) {
    Set<String> paths =
        committable.files().stream()
            .filter(AddFile.class::isInstance)
            .map(FileAction::path)
            .collect(Collectors.toSet());
    try (CloseableIterator<FileAction> files = latest.filesAndTombstones()) {
      while (files.hasNext()) {
        if (paths.contains(files.next().path())) {
          return true;
        }
      }
    }
    return false;
  }
}
