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
    if (shape == Shape.LONGS) {
      return Vector.of(shape, values);
    }
    Vector out = new Vector(shape, values.length);
    int[] ints = out.ints();
    for (int i = 0; i < values.length; i++) {
      ints[i] = (int) values[i];
    }
    return out;
  }

  /** Decodes DELTA_LENGTH_BYTE_ARRAY. */
  static Vector lengthsThenBytes(PageBytes in, int limit) {
    long[] slices = unpack(in, limit);
    for (int i = 0; i < slices.length; i++) {
      int length = (int) slices[i];
      slices[i] = Vector.slice(in.take(length), length);
    }
    Vector out = Vector.of(Shape.BYTES, slices);
    out.assign(Vector.buffer(in.array), 0, slices.length);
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
    // Each slice takes the place of its prefix's length.
    Vector out = Vector.of(Shape.BYTES, prefixes);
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
        byte[] array = in.array;
        for (int i = 0; i < step; i++, bit += width) {
          value += minimum + (bitsAt(array, bit, width) & mask);
          values[done + i] = value;
        }
        done += step;
      }
    }
    return values;
  }

  private static long bitsAt(byte[] array, long bit, int width) {
    int offset = (int) (bit >>> 3);
    int shift = (int) (bit & 7);
    long word = PageBytes.longAt(array, offset) >>> shift;
    return width > 57 && shift + width > Long.SIZE
        ? word | ((long) array[offset + 8] << (64 - shift))
        : word;
  }
}
