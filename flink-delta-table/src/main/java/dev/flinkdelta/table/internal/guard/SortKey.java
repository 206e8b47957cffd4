package dev.flinkdelta.table.internal.guard;

import java.nio.charset.StandardCharsets;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/**
 * {@code key(value)} is a value that Flink compares as Spark compares the original: NaN equals
 * itself and is the largest number, -0.0 is zero, and strings go by their UTF-8 bytes.
 */
public final class SortKey extends GuardFunction {
  private static final long serialVersionUID = 1L;

  public @Nullable Object eval(@Nullable Object value) {
    Object plain = value instanceof String text ? text.getBytes(StandardCharsets.UTF_8) : value;
    if (plain instanceof byte[] bytes) {
      // The planner may trim spaces off the end of a constant, so the key ends in none.
      return new String(bytes, StandardCharsets.ISO_8859_1) + "\0";
    }
    return value == null ? null : of(((Number) value).doubleValue());
  }

  static long of(double number) {
    long magnitude = Double.doubleToLongBits(Math.abs(number));
    return number < 0 ? -magnitude : magnitude;
  }

  @Override
  DataType resultType(CallContext call) {
    boolean number = argument(call, 0).getLogicalType().is(LogicalTypeFamily.NUMERIC);
    return nullableAsArguments(call, number ? DataTypes.BIGINT() : DataTypes.STRING());
  }
}
