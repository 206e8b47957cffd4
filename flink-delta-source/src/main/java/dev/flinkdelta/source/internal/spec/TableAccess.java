package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.format.internal.read.ReadCounters;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitOpener;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;

/** How a scan reaches its table: in the table's own storage, or through a server that shares it. */
public interface TableAccess extends Serializable {
  /** How far the clock that gave a starting time may be ahead of ours. */
  Duration CLOCK_SKEW = Duration.ofMinutes(1);

  Versions versions(ScanSpec spec);

  SplitOpener opener(ScanSpec spec, ReadCounters counters);

  /** Returns the files of the scan's version. Some that the scan does not need may be left out. */
  CloseableIterator<AddFile> files(ScanSpec spec);

  /** Returns the version, once it is known that the scan can start with its commit. */
  long startAt(ScanSpec spec, long version);

  /** Returns the first commit at or after a time. In a stream, that may be the next one made. */
  long startAt(ScanSpec spec, Instant time);

  /** Returns the last commit at or before a time, or {@link ScanPosition#ENDLESS} if it is open. */
  long endAt(ScanSpec spec, Instant time);
}
