package dev.flinkdelta.format.internal.read;

import static dev.flinkdelta.core.internal.types.Timestamps.MICROS_PER_DAY;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.UnreadableFileException;
import dev.flinkdelta.format.internal.read.StoredType.Kind;
import dev.flinkdelta.format.internal.vector.Vector;
import java.nio.ByteBuffer;
import org.apache.flink.table.data.DecimalData;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Which stored types can be read as which table types, widened ones too, and how. */
final class Conversions {

  private final Type physical;
  private final StoredType stored;
  private final CalendarRebase rebase;

  private Conversions(ParquetField column, CalendarRebase rebase) {
    this.physical = column.physicalType();
    this.stored = StoredType.of(column);
    this.rebase = rebase;
  }

  /** Returns the conversion to a type, and refuses one that could change a value. */
  static Conversion of(ParquetField column, DataType wanted, CalendarRebase rebase) {
    Conversion conversion = column.isLeaf() ? new Conversions(column, rebase).to(wanted) : null;
    if (conversion == null) {
      throw mismatch(column, wanted);
    }
    return conversion;
  }

  static UnreadableFileException mismatch(ParquetField field, DataType wanted) {
    String found = "a group";
    if (field.isLeaf()) {
      Kind kind = StoredType.of(field).kind();
      found = field.physicalType() + (kind == Kind.PLAIN ? "" : " (" + kind + ")");
    }
    return new UnreadableFileException(
        "its column `%s` is %s%s, which cannot be read as %s. Use the type it was written with, or rewrite the file."
            .formatted(field.path(), field.isRepeated() ? "repeated, " : "", found, wanted));
  }

  private @Nullable Conversion to(DataType wanted) {
    if (wanted instanceof DecimalType decimal) {
      return toDecimal(decimal);
    }
    return switch ((PrimitiveType) wanted) {
      case BOOLEAN -> physical == Type.BOOLEAN ? Conversion.NONE : null;
      case BYTE -> toInt(Byte.MIN_VALUE, Byte.MAX_VALUE, wanted);
      case SHORT -> toInt(Short.MIN_VALUE, Short.MAX_VALUE, wanted);
      case INTEGER -> toInt(Integer.MIN_VALUE, Integer.MAX_VALUE, wanted);
      case LONG -> toLong();
      case FLOAT -> physical == Type.FLOAT ? Conversion.NONE : null;
      case DOUBLE -> toDouble();
      case STRING, BINARY -> isBytes() && stored.kind() == Kind.PLAIN ? Conversion.NONE : null;
      case DATE -> toDate();
      case TIMESTAMP, TIMESTAMP_NTZ -> toTimestamp(wanted == PrimitiveType.TIMESTAMP);
      case VARIANT, VOID -> null;
    };
  }

  private boolean isBytes() {
    return physical == Type.BYTE_ARRAY || physical == Type.FIXED_LEN_BYTE_ARRAY;
  }

  private boolean isUnsigned() {
    return stored.kind() == Kind.UNSIGNED;
  }

  private @Nullable Conversion toInt(int min, int max, DataType wanted) {
    if (physical != Type.INT32 || !stored.isInteger()) {
      return null;
    } else if (max == Integer.MAX_VALUE && !isUnsigned()) {
      return Conversion.NONE;
    }
    int lowest = isUnsigned() ? 0 : min;
    return Conversion.ofInts(
        value -> {
          if (value < lowest || value > max) {
            throw outOfRange(wanted);
          }
          return value;
        });
  }

  private @Nullable Conversion toLong() {
    if (!stored.isInteger()) {
      return null;
    } else if (physical == Type.INT32) {
      return Conversion.intsToLongs(isUnsigned());
    } else if (physical != Type.INT64) {
      return null;
    }
    return !isUnsigned()
        ? Conversion.NONE
        : Conversion.ofLongs(
            value -> {
              if (value < 0) {
                throw outOfRange(PrimitiveType.LONG);
              }
              return value;
            });
  }

