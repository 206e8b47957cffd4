package dev.flinkdelta.format.internal.encode;

/** Writes small numbers in Parquet's mix of repeated and bit-packed runs. */
final class BitPacking {
  // 63 groups of 8 have a one-byte header, and some readers allocate a whole run.
  private static final int MAX_PACKED = 504;

  private BitPacking() {}

  /** Returns the bits that the numbers up to a maximum need. Some readers fail on 0. */
  static int width(int max) {
    return Math.max(1, 32 - Integer.numberOfLeadingZeros(max));
  }

  static void writeRuns(int[] values, int count, int width, ByteSink out) {
    // A repeated run must save more than the two headers that it costs.
    int worthwhile = Math.max(8, 32 / width);
    int written = 0;
    int at = 0;
    while (at + worthwhile <= count) {
      int value = values[at];
      int end = at + 1;
      // The comparisons are merged into one branch, which random data almost never takes.
      if (((value ^ values[at + 1])
              | (value ^ values[at + 3])
              | (value ^ values[at + 5])
              | (value ^ values[at + 7]))
          == 0) {
        while (end < count && values[end] == value) {
          end++;
        }
      }
      if (end - at >= worthwhile) {
        writePackedRuns(values, written, at, width, out);
        writeRepeated(value, end - at, width, out);
        written = end;
        at = end;
      } else {
        at += 8;
      }
    }
    writePackedRuns(values, written, count, width, out);
  }

  static void writeRepeated(int value, int count, int width, ByteSink out) {
    out.writeVarInt(2L * count);
    Bytes.putInt(out.reserve(4), out.size, value);
    out.size += (width + 7) >>> 3;
  }

  private static void writePackedRuns(int[] values, int from, int to, int width, ByteSink out) {
    for (int start = from; start < to; start += MAX_PACKED) {
      int end = Math.min(to, start + MAX_PACKED);
      out.write((((end - start + 7) >>> 3) << 1) | 1);
      pack(values, start, end, width, out);
    }
  }

  /** Packs values from the lowest bit up, and pads them with zeros to a multiple of 8. */
  static void pack(int[] values, int from, int to, int width, ByteSink out) {
    int length = ((to - from + 7) >>> 3) * width;
    int at = out.skip(length);
    byte[] data = out.data;
    long pending = 0;
    int bits = 0;
    for (int i = from; i < to; i++) {
      pending |= (long) values[i] << bits;
      bits += width;
      if (bits >= 32) {
        Bytes.putInt(data, at, (int) pending);
        at += 4;
        pending >>>= 32;
        bits -= 32;
      }
    }
    for (; at < out.size; at += 8) {
      Bytes.putLong(data, at, pending);
      pending = 0;
    }
  }
}
