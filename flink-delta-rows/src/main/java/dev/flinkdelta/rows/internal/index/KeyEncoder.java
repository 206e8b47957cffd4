package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Turns a row's key and ordering value into bytes.
 *
 * <p>Two keys have the same bytes exactly when the table would store the same values, and ordering
 * values compare as their unsigned bytes do. All integer types share one form, so a job's INT finds
 * a table's BIGINT.
 */
public final class KeyEncoder implements Serializable {
  private static final long serialVersionUID = 1L;

  /**
   * A column of the rows to encode.
   *
   * @param padded whether it is Spark's CHAR in the table, so that trailing spaces do not count
   */
  public record Column(String name, int index, LogicalType type, boolean padded)
      implements Serializable {
    public Column(String name, int index, LogicalType type) {
      this(name, index, type, false);
    }

    /** Names the column's encoding, or returns null if its type has none. */
    public @Nullable String form() {
      return switch (type.getTypeRoot()) {
        case TINYINT, SMALLINT, INTEGER, BIGINT -> "integer";
        case FLOAT, DOUBLE -> "double";
        case CHAR, VARCHAR -> "string";
        case BINARY, VARBINARY -> "binary";
        case DECIMAL -> "decimal" + LogicalTypeChecks.getScale(type);
        case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "timestamp";
        case TIMESTAMP_WITHOUT_TIME_ZONE -> "timestamp_ntz";
        case BOOLEAN, DATE -> type.getTypeRoot().name().toLowerCase(Locale.ROOT);
        default -> null;
      };
    }
  }

  private final Column[] key;
  private final Column[] ordering;
  private final boolean orderMayBeNull;

  public KeyEncoder(List<Column> key, @Nullable Column ordering) {
    this(key, ordering == null ? List.of() : List.of(ordering), false);
  }

  /** Takes ordering columns of which the first that differs decides. NULL is the lowest value. */
  public KeyEncoder(List<Column> key, List<Column> ordering, boolean orderMayBeNull) {
    this.key = key.toArray(Column[]::new);
    this.ordering = ordering.toArray(Column[]::new);
    this.orderMayBeNull = orderMayBeNull;
  }

  /** Names the encoding of a table's type, or returns null if it cannot be part of a key. */
  public static @Nullable String formOf(DataType type) {
    return new Column("", 0, FlinkTypes.toFlink(type, true)).form();
  }

  /** Returns the key columns, then the ordering columns. */
  public List<Column> columns() {
    return Stream.concat(Arrays.stream(key), Arrays.stream(ordering)).toList();
  }

  public List<Column> keyColumns() {
    return List.of(key);
  }

  public boolean isOrdered() {
    return ordering.length > 0;
  }

  /** Whether every key is one word, so that its hash identifies it. */
  public boolean hashIsUnique() {
    return key.length == 1
        && switch (key[0].type().getTypeRoot()) {
          case CHAR, VARCHAR, BINARY, VARBINARY, DECIMAL -> false;
          default -> true;
        };
  }

  /** Returns the name of a key or ordering column that is NULL in the row and must not be. */
  public @Nullable String nullColumn(RowData row) {
    for (Column column : key) {
      if (row.isNullAt(column.index())) {
        return column.name();
      }
    }
    return isOrdered() && !orderMayBeNull && row.isNullAt(ordering[0].index())
        ? ordering[0].name()
        : null;
  }

  /** Encodes the key and the ordering value. Returns false if part of the key is NULL. */
  public boolean encode(RowData row, RowKey into) {
    if (!encodeKey(row, into.key)) {
      return false;
    }
    into.hash = into.key.hash();
    into.order.clear();
    if (ordering.length > 1) {
      for (Column column : ordering) {
        appendPart(row, column, into.order);
      }
    } else if (isOrdered() && !row.isNullAt(ordering[0].index())) {
      append(row, ordering[0], into.order);
    }
    return true;
  }

  /**
   * Appends one of several ordering values, so that it decides before the next is looked at. A byte
   * says whether it is NULL. Text has a 1 before each of its bytes, and a 0 after the last.
   */
  private static void appendPart(RowData row, Column column, WordBuffer into) {
    boolean isNull = row.isNullAt(column.index());
    int flag = into.extend(1);
    into.array()[flag] = (byte) (isNull ? 0 : 1);
    int start = into.length();
    if (!isNull && append(row, column, into)) {
      int size = into.length() - start;
      into.extend(size + 1);
      byte[] bytes = into.array();
      for (int i = size - 1; i >= 0; i--) {
        bytes[start + 2 * i + 1] = bytes[start + i];
        bytes[start + 2 * i] = 1;
      }
      bytes[start + 2 * size] = 0;
    }
  }

  /** Encodes the key. Returns false if part of it is NULL. */
  public boolean encodeKey(RowData row, WordBuffer into) {
    into.clear();
    for (int i = 0; i < key.length; i++) {
      if (row.isNullAt(key[i].index())) {
        return false;
      }
      int start = into.length();
      boolean variableLength = append(row, key[i], into);
      if (variableLength && key.length > 1) {
        // Keeps ("a", "bc") apart from ("ab", "c").
        into.appendWord(into.length() - start);
      }
    }
    return true;
  }

  /** Appends one value, and returns whether its type has values of different lengths. */
  private static boolean append(RowData row, Column column, WordBuffer into) {
    int at = column.index();
    switch (column.type().getTypeRoot()) {
      case CHAR, VARCHAR -> {
        BinaryStringData text = (BinaryStringData) row.getString(at);
        int size = text.getSizeInBytes();
        int start = into.extend(size);
        BinarySegmentUtils.copyToBytes(
            text.getSegments(), text.getOffset(), into.array(), start, size);
        while (column.padded() && into.length() > start && into.array()[into.length() - 1] == ' ') {
          into.truncate(into.length() - 1);
        }
        return true;
      }
      case BINARY, VARBINARY -> {
        byte[] bytes = row.getBinary(at);
        into.append(bytes, 0, bytes.length);
        return true;
      }
      case DECIMAL -> appendDecimal(row, column, into);
      default -> into.appendWord(asLong(row, at, column.type()) ^ Long.MIN_VALUE);
    }
    return false;
  }

  private static long asLong(RowData row, int at, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BIGINT -> row.getLong(at);
      case INTEGER, DATE -> row.getInt(at);
      case SMALLINT -> row.getShort(at);
      case TINYINT -> row.getByte(at);
      case BOOLEAN -> row.getBoolean(at) ? 1 : 0;
      case FLOAT -> sortable(row.getFloat(at));
      case DOUBLE -> sortable(row.getDouble(at));
      default -> {
        TimestampData time = row.getTimestamp(at, LogicalTypeChecks.getPrecision(type));
        yield time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
      }
    };
  }

  /** As in SQL's grouping, both zeros are one value, and so are all NaNs. */
  private static long sortable(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  private static void appendDecimal(RowData row, Column column, WordBuffer into) {
    DecimalData decimal =
        row.getDecimal(
            column.index(),
            LogicalTypeChecks.getPrecision(column.type()),
            LogicalTypeChecks.getScale(column.type()));
    if (decimal.isCompact()) {
      long unscaled = decimal.toUnscaledLong();
      into.appendWord((unscaled >> 63) ^ Long.MIN_VALUE);
      into.appendWord(unscaled);
    } else {
      BigInteger unscaled = decimal.toBigDecimal().unscaledValue();
      into.appendWord(unscaled.shiftRight(Long.SIZE).longValue() ^ Long.MIN_VALUE);
      into.appendWord(unscaled.longValue());
    }
  }
}
