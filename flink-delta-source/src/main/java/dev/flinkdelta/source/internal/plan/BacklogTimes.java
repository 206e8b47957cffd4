package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.Origin;
import java.util.List;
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
  static BacklogTimes of(DeltaLog log, long from, long to, SplitMaker maker) {
    BacklogTimes times = new BacklogTimes();
    long oldest = Origin.NOTHING_AHEAD;
    for (long version = to; version >= from; version--) {
      List<AddFile> files =
          log.commitIfPresent(version).map(commit -> commit.all(AddFile.class)).orElse(List.of());
      for (AddFile file : files) {
        long time = file.dataChange() ? maker.minEventTime(file) : DataFile.UNKNOWN_TIME;
        if (time != DataFile.UNKNOWN_TIME && time < oldest) {
          oldest = time;
          times.oldestFrom.put(version, oldest);
        }
      }
    }
    return times;
  }

  long oldestAfter(long version) {
    var next = oldestFrom.higherEntry(version);
    return next == null ? Origin.NOTHING_AHEAD : next.getValue();
  }
}
