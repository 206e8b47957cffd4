package dev.flinkdelta.core.internal.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What follows a snapshot in its log, by one listing that starts at the snapshot's own file.
 *
 * <p>Clean-up keeps a later checkpoint for all that it deletes. So a listing that shows the
 * snapshot's file unchanged, and no later version, proves that the snapshot is the newest.
 *
 * @param commits the next commits, in order and without a gap
 * @param reachesTip whether the log has nothing after them
 */
record NewerCommits(List<LogFile> commits, boolean reachesTip) {
  /** Room for a checkpoint, a checksum and compacted files beside each commit. */
  private static final int FILES_PER_VERSION = 3;

  private static final int SPARE_FILES = 10;

  /** Returns empty if the store cannot list that way, or the snapshot's file has changed. */
  static Optional<NewerCommits> of(Snapshot known, int versions) {
    TableRef table = known.table();
    if (table.backend().isCatalogManaged()) {
      return Optional.empty();
    }
    int limit = FILES_PER_VERSION * versions + SPARE_FILES;
    return new LogFolder(table)
        .page(known.version(), limit)
        .filter(files -> files.stream().anyMatch(known.tip()::isSameFile))
        .map(
            files -> {
              LogListing listing = new LogListing(table, files);
              List<LogFile> commits = new ArrayList<>();
              long last = known.version();
              while (commits.size() < versions && listing.commits().containsKey(last + 1)) {
                commits.add(listing.commits().get(++last));
              }
              return new NewerCommits(commits, files.size() < limit && listing.latest() == last);
            });
  }

  /** Reads the commits, without their file actions, into the snapshot that they follow. */
  Snapshot applyTo(Snapshot known) {
    Snapshot current = known;
    try (LogReads reads = new LogReads(known.table(), LogFile.infos(commits), false)) {
      for (LogFile file : commits) {
        current =
            current.plus(
                Commit.read(known.table(), file.version(), file.info(), reads.next(), false));
        known.log().checkSameTable(known, current.metadata());
      }
    }
    return current;
  }
}
