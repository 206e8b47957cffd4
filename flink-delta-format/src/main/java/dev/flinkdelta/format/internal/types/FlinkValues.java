package dev.flinkdelta.format.internal.types;

import dev.flinkdelta.core.DeltaException;
import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Converts single values between the core's classes and Flink's internal ones. */
public final class FlinkValues {
  private FlinkValues() {}

  /** Returns a core value as the field of a {@code GenericRowData} of a scalar type. */
  public static @Nullable Object toFlink(@Nullable Object value, LogicalType type) {
    if (value == null) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case TINYINT -> Byte.valueOf(((Number) value).byteValue());
      case SMALLINT -> Short.valueOf(((Number) value).shortValue());
      case BIGINT -> Long.valueOf(((Number) value).longValue());
      case DOUBLE -> Double.valueOf(((Number) value).doubleValue());
      case CHAR, VARCHAR -> StringData.fromString((String) value);
      case DECIMAL -> decimal((BigDecimal) value, (DecimalType) type);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE, TIMESTAMP_WITHOUT_TIME_ZONE -> fromMicros((Long) value);
      case BOOLEAN, INTEGER, DATE, FLOAT, BINARY, VARBINARY -> value;
      default -> throw notScalar(type);
    };
  }

  /** Returns what a {@code RowData.FieldGetter} of a scalar type gave, as a core value. */
  public static @Nullable Object toCore(@Nullable Object value, LogicalType type) {
    if (value == null) {
      return null;
    }
    return switch (type.getTypeRoot()) {
      case TINYINT, SMALLINT -> Integer.valueOf(((Number) value).intValue());
      case CHAR, VARCHAR -> value.toString();
      case DECIMAL -> ((DecimalData) value).toBigDecimal();
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE, TIMESTAMP_WITHOUT_TIME_ZONE ->
          Long.valueOf(toMicros((TimestampData) value));
      case BOOLEAN, INTEGER, DATE, BIGINT, FLOAT, DOUBLE, BINARY, VARBINARY -> value;
      default -> throw notScalar(type);
    };
  }

  public static long toMicros(TimestampData timestamp) {
    return toMicros(timestamp.getMillisecond(), timestamp.getNanoOfMillisecond());
  }

  /** Returns microseconds since 1970, or refuses a time that 64 bits of them cannot hold. */
  public static long toMicros(long millis, int nanoOfMillisecond) {
    try {
      return Math.addExact(Math.multiplyExact(millis, 1000L), nanoOfMillisecond / 1000);
    } catch (ArithmeticException e) {
      throw new DeltaException(
          "A timestamp of "
              + millis
              + " ms lies more than 292,000 years from 1970, which Delta cannot store. Check the unit of the number it was made from.",
          e);
    }
  }

  public static TimestampData fromMicros(long micros) {
    return TimestampData.fromEpochMillis(
        Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
  }

  private static DecimalData decimal(BigDecimal value, DecimalType type) {
    DecimalData decimal = DecimalData.fromBigDecimal(value, type.getPrecision(), type.getScale());
    if (decimal == null) {
      throw new DeltaException("The value " + value + " does not fit " + type.copy(true) + ".");
    }
    return decimal;
  }

  private static IllegalArgumentException notScalar(LogicalType type) {
    return new IllegalArgumentException(type + " is not a scalar type");
  }
}
