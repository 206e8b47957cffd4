package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Turns rows into the points of a {@link ZCurve}: bytes that sort as the values do. */
public final class ZPoints implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Far more than the statistics keep of a string, so longer keys would skip no more files. */
  private static final int MAX_KEY_BYTES = 256;

  private static final int DECIMAL_BYTES = 16;
  private static final byte[] NULL = new byte[0];

  /** For each column, the steps from the row down to it. */
  private final RowData.FieldGetter[][] steps;

  /** The paths must be spelled as in the row type. */
  public ZPoints(RowType rowType, List<ColumnPath> columns) {
    steps =
        columns.stream()
            .map(column -> steps(rowType, column))
            .toArray(RowData.FieldGetter[][]::new);
  }

  /** Returns a row's point. Its file's number and its position there break ties. */
  public byte[][] of(RowData row, int file, int position) {
    byte[][] point = new byte[steps.length + 1][];
    for (int i = 0; i < steps.length; i++) {
      Object value = row;
      for (RowData.FieldGetter step : steps[i]) {
        value = value == null ? null : step.getFieldOrNull((RowData) value);
      }
      point[i] = key(value);
    }
    point[steps.length] = key((((long) file << Integer.SIZE) + position) * 0x9E3779B97F4A7C15L);
    return point;
  }

  static byte[] key(@Nullable Object value) {
    if (value == null) {
      return NULL;
    } else if (value instanceof StringData text) {
      byte[] bytes = text.toBytes();
      return Arrays.copyOf(bytes, Math.min(bytes.length, MAX_KEY_BYTES));
    } else if (value instanceof Double || value instanceof Float) {
      long bits = Double.doubleToLongBits(((Number) value).doubleValue());
      return key(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
    } else if (value instanceof Number number) {
      return ByteBuffer.allocate(Long.BYTES).putLong(number.longValue() ^ Long.MIN_VALUE).array();
    } else if (value instanceof TimestampData time) {
      return key(FlinkValues.toMicros(time));
    }
    byte[] unscaled = ((DecimalData) value).toUnscaledBytes();
    byte[] key = new byte[DECIMAL_BYTES];
    Arrays.fill(key, (byte) (unscaled[0] < 0 ? -1 : 0));
    System.arraycopy(unscaled, 0, key, DECIMAL_BYTES - unscaled.length, unscaled.length);
    key[0] ^= Byte.MIN_VALUE;
    return key;
  }

  private static RowData.FieldGetter[] steps(RowType rowType, ColumnPath column) {
    List<RowData.FieldGetter> steps = new ArrayList<>();
    LogicalType type = rowType;
    for (String name : column.names()) {
      int index = ((RowType) type).getFieldIndex(name);
      type = ((RowType) type).getTypeAt(index);
      steps.add(RowData.createFieldGetter(type.copy(true), index));
    }
    return steps.toArray(RowData.FieldGetter[]::new);
  }
}
