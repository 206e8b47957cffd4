package dev.flinkdelta.format.internal.vector;

import dev.flinkdelta.format.internal.vector.Vector.Shape;
import java.util.Arrays;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Vectors of one repeated value, such as a file's partition value. */
public final class ConstantVectors {
  private ConstantVectors() {}

  /** Repeats a value that is in Flink's internal form and of a type that is not nested. */
  public static Vector of(@Nullable Object value, int size) {
    if (value == null) {
      return Vector.allNull(size);
    } else if (value instanceof Boolean flag) {
      return ints(flag ? 1 : 0, size);
    } else if (value instanceof Float number) {
      return ints(Float.floatToRawIntBits(number), size);
    } else if (value instanceof Double number) {
      return longs(Double.doubleToRawLongBits(number), size);
    } else if (value instanceof Long number) {
      return longs(number, size);
    } else if (value instanceof Number number) {
      return ints(number.intValue(), size);
    } else if (value instanceof TimestampData time) {
      return longs(time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000, size);
    } else if (value instanceof DecimalData decimal) {
      Vector unscaled =
          decimal.isCompact()
              ? longs(decimal.toUnscaledLong(), size)
              : bytes(decimal.toUnscaledBytes(), size);
      return unscaled.withScale(decimal.scale());
    } else if (value instanceof StringData text) {
      return bytes(text.toBytes(), size);
    }
    return bytes((byte[]) value, size);
  }

  private static Vector ints(int value, int size) {
    Vector vector = new Vector(Shape.INTS, size);
    Arrays.fill(vector.ints(), value);
    return vector;
  }

  private static Vector longs(long value, int size) {
    Vector vector = new Vector(Shape.LONGS, size);
    Arrays.fill(vector.longs(), value);
    return vector;
  }

  private static Vector bytes(byte[] value, int size) {
    Vector vector = new Vector(Shape.BYTES, size);
    Arrays.fill(vector.longs(), Vector.slice(0, value.length));
    vector.assign(Vector.buffer(value), 0, size);
    return vector;
  }
}
