package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells, before a stream starts, if the table's watermark that it is to follow may never come. */
public final class TableWatermarkCheck {
  private static final Logger LOG = LoggerFactory.getLogger(TableWatermarkCheck.class);

  private TableWatermarkCheck() {}

  /** A table without a watermark is not refused, because its writer may start after its reader. */
  public static void run(ScanSpec spec) {
    if (!spec.options().continuous()) {
      return;
    } else if (!(spec.access() instanceof LogAccess)) {
      throw new DeltaException(
          "Cannot read %s with SOURCE_WATERMARK(): Delta Sharing does not pass on a table's watermark. Declare one from a column, such as ts - INTERVAL '1' MINUTE."
              .formatted(spec.table()));
    } else if (Watermarks.of(spec.table().log().latest()).writers().isEmpty()) {
      LOG.warn(
          "{} has no watermark yet, so no window will close until a Flink job with watermarks writes to it.",
          spec.table());
    }
  }
}
