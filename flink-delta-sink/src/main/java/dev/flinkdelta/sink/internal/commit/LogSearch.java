package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.StalledCommits;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.Optional;
import java.util.function.Predicate;

/** The outcome of looking for a commit in a range of the log. */
enum LogSearch {
  FOUND,
  ABSENT,
  /** Not found, but a part of the range has been cleaned up. */
  LOG_GONE;

  /** Looks at the commits after a version, newest first, without their file actions. */
  static LogSearch after(
      long version, Snapshot tip, LatestSnapshots tables, Predicate<Commit> wanted) {
    Location table = tip.table().root();
    for (long next = tip.version(); next > version; next--) {
      long current = next;
      Optional<Commit> commit = tables.timed(table, () -> tip.log().commitHeader(current));
      if (commit.isEmpty()) {
        return LOG_GONE;
      } else if (wanted.test(commit.get())) {
        return tables.timed(table, () -> StalledCommits.isOrphan(tip.log(), current))
            ? LOG_GONE
            : FOUND;
      }
    }
    return ABSENT;
  }
}
