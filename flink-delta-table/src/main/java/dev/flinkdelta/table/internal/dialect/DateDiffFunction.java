package dev.flinkdelta.table.internal.dialect;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import org.apache.flink.table.functions.ScalarFunction;
import org.jspecify.annotations.Nullable;

/** Spark's {@code datediff}. A source sees a filter with this call, and none with TIMESTAMPDIFF. */
public final class DateDiffFunction extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  public @Nullable Integer eval(@Nullable LocalDate end, @Nullable LocalDate start) {
    return end == null || start == null ? null : (int) ChronoUnit.DAYS.between(start, end);
  }
}
