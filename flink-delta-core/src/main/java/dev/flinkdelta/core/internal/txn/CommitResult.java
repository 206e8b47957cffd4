package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;

/**
 * A commit that landed.
 *
 * @param snapshot the table at the new version
 * @param conflicts the other writers' commits that came between the version read and this one
 */
public record CommitResult(Commit commit, Snapshot snapshot, int conflicts) {
  public long version() {
    return commit.version();
  }
}
