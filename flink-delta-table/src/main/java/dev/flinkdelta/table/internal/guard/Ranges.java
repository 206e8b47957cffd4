package dev.flinkdelta.table.internal.guard;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Which numbers a type can hold, at every depth. Losing decimal places is no overflow. */
public final class Ranges {
  private Ranges() {}

  /** Tells whether a cast might wrap a number around or make it NULL. */
  public static boolean mayOverflow(LogicalType from, LogicalType to) {
    if (!to.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      List<LogicalType> parts = from.getChildren();
      for (int i = 0; i < Math.min(parts.size(), to.getChildren().size()); i++) {
        if (mayOverflow(parts.get(i), to.getChildren().get(i))) {
          return true;
        }
      }
      return false;
    } else if (from instanceof DecimalType decimal) {
      BigDecimal largest =
          BigDecimal.TEN
              .pow(decimal.getPrecision())
              .subtract(BigDecimal.ONE)
              .movePointLeft(decimal.getScale());
      return !fits(largest, to);
    } else if (from.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return !fits(Long.MIN_VALUE >> (Long.SIZE - bits(from)), to);
    }
    // Flink itself fails on text that is too large for an integer.
    return from.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
        || (from.is(LogicalTypeFamily.CHARACTER_STRING) && to instanceof DecimalType);
  }

  /** Tells whether a type has an integer or a decimal anywhere. */
  static boolean isBounded(LogicalType type) {
    return type.is(LogicalTypeFamily.EXACT_NUMERIC)
        || type.getChildren().stream().anyMatch(Ranges::isBounded);
  }

  /** Returns the first number in a value, which is in Flink's external form, that is too large. */
  public static @Nullable Object misfit(@Nullable Object value, LogicalType to) {
    if (value == null) {
      return null;
    } else if (to.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return fits(value, to) ? null : value;
    }
    List<LogicalType> parts = to.getChildren();
    Object found = null;
    if (value instanceof Row row) {
      for (int i = 0; found == null && i < parts.size(); i++) {
        found = misfit(row.getField(i), parts.get(i));
      }
    } else if (value instanceof Map<?, ?> map && parts.size() == 2) {
      found = firstMisfit(map.keySet().toArray(), parts.get(0));
      found = found != null ? found : firstMisfit(map.values().toArray(), parts.get(1));
    } else if (value instanceof List<?> list && parts.size() == 1) {
      found = firstMisfit(list.toArray(), parts.get(0));
    } else if (value.getClass().isArray() && parts.size() == 1) {
      found = firstMisfit(value, parts.get(0));
    }
    return found;
  }

  private static @Nullable Object firstMisfit(Object array, LogicalType to) {
    Object found = null;
    for (int i = 0; found == null && i < Array.getLength(array); i++) {
      found = misfit(Array.get(array, i), to);
    }
    return found;
  }

  static boolean fits(long number, LogicalType to) {
    if (to instanceof DecimalType) {
      return fits(BigDecimal.valueOf(number), to);
    }
    int unused = Long.SIZE - bits(to);
    return (number << unused) >> unused == number;
  }

  private static boolean fits(Object value, LogicalType to) {
    if (value instanceof BigDecimal decimal) {
      return fits(decimal, to);
    } else if (value instanceof Double || value instanceof Float) {
      double number = ((Number) value).doubleValue();
      // 2^63 is the largest BIGINT as a DOUBLE, and Spark casts it back.
      return Double.isFinite(number)
          && (to instanceof DecimalType
              ? fits(BigDecimal.valueOf(number), to)
              : Math.abs(number) <= 0x1p63 && fits((long) number, to));
    } else if (value instanceof Number number) {
      return fits(number.longValue(), to);
    }
    try {
      return fits(new BigDecimal(value.toString().strip()), to);
    } catch (NumberFormatException e) {
      // It is no number at all, which is for Flink's cast to judge.
      return true;
    }
  }

  static boolean fits(BigDecimal number, LogicalType to) {
    // Count the digits first, because rounding a number such as 1E+999999999 would write them all
    // out.
    long digits = (long) number.precision() - number.scale();
    if (number.signum() == 0 || digits < 0) {
      return true;
    } else if (digits > DecimalType.MAX_PRECISION) {
      return false;
    }
    return to instanceof DecimalType decimal
        ? number.setScale(decimal.getScale(), RoundingMode.HALF_UP).precision()
            <= decimal.getPrecision()
        : number.toBigInteger().bitLength() < bits(to);
  }

  private static int bits(LogicalType integer) {
    return switch (integer.getTypeRoot()) {
      case TINYINT -> Byte.SIZE;
      case SMALLINT -> Short.SIZE;
      case INTEGER -> Integer.SIZE;
      default -> Long.SIZE;
    };
  }
}
