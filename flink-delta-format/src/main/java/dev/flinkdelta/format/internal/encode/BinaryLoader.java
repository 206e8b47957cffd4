package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.format.internal.encode.RowLayout.Kind;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.flink.table.types.logical.LogicalType;

/** Finds the bytes of values in rows. */
@FunctionalInterface
interface BinaryLoader {
  /** Fills in each value's start and length, and returns the array that they refer to. */
  byte[] load(byte[] data, FieldEntries entries, int[] starts, int[] lengths);

  static byte[] strings(byte[] data, FieldEntries entries, int[] starts, int[] lengths) {
    int[] bases = entries.bases;
    int[] slots = entries.slots;
    for (int i = 0; i < entries.present; i++) {
      long word = Bytes.getLong(data, slots[i]);
      starts[i] = RowLayout.start(word, bases[i], slots[i]);
      lengths[i] = RowLayout.length(word);
    }
    return data;
  }

  /** Returns the loader of a variant's metadata, or of its value. */
  static BinaryLoader variantPart(boolean metadata) {
    return (data, entries, starts, lengths) -> {
      strings(data, entries, starts, lengths);
      for (int i = 0; i < entries.present; i++) {
        int metadataLength = Integer.reverseBytes(Bytes.getInt(data, starts[i]));
        starts[i] += metadata ? 4 : 4 + metadataLength;
        lengths[i] = metadata ? metadataLength : lengths[i] - 4 - metadataLength;
      }
      return data;
    };
  }

  /** Returns a loader that gives integers or decimals as big-endian decimals of a fixed width. */
  static BinaryLoader decimals(LogicalType source, PhysicalType target) {
    int width = target.width();
    Kind kind = RowLayout.kindOf(source);
    int unused = 64 - 8 * kind.elementWidth;
    int shift = ((DecimalType) target.type()).scale() - NumberLoader.scaleOf(source);
    BigInteger factor = BigInteger.TEN.pow(shift);
    ByteSink out = new ByteSink();
    return (data, entries, starts, lengths) -> {
      strings(data, entries, starts, lengths);
      out.size = 0;
      for (int i = 0; i < entries.present; i++) {
        if (kind == Kind.LARGE_DECIMAL && shift == 0) {
          signExtend(data, starts[i], lengths[i], width, out);
        } else {
          BigInteger unscaled =
              kind == Kind.LARGE_DECIMAL
                  ? new BigInteger(data, starts[i], lengths[i])
                  : BigInteger.valueOf((Bytes.getLong(data, entries.slots[i]) << unused) >> unused);
          byte[] digits = unscaled.multiply(factor).toByteArray();
          signExtend(digits, 0, digits.length, width, out);
        }
        starts[i] = i * width;
        lengths[i] = width;
      }
      return out.data;
    };
  }

  private static void signExtend(byte[] digits, int start, int length, int width, ByteSink out) {
    int at = out.skip(width);
    Arrays.fill(out.data, at, at + width - length, (byte) (digits[start] >> 7));
    System.arraycopy(digits, start, out.data, at + width - length, length);
  }
}
