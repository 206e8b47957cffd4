package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How old the rows of the commits ahead are, for a scan that starts behind the table. Commits must
 * be read in version order, so this is what keeps a replay of them from making rows late.
 */
final class BacklogTimes {
  static final BacklogTimes NONE = new BacklogTimes();

  /** The oldest row from each version on, only for the versions at which that changes. */
  private final NavigableMap<Long, Long> oldestFrom = new TreeMap<>();

  private BacklogTimes() {}

  /** Looks at the commits in a range that includes its ends. */
  static BacklogTimes of(Versions versions, long from, long to, SplitMaker maker) {
    BacklogTimes times = new BacklogTimes();
    NavigableMap<Long, Long> oldest = times.oldestFrom;
    for (long version = from; version <= to; version++) {
      for (AddFile file : versions.addedBy(version)) {
        long time = file.dataChange() ? maker.minEventTime(file) : DataFile.UNKNOWN_TIME;
        if (time != DataFile.UNKNOWN_TIME) {
          while (!oldest.isEmpty() && oldest.lastEntry().getValue() >= time) {
            oldest.pollLastEntry();
          }
          oldest.putIfAbsent(version, time);
        }
      }
    }
    return times;
  }

  long oldestAfter(long version) {
    var next = oldestFrom.higherEntry(version);
    return next == null ? SplitOrigin.NOTHING_AHEAD : next.getValue();
  }
}
