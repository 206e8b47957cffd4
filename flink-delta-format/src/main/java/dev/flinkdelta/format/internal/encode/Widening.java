package dev.flinkdelta.format.internal.encode;

import static dev.flinkdelta.core.internal.types.PrimitiveType.BYTE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.DATE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.DOUBLE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.FLOAT;
import static dev.flinkdelta.core.internal.types.PrimitiveType.INTEGER;
import static dev.flinkdelta.core.internal.types.PrimitiveType.LONG;
import static dev.flinkdelta.core.internal.types.PrimitiveType.SHORT;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP_NTZ;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import java.math.BigDecimal;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** The conversions that the writer makes by itself, none of which loses anything. */
public final class Widening {
  private static final Map<DataType, Integer> DIGITS =
      Map.of(BYTE, 3, SHORT, 5, INTEGER, 10, LONG, 19);

  private Widening() {}

  /** Tells whether a scalar type holds every value of another. */
  static boolean holds(DataType wide, DataType narrow) {
    int digits = DIGITS.getOrDefault(narrow, Integer.MAX_VALUE);
    if (wide instanceof DecimalType to) {
      int whole = to.precision() - to.scale();
      return narrow instanceof DecimalType from
          ? to.scale() >= from.scale() && whole >= from.precision() - from.scale()
          : whole >= digits;
    }
    return wide.equals(narrow)
        || DIGITS.getOrDefault(wide, 0) >= digits
        || (wide == DOUBLE && (narrow == FLOAT || digits <= 10))
        || (wide == TIMESTAMP_NTZ && narrow == DATE);
  }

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
