package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.Watermarks;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a table's commits one after another, and notices a gap or another table in its place. */
final class CommitTail {
  private final DeltaLog log;
  private final long firstSnapshot;
  private long version;

  /** The table before {@link #version}, unless the log can no longer rebuild that. */
  private @Nullable Snapshot known;

  private CommitTail(DeltaLog log, long version, long firstSnapshot, @Nullable Snapshot known) {
    this.log = log;
    this.version = version;
    this.firstSnapshot = firstSnapshot;
    this.known = known;
  }

  static CommitTail after(Snapshot snapshot) {
    return new CommitTail(snapshot.log(), snapshot.version() + 1, 0, snapshot);
  }

  /** Lists the whole log only to start at its oldest commits. */
  static CommitTail from(DeltaLog log, long version) {
    Optional<Snapshot> before = log.snapshotIfKept(version - 1);
    if (before.isPresent()) {
      return after(before.get());
    }
    History history = log.history();
    if (version > history.latestVersion() + 1) {
      throw new DeltaException(
          "Cannot go on with version "
              + version
              + " of "
              + log.table()
              + ": its log now ends at version "
              + history.latestVersion()
              + ". Start the job again without its state.");
    }
    return version > history.earliestVersion()
        ? after(log.snapshotAt(version - 1))
        : new CommitTail(log, version, history.earliestVersion(), null);
  }

  /** Returns the next commit, or empty if there is none yet. */
  Optional<Commit> next() {
    Optional<Commit> next = known == null ? Optional.of(log.commit(version)) : log.next(known);
    if (next.isPresent()) {
      if (known != null) {
        known = known.plus(next.get());
      } else if (version >= firstSnapshot) {
        known = log.snapshotAt(version);
      }
      version++;
    }
    return next;
  }

  /** Returns the table's watermark before the next commit, if the log still tells. */
  long watermark() {
    return Watermarks.of(known).ofTable();
  }

  /** Returns the metadata in force at the commit last returned, if the log still tells. */
  Optional<Metadata> metadata(Commit last) {
    return known == null ? last.first(Metadata.class) : Optional.of(known.metadata());
  }
}
