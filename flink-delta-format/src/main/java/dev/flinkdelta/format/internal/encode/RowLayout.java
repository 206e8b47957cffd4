package dev.flinkdelta.format.internal.encode;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Flink's binary layout of rows and arrays, in which all rows are buffered.
 *
 * <p>A row is a header byte, null bits, and an 8-byte slot for each field. An array is its size,
 * null bits, and slots as wide as its elements. A slot holds a small value itself, and otherwise
 * the value's offset from the start of the row or array (its base) and its length. A map is the
 * byte length of its key array, that array, and the value array.
 */
final class RowLayout {
  static final int ROW_HEADER_BITS = 8;

  /** How a value is held in its slot. */
  enum Kind {
    BOOLEAN(1),
    BYTE(1),
    SHORT(2),
    INT(4),
    LONG(8),
    FLOAT(4),
    DOUBLE(8),
    SMALL_DECIMAL(8),
    MILLIS(8),
    /** The slot holds the nanoseconds, and points at the milliseconds. */
    NANOS(8),
    LARGE_DECIMAL(8),
    STRING(8),
    BINARY(8),
    /** The metadata's big-endian length, the metadata, and the value. */
    VARIANT(8),
    ROW(8),
    ARRAY(8),
    MAP(8);

    final int elementWidth;

    Kind(int elementWidth) {
      this.elementWidth = elementWidth;
    }
  }

  private RowLayout() {}

  /** Returns the kind of a type that Delta has. */
  static Kind kindOf(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> Kind.BOOLEAN;
      case TINYINT -> Kind.BYTE;
      case SMALLINT -> Kind.SHORT;
      case INTEGER, DATE -> Kind.INT;
      case BIGINT -> Kind.LONG;
      case FLOAT -> Kind.FLOAT;
      case DOUBLE -> Kind.DOUBLE;
      case DECIMAL ->
          DecimalData.isCompact(LogicalTypeChecks.getPrecision(type))
              ? Kind.SMALL_DECIMAL
              : Kind.LARGE_DECIMAL;
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          TimestampData.isCompact(LogicalTypeChecks.getPrecision(type)) ? Kind.MILLIS : Kind.NANOS;
      case CHAR, VARCHAR -> Kind.STRING;
      case BINARY, VARBINARY -> Kind.BINARY;
      case ROW, STRUCTURED_TYPE -> Kind.ROW;
      case ARRAY -> Kind.ARRAY;
      case MAP -> Kind.MAP;
      default -> Kind.VARIANT;
    };
  }

  static int rowHeaderBytes(int arity) {
    return (arity + 63 + ROW_HEADER_BITS) / 64 * 8;
  }

  static int arrayHeaderBytes(int size) {
    return 4 + ((size + 31) >>> 5) * 4;
  }

  static boolean isSet(byte[] data, int bitsStart, int bit) {
    return (data[bitsStart + (bit >>> 3)] & (1 << (bit & 7))) != 0;
  }

  /** Returns the address that a slot points at. */
  static int target(byte[] data, int base, int slot) {
    return base + Bytes.getInt(data, slot + 4);
  }

  /**
   * Returns where a string starts. One of up to 7 bytes may lie in the slot, marked by its sign.
   */
  static int start(long word, int base, int slot) {
    return word < 0 ? slot : base + (int) (word >>> 32);
  }

  static int length(long word) {
    return word < 0 ? (int) (word >>> 56) & 0x7F : (int) word;
  }
}
