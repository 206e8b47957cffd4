package dev.flinkdelta.format.internal.encode;

import static dev.flinkdelta.core.internal.types.Timestamps.MICROS_PER_DAY;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.format.internal.encode.RowLayout.Kind;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.math.BigInteger;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Reads fixed-width values out of rows, and widens them to the table's type. */
final class NumberLoader {

  private final Kind kind;
  private final boolean toDouble;
  private final long factor;

  NumberLoader(LogicalType source, DataType target) {
    kind = RowLayout.kindOf(source);
    toDouble = target == PrimitiveType.DOUBLE && kind != Kind.DOUBLE;
    if (target instanceof DecimalType decimal) {
      factor = BigInteger.TEN.pow(decimal.scale() - scaleOf(source)).longValueExact();
    } else if (target == PrimitiveType.TIMESTAMP_NTZ && source.is(LogicalTypeRoot.DATE)) {
      factor = MICROS_PER_DAY;
    } else {
      factor = 1;
    }
  }

  static int scaleOf(LogicalType number) {
    return number instanceof org.apache.flink.table.types.logical.DecimalType decimal
        ? decimal.getScale()
        : 0;
  }

  /** Fills an array with integers, or with the sign-extended bits of floating-point numbers. */
  void load(byte[] data, FieldEntries entries, long[] values) {
    int count = entries.present;
    int[] slots = entries.slots;
    if (kind == Kind.NANOS) {
      int[] bases = entries.bases;
      for (int i = 0; i < count; i++) {
        long word = Bytes.getLong(data, slots[i]);
        long millis = Bytes.getLong(data, bases[i] + (int) (word >>> 32));
        values[i] = FlinkValues.toMicros(millis, (int) word);
      }
      return;
    }
    int unused = 64 - 8 * kind.elementWidth;
    for (int i = 0; i < count; i++) {
      values[i] = (Bytes.getLong(data, slots[i]) << unused) >> unused;
    }
    if (kind == Kind.MILLIS) {
      for (int i = 0; i < count; i++) {
        values[i] = FlinkValues.toMicros(values[i], 0);
      }
    } else if (toDouble) {
      for (int i = 0; i < count; i++) {
        double value =
            kind == Kind.FLOAT ? Float.intBitsToFloat((int) values[i]) : (double) values[i];
        values[i] = Double.doubleToRawLongBits(value);
      }
    } else if (factor != 1) {
      for (int i = 0; i < count; i++) {
        values[i] = Math.multiplyExact(values[i], factor);
      }
    }
  }
}