  private @Nullable Conversion toDouble() {
    if (physical == Type.FLOAT) {
      return Conversion.intsToLongs(false)
          .then(
              Conversion.ofLongs(
                  bits -> Double.doubleToRawLongBits(Float.intBitsToFloat((int) bits))));
    } else if (physical == Type.INT32 && stored.isInteger()) {
      return Conversion.intsToLongs(isUnsigned())
          .then(Conversion.ofLongs(value -> Double.doubleToRawLongBits((double) value)));
    }
    return physical == Type.DOUBLE ? Conversion.NONE : null;
  }

  private @Nullable Conversion toDate() {
    if (physical != Type.INT32 || (stored.kind() != Kind.DATE && stored.kind() != Kind.PLAIN)) {
      return null;
    }
    return rebase.dates() ? Conversion.ofInts(CalendarRebase::day) : Conversion.NONE;
  }

  private @Nullable Conversion toTimestamp(boolean instant) {
    if (physical == Type.INT96) {
      return Conversion.slicesToLongs(Conversions::int96).then(rebased(instant && rebase.int96()));
    } else if (stored.kind() == Kind.DATE) {
      Conversion days = instant ? null : toDate();
      return days == null
          ? null
          : days.then(Conversion.intsToLongs(false))
              .then(Conversion.ofLongs(day -> Math.multiplyExact(day, MICROS_PER_DAY)));
    } else if (physical != Type.INT64) {
      return null;
    }
    Conversion micros =
        switch (stored.kind()) {
          case MILLIS -> Conversion.ofLongs(millis -> Math.multiplyExact(millis, 1000L));
          case MICROS -> Conversion.NONE;
          case NANOS -> Conversion.ofLongs(nanos -> Math.floorDiv(nanos, 1000L));
          default -> null;
        };
    return micros == null ? null : micros.then(rebased(stored.instant() && rebase.dates()));
  }

  private Conversion rebased(boolean needed) {
    return needed ? Conversion.ofLongs(rebase::micros) : Conversion.NONE;
  }

  /** Leaves values at their stored scale, which the vector raises when one is asked for. */
  private @Nullable Conversion toDecimal(DecimalType wanted) {
    boolean decimal = stored.kind() == Kind.DECIMAL;
    Conversion unscaled;
    if ((!decimal && !stored.isInteger()) || stored.scale() > wanted.scale()) {
      return null;
    } else if (physical == Type.INT32) {
      unscaled = Conversion.intsToLongs(isUnsigned());
    } else if (physical == Type.INT64) {
      unscaled = isUnsigned() ? Conversions::unsignedLongs : Conversion.NONE;
    } else if (isBytes() && decimal) {
      unscaled =
          DecimalData.isCompact(wanted.precision())
              ? Conversion.slicesToLongs(
                  (bytes, offset, length) -> bigEndian(bytes, offset, length, wanted))
              : Conversion.NONE;
    } else {
      return null;
    }
    return unscaled.then((values, count) -> values.withScale(stored.scale()));
  }

  private static long int96(byte[] bytes, int offset, int length) {
    return Timestamps.microsOfInt96(ByteBuffer.wrap(bytes, offset, length));
  }

  private static long bigEndian(byte[] bytes, int offset, int length, DataType wanted) {
    long value = length == 0 ? 0 : bytes[offset];
    for (int i = 1; i < length; i++) {
      if (((value << 8) >> 8) != value) {
        throw outOfRange(wanted);
      }
      value = (value << 8) | (bytes[offset + i] & 0xFF);
    }
    return value;
  }

  private static Vector unsignedLongs(Vector values, int count) {
    int width = Long.BYTES + 1;
    ByteBuffer bytes = ByteBuffer.allocate(count * width);
    Vector wide = new Vector(Vector.Shape.BYTES, count);
    for (int i = 0; i < count; i++) {
      bytes.put((byte) 0).putLong(values.longs()[i]);
      wide.longs()[i] = Vector.slice(i * width, width);
    }
    wide.assign(Vector.buffer(bytes.array()), 0, count);
    return wide;
  }

  private static UnreadableFileException outOfRange(DataType wanted) {
    return new UnreadableFileException(
        "it holds a number that is too large for %s. Read the column as a wider type."
            .formatted(wanted));
  }
}
