package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Writes the checksum file of each of our commits, from that of the version before.
 *
 * <p>A writer remembers its last totals, so a stream pays one request for each commit, and a single
 * statement two. Where the totals cannot be proved, no file is written: Spark and we refuse a
 * version whose checksum is wrong. They are then counted anew only beside work that reads the whole
 * log anyway, so that the cost of an append never grows with the table.
 */
public final class ChecksumHook implements PostCommitHook {
  /** How far back to look for a checksum. A log that is no longer than this is simply counted. */
  private static final int NEARBY_VERSIONS = 20;

  /** After this long, the table may have been dropped since the commit. */
  private static final Duration STALE = Duration.ofSeconds(2);

  private final Map<Location, VersionChecksum> last = new ConcurrentHashMap<>();

  /** For the service loader. */
  public ChecksumHook() {}

  @Override
  public PostCommitHook forOneWriter() {
    return new ChecksumHook();
  }

  @Override
  public boolean appliesTo(Snapshot committed) {
    return true;
  }

  @Override
  public boolean isAwaited() {
    return false;
  }

  @Override
  public void run(Snapshot committed, Commit commit, long firstPending) throws IOException {
    Optional<VersionChecksum> totals = derive(committed, commit, firstPending);
    long age = System.currentTimeMillis() - commit.info().json().path("timestamp").asLong();
    if (totals.isPresent() && (age < STALE.toMillis() || committed.log().isUnchanged(committed))) {
      last.put(committed.table().root(), totals.get());
      totals.get().write(committed, commit);
    }
  }

  private Optional<VersionChecksum> derive(Snapshot committed, Commit commit, long firstPending)
      throws IOException {
    DeltaLog log = committed.log();
    String id = committed.metadata().id();
    long version = commit.version();
    Optional<VersionChecksum> change = new VersionChecksum(id, version - 1, 0, 0).plus(commit);
    if (change.isEmpty()) {
      // Such a command, like RESTORE, has just listed the files itself.
      return Optional.of(VersionChecksum.count(committed));
    } else if (version == 0) {
      return change;
    }
    Optional<VersionChecksum> before =
        Optional.ofNullable(last.get(committed.table().root()))
            .filter(own -> own.tableId().equals(id) && own.version() == firstPending - 1)
            .flatMap(own -> advance(log, own, version - 1));
    if (before.isEmpty()) {
      before = VersionChecksum.read(log, id, version - 1);
    }
    return before.isPresent() ? before.get().plus(commit) : search(committed, commit, firstPending);
  }

  private static Optional<VersionChecksum> search(
      Snapshot committed, Commit commit, long firstPending) throws IOException {
    DeltaLog log = committed.log();
    long version = commit.version();
    if (version <= NEARBY_VERSIONS) {
      return Optional.of(VersionChecksum.count(committed));
    }
    long nearest = -1;
    boolean checkpointed = false;
    long from = Math.min(firstPending, version - NEARBY_VERSIONS);
    for (LogFile file :
        new LogFolder(log.table()).list(from, version, RatifiedCommits.FOLDER_ALONE).files()) {
      if (file.kind() == LogFile.Kind.CHECKSUM && file.version() < version) {
        nearest = Math.max(nearest, file.version());
      }
      checkpointed |= file.kind() == LogFile.Kind.CHECKPOINT && file.version() >= firstPending;
    }
    Optional<VersionChecksum> totals =
        nearest < 0
            ? Optional.empty()
            : VersionChecksum.read(log, committed.metadata().id(), nearest)
                .flatMap(found -> advance(log, found, version - 1))
                .flatMap(before -> before.plus(commit));
    return totals.isEmpty() && checkpointed
        ? Optional.of(VersionChecksum.count(committed))
        : totals;
  }

  private static Optional<VersionChecksum> advance(DeltaLog log, VersionChecksum from, long to) {
    Optional<VersionChecksum> totals = Optional.of(from);
    while (totals.isPresent() && totals.get().version() < to) {
      totals = log.commitIfPresent(totals.get().version() + 1).flatMap(totals.get()::plus);
    }
    return totals;
  }
}
