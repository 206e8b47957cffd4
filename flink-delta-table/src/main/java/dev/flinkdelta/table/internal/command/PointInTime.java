package dev.flinkdelta.table.internal.command;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;

/** A place in a table's history, as a user names it. */
public sealed interface PointInTime {

  long versionIn(DeltaLog log);

  /** Reads a time as people type it. The zone applies when the text names none. */
  static Time parse(String text, ZoneId zone) {
    try {
      return new Time(Timestamps.parse(text, zone));
    } catch (DateTimeException e) {
      throw new DeltaException(
          "'"
              + text
              + "' is not a time. Write 2024-01-15, 2024-01-15 10:00:00 or 2024-01-15T10:00:00Z.");
    }
  }

  /** A version by its number. */
  record Version(long number) implements PointInTime {
    @Override
    public long versionIn(DeltaLog log) {
      return number;
    }
  }

  /** The version that was current at a time. */
  record Time(Instant instant) implements PointInTime {
    @Override
    public long versionIn(DeltaLog log) {
      return log.history().versionAsOf(instant);
    }
  }
}
