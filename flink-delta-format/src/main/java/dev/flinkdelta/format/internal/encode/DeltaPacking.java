package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;

/** Writes values in Parquet's three encodings that store the differences between neighbours. */
final class DeltaPacking {
  private static final int BLOCK = 128;
  private static final int MINIBLOCKS = 4;
  private static final int MINIBLOCK = BLOCK / MINIBLOCKS;

  private DeltaPacking() {}

  /**
   * Writes DELTA_BINARY_PACKED, for at least one value.
   *
   * @param width the bytes of a value; the differences of 32-bit values wrap around as those do
   */
  static void integers(long[] values, int count, int width, ByteSink out) {
    out.writeVarInt(BLOCK);
    out.writeVarInt(MINIBLOCKS);
    out.writeVarInt(count);
    out.writeZigZag(values[0]);
    int unused = 64 - 8 * width;
    long[] block = new long[BLOCK];
    for (int from = 1; from < count; from += BLOCK) {
      int size = Math.min(BLOCK, count - from);
      long min = Long.MAX_VALUE;
      for (int i = 0; i < size; i++) {
        long delta = ((values[from + i] - values[from + i - 1]) << unused) >> unused;
        block[i] = delta;
        min = Math.min(min, delta);
      }
      Arrays.fill(block, size, BLOCK, min);
      writeBlock(block, size, min, out);
    }
  }

  private static void writeBlock(long[] deltas, int size, long min, ByteSink out) {
    out.writeZigZag(min);
    int widths = out.skip(MINIBLOCKS);
    Bytes.putInt(out.data, widths, 0);
    for (int from = 0; from < size; from += MINIBLOCK) {
      long any = 0;
      for (int i = from; i < from + MINIBLOCK; i++) {
        deltas[i] -= min;
        any |= deltas[i];
      }
      int bits = Long.SIZE - Long.numberOfLeadingZeros(any);
      out.data[widths + from / MINIBLOCK] = (byte) bits;
      if (bits > 0) {
        pack(deltas, from, bits, out);
      }
    }
  }

  private static void pack(long[] values, int from, int bits, ByteSink out) {
    int at = out.skip(MINIBLOCK / 8 * bits);
    byte[] data = out.data;
    long pending = 0;
    int used = 0;
    for (int i = from; i < from + MINIBLOCK; i++) {
      pending |= values[i] << used;
      used += bits;
      if (used >= Long.SIZE) {
        Bytes.putLong(data, at, pending);
        at += 8;
        used -= Long.SIZE;
        pending = used == 0 ? 0 : values[i] >>> (bits - used);
      }
    }
    Bytes.putLong(data, at, pending);
  }

  /** Writes DELTA_LENGTH_BYTE_ARRAY: all lengths, then all bytes. {@code spare} is overwritten. */
  static void lengthsThenBytes(
      byte[] data, int[] starts, int[] lengths, int count, long[] spare, ByteSink out) {
    int total = 0;
    for (int i = 0; i < count; i++) {
      spare[i] = lengths[i];
      total += lengths[i];
    }
    integers(spare, count, Integer.BYTES, out);
    int at = out.skip(total);
    byte[] target = out.data;
    for (int i = 0; i < count; i++) {
      Bytes.copy(data, starts[i], target, at, lengths[i]);
      at += lengths[i];
    }
  }

  /**
   * Writes DELTA_BYTE_ARRAY, which leaves out the prefix that a value shares with the one before.
   * All three arrays of numbers are overwritten.
   */
  static void prefixesThenSuffixes(
      byte[] data, int[] starts, int[] lengths, int count, long[] spare, ByteSink out) {
    for (int i = count - 1; i > 0; i--) {
      int prefix =
          Bytes.sharedPrefix(data, starts[i - 1], starts[i], Math.min(lengths[i - 1], lengths[i]));
      // A few bytes match by chance, and uneven lengths would cost more than those save.
      prefix = prefix < 4 ? 0 : prefix;
      spare[i] = prefix;
      starts[i] += prefix;
      lengths[i] -= prefix;
    }
    spare[0] = 0;
    integers(spare, count, Integer.BYTES, out);
    lengthsThenBytes(data, starts, lengths, count, spare, out);
  }
}
