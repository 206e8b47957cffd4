package dev.flinkdelta.format.internal.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.format.internal.encode.RowLayout.Kind;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySection;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.variant.BinaryVariant;

/**
 * Presents any row as one range of bytes in the {@link RowLayout}, valid until the next row.
 *
 * <p>A binary row is not copied. Other rows are laid out without Flink's serializers, which box
 * every field and copy nested values once for each level.
 */
public final class RowEncoder {
  private final Shape root;
  private final ByteSink out = new ByteSink();
  byte[] data = out.data;
  int start;
  int length;

  public RowEncoder(RowType type) {
    root = new Shape(type);
  }

  /** Returns the bytes of the current row. */
  public int length() {
    return length;
  }

  public void encode(RowData row) {
    if (row.getArity() != root.children.length) {
      throw new IllegalArgumentException(
          "A row has " + row.getArity() + " fields, but its type is " + root.type);
    }
    if (row instanceof BinaryRowData binary && BinaryRowData.LITTLE_ENDIAN) {
      MemorySegment[] segments = binary.getSegments();
      if (segments.length == 1 && !segments[0].isOffHeap()) {
        data = segments[0].getArray();
        start = binary.getOffset();
        length = binary.getSizeInBytes();
        return;
      }
    }
    out.size = 0;
    row(row, root);
    data = out.data;
    start = 0;
    length = out.size;
  }

  private void row(RowData row, Shape shape) {
    if (copiedWhole(row)) {
      return;
    }
    Shape[] fields = shape.children;
    int header = RowLayout.rowHeaderBytes(fields.length);
    int base = out.skip(header + 8 * fields.length);
    for (int i = 0; i < header; i += 8) {
      Bytes.putLong(out.data, base + i, 0);
    }
    for (int i = 0; i < fields.length; i++) {
      if (row.isNullAt(i)) {
        setBit(base, RowLayout.ROW_HEADER_BITS + i);
      } else {
        long word = field(row, i, fields[i], base);
        Bytes.putLong(out.data, base + header + 8 * i, word);
      }
    }
  }

  private long field(RowData row, int i, Shape shape, int base) {
    return switch (shape.kind) {
      case BOOLEAN -> row.getBoolean(i) ? 1 : 0;
      case BYTE -> row.getByte(i);
      case SHORT -> row.getShort(i);
      case INT -> row.getInt(i);
      case LONG -> row.getLong(i);
      case FLOAT -> Float.floatToRawIntBits(row.getFloat(i));
      case DOUBLE -> Double.doubleToRawLongBits(row.getDouble(i));
      case SMALL_DECIMAL, LARGE_DECIMAL ->
          decimal(row.getDecimal(i, shape.precision, shape.scale), shape, base);
      case MILLIS, NANOS -> timestamp(row.getTimestamp(i, shape.precision), shape, base);
      case STRING -> string(row.getString(i), base);
      case BINARY -> bytes(row.getBinary(i), base);
      case VARIANT -> nested(Variants.of(row, i), shape, base);
      case ROW -> nested(row.getRow(i, shape.children.length), shape, base);
      case ARRAY -> nested(row.getArray(i), shape, base);
      case MAP -> nested(row.getMap(i), shape, base);
    };
  }

  private void array(ArrayData array, Shape element) {
    if (copiedWhole(array)) {
      return;
    }
    int size = array.size();
    int width = element.kind.elementWidth;
    int header = RowLayout.arrayHeaderBytes(size);
    int base = out.skip(Math.addExact(header, Math.multiplyExact(width, size)));
    Bytes.putInt(out.data, base, size);
    Arrays.fill(out.data, base + 4, base + header, (byte) 0);
    for (int i = 0; i < size; i++) {
      if (array.isNullAt(i)) {
        setBit(base + 4, i);
      } else {
        // Narrow elements append nothing, so a whole word only overwrites slots still to come.
        long word = element(array, i, element, base);
        Bytes.putLong(out.data, base + header + width * i, word);
      }
    }
  }

  private long element(ArrayData array, int i, Shape shape, int base) {
    return switch (shape.kind) {
      case BOOLEAN -> array.getBoolean(i) ? 1 : 0;
      case BYTE -> array.getByte(i);
      case SHORT -> array.getShort(i);
      case INT -> array.getInt(i);
      case LONG -> array.getLong(i);
      case FLOAT -> Float.floatToRawIntBits(array.getFloat(i));
      case DOUBLE -> Double.doubleToRawLongBits(array.getDouble(i));
      case SMALL_DECIMAL, LARGE_DECIMAL ->
          decimal(array.getDecimal(i, shape.precision, shape.scale), shape, base);
      case MILLIS, NANOS -> timestamp(array.getTimestamp(i, shape.precision), shape, base);
      case STRING -> string(array.getString(i), base);
      case BINARY -> bytes(array.getBinary(i), base);
      case VARIANT -> nested(Variants.of(array, i), shape, base);
      case ROW -> nested(array.getRow(i, shape.children.length), shape, base);
      case ARRAY -> nested(array.getArray(i), shape, base);
      case MAP -> nested(array.getMap(i), shape, base);
    };
  }

