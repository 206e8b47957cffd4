package dev.flinkdelta.source.internal.spec;

import dev.flinkdelta.core.DeltaException;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * The event time of a scan.
 *
 * @param column the column whose statistics bound a file's event time, if there is one: a
 *     timestamp, or a BIGINT of epoch milliseconds
 * @param strategy gives the timestamps, and the watermark that unread files then hold back
 * @param fromTable whether the watermark is the one that the table's writers recorded, so that the
 *     strategy gives only the timestamps
 */
public record EventTime(
    @Nullable String column, WatermarkStrategy<RowData> strategy, boolean fromTable)
    implements Serializable {
  public EventTime(@Nullable String column, WatermarkStrategy<RowData> strategy) {
    this(column, strategy, false);
  }

  /** Follows the table's watermark, for SQL, which takes the timestamps from the rows itself. */
  public static EventTime ofTable(@Nullable String column) {
    return new EventTime(column, WatermarkStrategy.noWatermarks(), true);
  }

  public EventTime withTableWatermark() {
    return new EventTime(column, strategy, true);
  }

  /** Takes the time from one of the columns that a scan reads. */
  public static EventTime of(ScanSpec spec, String column, Duration maxOutOfOrderness) {
    int index = spec.indexOf(column);
    LogicalType type = spec.rowType().getTypeAt(index);
    String subject = "Cannot take event time from column `" + column + "` of " + spec.table();
    boolean millis = type.is(LogicalTypeRoot.BIGINT);
    if (!millis && !type.is(LogicalTypeFamily.TIMESTAMP)) {
      throw new DeltaException(
          subject + ": it is " + type + ". Name a timestamp, or a BIGINT of epoch milliseconds.");
    }
    int precision = LogicalTypeChecks.getPrecision(type);
    SerializableTimestampAssigner<RowData> timestamps =
        (row, unused) -> {
          if (row.isNullAt(index)) {
            throw new DeltaException(
                subject + ": it is NULL in a row. Assign watermarks after filtering such rows.");
          }
          return millis ? row.getLong(index) : row.getTimestamp(index, precision).getMillisecond();
        };
    return new EventTime(
        column,
        WatermarkStrategy.<RowData>forBoundedOutOfOrderness(maxOutOfOrderness)
            .withTimestampAssigner(timestamps));
  }
}
