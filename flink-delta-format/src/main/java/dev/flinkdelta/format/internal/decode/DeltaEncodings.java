package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.format.internal.vector.Vector;
import dev.flinkdelta.format.internal.vector.Vector.Shape;

/** Decodes whole pages in Parquet's three encodings that store differences between values. */
final class DeltaEncodings {
  private DeltaEncodings() {}

  /** Decodes DELTA_BINARY_PACKED, of at most {@code limit} values. */
  static Vector integers(PageBytes in, Shape shape, int limit) {
    long[] values = unpack(in, limit);
    Vector out = new Vector(shape, values.length);
    if (shape == Shape.LONGS) {
      System.arraycopy(values, 0, out.longs(), 0, values.length);
    } else {
      for (int i = 0; i < values.length; i++) {
        out.ints()[i] = (int) values[i];
      }
    }
    return out;
  }

  /** Decodes DELTA_LENGTH_BYTE_ARRAY. */
  static Vector lengthsThenBytes(PageBytes in, int limit) {
    long[] lengths = unpack(in, limit);
    Vector out = new Vector(Shape.BYTES, lengths.length);
    for (int i = 0; i < lengths.length; i++) {
      int length = (int) lengths[i];
      out.longs()[i] = Vector.slice(in.take(length), length);
    }
    out.assign(Vector.buffer(in.array), 0, lengths.length);
    return out;
  }

  /** Decodes DELTA_BYTE_ARRAY, in which a value shares a prefix with the one before it. */
  static Vector prefixesThenSuffixes(PageBytes in, int limit) {
    long[] prefixes = unpack(in, limit);
    Vector suffixes = lengthsThenBytes(in, limit);
    check(suffixes.longs().length == prefixes.length, "a page's prefixes and suffixes differ");
    long total = 0;
    long previous = 0;
    for (int i = 0; i < prefixes.length; i++) {
      int prefix = (int) prefixes[i];
      check(prefix >= 0 && prefix <= previous, "a prefix is longer than the value before it");
      previous = (long) prefix + suffixes.length(i);
      total += previous;
    }
    byte[] bytes = new byte[Math.toIntExact(total)];
    Vector out = new Vector(Shape.BYTES, prefixes.length);
    for (int i = 0, last = 0, next = 0; i < prefixes.length; i++) {
      int prefix = (int) prefixes[i];
      System.arraycopy(bytes, last, bytes, next, prefix);
      System.arraycopy(in.array, suffixes.offset(i), bytes, next + prefix, suffixes.length(i));
      out.longs()[i] = Vector.slice(next, prefix + suffixes.length(i));
      last = next;
      next += out.length(i);
    }
    out.assign(Vector.buffer(bytes), 0, prefixes.length);
    return out;
  }

  private static long[] unpack(PageBytes in, int limit) {
    long blockSize = in.readVarLong();
    long miniblocks = in.readVarLong();
    long count = in.readVarLong();
    long value = in.readZigZag();
    check(
        miniblocks > 0 && blockSize >= miniblocks && blockSize <= Integer.MAX_VALUE,
        "a page has blocks of no valid size");
    check(count >= 0 && count <= limit, "a page has more values than its header says");
    long[] values = new long[(int) count];
    int done = 0;
    if (count > 0) {
      values[done++] = value;
    }
    long miniblockSize = blockSize / miniblocks;
    while (done < count) {
      long minimum = in.readZigZag();
      int widths = in.take(miniblocks);
      for (int block = 0; block < miniblocks && done < count; block++) {
        int width = in.array[widths + block];
        check(width >= 0 && width <= Long.SIZE, "a page has values wider than 64 bits");
        int step = (int) Math.min(miniblockSize, count - done);
        long needed = ((long) step * width + 7) / 8;
        long padded = Math.min(miniblockSize * width / 8, in.remaining());
        long bit = 8L * in.take(Math.max(needed, padded));
        long mask = width == Long.SIZE ? -1 : (1L << width) - 1;
        for (int i = 0; i < step; i++, bit += width) {
          value += minimum + (bitsAt(in.array, bit, width) & mask);
          values[done++] = value;
        }
      }
    }
    return values;
  }

  private static long bitsAt(byte[] array, long bit, int width) {
    int offset = (int) (bit >>> 3);
    int shift = (int) (bit & 7);
    long word = PageBytes.longAt(array, offset) >>> shift;
    return shift + width > Long.SIZE ? word | ((long) array[offset + 8] << (64 - shift)) : word;
  }
}