  private void map(MapData map, Shape shape) {
    if (copiedWhole(map)) {
      return;
    }
    int base = out.skip(4);
    array(map.keyArray(), shape.children[0]);
    Bytes.putInt(out.data, base, out.size - base - 4);
    array(map.valueArray(), shape.children[1]);
  }

  private long nested(Object value, Shape shape, int base) {
    int from = out.size;
    switch (shape.kind) {
      case ROW -> row((RowData) value, shape);
      case ARRAY -> array((ArrayData) value, shape.children[0]);
      case MAP -> map((MapData) value, shape);
      default -> Variants.write(value, out);
    }
    return pointer(base, from, out.size - from);
  }

  private long decimal(DecimalData value, Shape shape, int base) {
    DecimalData exact = value;
    if (value.scale() != shape.scale || value.precision() > shape.precision) {
      // A decimal of another scale must be rescaled, because only its unscaled digits are stored.
      exact =
          (DecimalData)
              Objects.requireNonNull(FlinkValues.toFlink(value.toBigDecimal(), shape.type));
    }
    return shape.kind == Kind.SMALL_DECIMAL
        ? exact.toUnscaledLong()
        : bytes(exact.toUnscaledBytes(), base);
  }

  private long timestamp(TimestampData value, Shape shape, int base) {
    if (shape.kind == Kind.MILLIS) {
      return value.getMillisecond();
    }
    out.writeLong(value.getMillisecond());
    return pointer(base, out.size - 8, value.getNanoOfMillisecond());
  }

  private long string(StringData value, int base) {
    BinarySection section = ((BinaryStringData) value).getBinarySection();
    if (section == null) {
      return bytes(value.toString().getBytes(UTF_8), base);
    }
    return pointer(base, copy(section), section.getSizeInBytes());
  }

  private long bytes(byte[] value, int base) {
    out.write(value, 0, value.length);
    return pointer(base, out.size - value.length, value.length);
  }

  private boolean copiedWhole(Object value) {
    if (value instanceof BinarySection section && BinaryRowData.LITTLE_ENDIAN) {
      copy(section);
      return true;
    }
    return false;
  }

  private int copy(BinarySection section) {
    int size = section.getSizeInBytes();
    int at = out.skip(size);
    MemorySegment[] segments = section.getSegments();
    if (segments.length == 1 && !segments[0].isOffHeap()) {
      System.arraycopy(segments[0].getArray(), section.getOffset(), out.data, at, size);
    } else {
      BinarySegmentUtils.copyToBytes(segments, section.getOffset(), out.data, at, size);
    }
    return at;
  }

  private void setBit(int bitsStart, int bit) {
    out.data[bitsStart + (bit >>> 3)] |= (byte) (1 << (bit & 7));
  }

  private static long pointer(int base, int address, int low) {
    return ((long) (address - base) << 32) | low;
  }

  /** A type, in the form that the loops above read fastest. */
  private static final class Shape {
    final LogicalType type;
    final Kind kind;
    final int precision;
    final int scale;
    final Shape[] children;

    Shape(LogicalType type) {
      this.type = type;
      kind = RowLayout.kindOf(type);
      boolean isTimestamp = kind == Kind.MILLIS || kind == Kind.NANOS;
      precision =
          isTimestamp || type instanceof DecimalType ? LogicalTypeChecks.getPrecision(type) : 0;
      scale = type instanceof DecimalType decimal ? decimal.getScale() : 0;
      children = type.getChildren().stream().map(Shape::new).toArray(Shape[]::new);
    }
  }

  /** Loaded only when used, because Flink 2.0 lacks variants. */
  private static final class Variants {
    static Object of(RowData row, int i) {
      return row.getVariant(i);
    }

    static Object of(ArrayData array, int i) {
      return array.getVariant(i);
    }

    static void write(Object variant, ByteSink out) {
      byte[] metadata = ((BinaryVariant) variant).getMetadata();
      byte[] value = ((BinaryVariant) variant).getValue();
      int at = out.skip(4);
      Bytes.putInt(out.data, at, Integer.reverseBytes(metadata.length));
      out.write(metadata, 0, metadata.length);
      out.write(value, 0, value.length);
    }
  }
}
