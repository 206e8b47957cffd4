package dev.flinkdelta.format.internal.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** How Parquet stores and orders the values of a Delta type. Values here are plain-encoded. */
record PhysicalType(DataType type, Type id) {
  static PhysicalType of(DataType type) {
    if (type instanceof DecimalType decimal) {
      int digits = decimal.precision();
      return new PhysicalType(
          type, digits <= 9 ? Type.INT32 : digits <= 18 ? Type.INT64 : Type.FIXED_LEN_BYTE_ARRAY);
    }
    return new PhysicalType(
        type,
        switch ((PrimitiveType) type) {
          case BOOLEAN -> Type.BOOLEAN;
          case BYTE, SHORT, INTEGER, DATE -> Type.INT32;
          case LONG, TIMESTAMP, TIMESTAMP_NTZ -> Type.INT64;
          case FLOAT -> Type.FLOAT;
          case DOUBLE -> Type.DOUBLE;
          default -> Type.BYTE_ARRAY;
        });
  }

  /** Returns the bytes of every value, or 0 if that varies. */
  int width() {
    return switch (id) {
      case INT32, FLOAT -> 4;
      case INT64, DOUBLE -> 8;
      case FIXED_LEN_BYTE_ARRAY ->
          BigInteger.TEN.pow(((DecimalType) type).precision()).bitLength() / 8 + 1;
      default -> 0;
    };
  }

  /** Orders two values, NaN last. */
  int compare(byte[] a, byte[] b) {
    return switch (id) {
      case INT32, INT64 -> Long.compare(integer(a), integer(b));
      case FLOAT, DOUBLE -> Double.compare(floating(a), floating(b));
      case FIXED_LEN_BYTE_ARRAY -> new BigInteger(a).compareTo(new BigInteger(b));
      default -> Arrays.compareUnsigned(a, b);
    };
  }

  boolean isNaN(byte[] value) {
    return (id == Type.FLOAT || id == Type.DOUBLE) && Double.isNaN(floating(value));
  }

  /** Returns a bound as a core value, or null where the log has no way to hold it. */
  @Nullable Object toCore(byte[] value) {
    if (type instanceof DecimalType decimal) {
      return id == Type.FIXED_LEN_BYTE_ARRAY
          ? new BigDecimal(new BigInteger(value), decimal.scale())
          : BigDecimal.valueOf(integer(value), decimal.scale());
    } else if (type == PrimitiveType.STRING) {
      // Decoding bytes that are not UTF-8 would change their order.
      String text = new String(value, UTF_8);
      return Arrays.equals(value, text.getBytes(UTF_8)) ? text : null;
    }
    return switch (id) {
      case INT32 -> Integer.valueOf((int) integer(value));
      case INT64 -> Long.valueOf(integer(value));
      case FLOAT -> Float.valueOf((float) floating(value));
      case DOUBLE -> Double.valueOf(floating(value));
      default -> null;
    };
  }

  private static long integer(byte[] value) {
    return value.length == 4 ? Bytes.getInt(value, 0) : Bytes.getLong(value, 0);
  }

  private static double floating(byte[] value) {
    ByteBuffer buffer = ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN);
    return value.length == 4 ? buffer.getFloat() : buffer.getDouble();
  }
}
