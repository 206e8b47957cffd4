package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.Set;

/**
 * Which files a writer searched for a batch's keys. The committer searches all others.
 *
 * @param range holds all the batch's keys
 * @param version the table's version in the writer's index, or {@link #NO_VERSION}
 * @param pending the paths of the writer's earlier files that had not landed by then
 */
record LookupCoverage(KeyRange range, long version, Set<String> pending) {
  static final long NO_VERSION = -1;

  /**
   * Tells whether the committer can skip a file: the writer's index had it, the writer wrote it, or
   * its range of keys excludes the batch's.
   */
  boolean covers(LiveFile file) {
    return file.since() <= version
        || (file.isFresh() && pending.contains(file.path()))
        || !range.mayOverlap(file.range());
  }
}
