package dev.flinkdelta.format.internal.encode;

import static dev.flinkdelta.core.internal.types.PrimitiveType.DOUBLE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.LONG;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP_NTZ;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import java.math.BigDecimal;
import java.util.concurrent.TimeUnit;

/** Widens a single value, as the encoders widen columns. */
public final class Widening {
  private Widening() {}

  /** Returns a core value as one of a type that holds it. */
  public static Object apply(Object value, DataType wide) {
    if (wide instanceof DecimalType decimal) {
      return new BigDecimal(value.toString()).setScale(decimal.scale());
    } else if (wide == DOUBLE) {
      return ((Number) value).doubleValue();
    } else if (wide == LONG) {
      return ((Number) value).longValue();
    } else if (wide == TIMESTAMP_NTZ && value instanceof Integer day) {
      return TimeUnit.DAYS.toMicros(day);
    }
    return value;
  }
}
