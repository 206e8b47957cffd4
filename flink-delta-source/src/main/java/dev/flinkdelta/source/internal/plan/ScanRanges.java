package dev.flinkdelta.source.internal.plan;

import static dev.flinkdelta.rows.internal.options.DeltaOptions.ENDING_TIMESTAMP;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.ENDING_VERSION;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.STARTING_TIMESTAMP;
import static dev.flinkdelta.rows.internal.options.DeltaOptions.STARTING_VERSION;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.ScanPosition;
import java.util.Optional;

/**
 * Turns a scan's options into the versions that it reads. The answer does not change as the table
 * grows, so a job that fails before its first checkpoint starts at the same place again.
 */
public final class ScanRanges {
  private ScanRanges() {}

  /** Returns where a job without state begins. */
  public static ScanPosition start(ScanSpec spec) {
    ReadOptions options = spec.options();
    Cursor cursor =
        options.startsWithSnapshot()
            ? Cursor.atSnapshot(spec.version())
            : Cursor.atCommit(firstCommit(spec));
    long asked = endAskedFor(spec);
    if (asked < cursor.version()) {
      throw new DeltaException(
          "Cannot read "
              + spec.table()
              + " from version "
              + cursor.version()
              + " to version "
              + asked
              + ": the end is before the start. Choose a later end.");
    }
    long last = options.continuous() ? asked : Math.min(asked, spec.version());
    return new ScanPosition(spec.metadata().id(), cursor, last, orderColumn(spec));
  }

  /** Returns where a stream goes on from a consumer's record, which may be past its end. */
  public static ScanPosition resume(ScanSpec spec, Cursor cursor) {
    return new ScanPosition(spec.metadata().id(), cursor, endAskedFor(spec), orderColumn(spec));
  }

  /**
   * Refuses a bounded scan's bad range before the job starts. A stream is not checked, because it
   * may be restored from state long after its starting version was cleaned up.
   */
  public static void check(ScanSpec spec) {
    if (!spec.options().continuous()) {
      var unused = start(spec);
    }
  }

  private static long firstCommit(ScanSpec spec) {
    ReadOptions options = spec.options();
    String version = options.config().getOptional(STARTING_VERSION).orElse("0");
    if (version.equalsIgnoreCase(ReadOptions.LATEST)) {
      return spec.version() + 1;
    }
    return options
        .time(STARTING_TIMESTAMP)
        .map(time -> spec.access().startAt(spec, time))
        .orElseGet(() -> spec.access().startAt(spec, Long.parseLong(version)));
  }

  private static long endAskedFor(ScanSpec spec) {
    return spec.options()
        .time(ENDING_TIMESTAMP)
        .map(time -> spec.access().endAt(spec, time))
        .or(() -> spec.options().config().getOptional(ENDING_VERSION))
        .orElse(ScanPosition.ENDLESS);
  }

  private static String orderColumn(ScanSpec spec) {
    return Optional.ofNullable(spec.query().eventTime())
        .map(EventTime::column)
        .flatMap(spec.metadata().schema()::find)
        .map(StructField::physicalName)
        .orElse("");
  }
}
