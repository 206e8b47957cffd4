package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.CommitStateUnknownException;
import dev.flinkdelta.core.internal.storage.FileInfo;
import org.jspecify.annotations.Nullable;

/**
 * Finds commits that no reader will ever replay.
 *
 * <p>A writer can stall for so long that others take its version, checkpoint a later one and clean
 * the log. Its file is then created without a race, but is no part of the table's history.
 */
public final class StalledCommits {
  private StalledCommits() {}

  /**
   * Makes sure that a commit which we wrote is a part of the table's history.
   *
   * @param before the snapshot that the commit follows, or null for the table's first
   */
  public static void confirm(DeltaLog log, @Nullable Snapshot before, Snapshot committed) {
    if (log.isCatalogManaged() || (before != null && log.isUnchanged(before))) {
      return;
    }
    long version = committed.version();
    TableRef table = log.table();
    if (isBehindCheckpoint(log, version)
        && (before != null || !log.latest().metadata().id().equals(committed.metadata().id()))) {
      // Delete our file. Readers start at the later checkpoint and do not need it, and a search for
      // the commit's id would take it as proof that the commit landed.
      if (version == 0 || log.stat(log.commitFile(version - 1)).isEmpty()) {
        LogIo.call(table, log.folder(), () -> table.storage().delete(log.commitFile(version)));
      }
      throw new CommitStateUnknownException(
          "The commit of version %s to %s stalled until other writers had cleaned that part of the log, so it has most likely not landed. Check the table's rows before writing again, and raise 'delta.logRetentionDuration'."
              .formatted(version, table),
          null);
    }
    log.reload(committed);
  }

  /** Tells whether the backend has already seen what {@link #confirm} would look for. */
  public static boolean follows(CommitOutcome.Committed committed, Snapshot before) {
    FileInfo previous = committed.previous();
    return previous != null && previous.isSameFile(before.tip());
  }

  /** Tells whether the commit before this one is gone, and a later checkpoint exists. */
  public static boolean isOrphan(DeltaLog log, long version) {
    return !log.isCatalogManaged()
        && version > 0
        && log.stat(log.commitFile(version - 1)).isEmpty()
        && isBehindCheckpoint(log, version);
  }

  private static boolean isBehindCheckpoint(DeltaLog log, long version) {
    Long checkpoint = log.list(version).checkpoints().ceilingKey(version);
    return checkpoint != null && checkpoint > version;
  }
}
