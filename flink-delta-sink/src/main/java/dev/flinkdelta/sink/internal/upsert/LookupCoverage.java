package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import java.util.Set;

/**
 * What a writer looked at when it resolved a batch.
 *
 * @param range holds all the batch's keys
 * @param version the table's version in the writer's index, or {@link #NO_VERSION}
 * @param pending the paths of the writer's earlier files that had not landed by then
 */
record LookupCoverage(KeyRange range, long version, Set<String> pending) {
  static final long NO_VERSION = -1;

  /** Whether the file has no live row with a key of the batch that the writer did not see. */
  boolean covers(LiveFile file) {
    return file.since() <= version
        || (file.isFresh() && pending.contains(file.path()))
        || !range.mayOverlap(file.range());
  }
}
