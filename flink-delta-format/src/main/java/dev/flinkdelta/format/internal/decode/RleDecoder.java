package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import java.util.Arrays;

/** Decodes Parquet's mix of repeated and bit-packed runs: levels, dictionary ids and booleans. */
final class RleDecoder {
  private final PageBytes in;
  private final int width;
  private int left;
  private boolean packed;
  private int repeated;
  private long bit;

  RleDecoder(PageBytes in, int width) {
    check(width <= Integer.SIZE, "a page has values wider than 32 bits");
    this.in = in;
    this.width = width;
  }

  /** Tells whether the first run alone repeats {@code value} at least {@code count} times. */
  boolean startsWithRun(int value, int count) {
    nextRun();
    return !packed && repeated == value && left >= count;
  }

  void read(int[] out, int at, int count) {
    for (int end = at + count; at < end; ) {
      if (left == 0) {
        nextRun();
      }
      int step = Math.min(left, end - at);
      if (packed) {
        unpack(out, at, step);
      } else {
        Arrays.fill(out, at, at + step, repeated);
      }
      left -= step;
      at += step;
    }
  }

  private void unpack(int[] out, int at, int count) {
    byte[] array = in.array;
    int width = this.width;
    int mask = (int) ((1L << width) - 1);
    long next = bit;
    int i = 0;
    if (width <= 14) {
      // Four values and the bits before the first fit in one word.
      for (; i + 4 <= count; i += 4, next += 4L * width) {
        long word = PageBytes.longAt(array, (int) (next >>> 3)) >>> (next & 7);
        out[at + i] = (int) word & mask;
        out[at + i + 1] = (int) (word >>> width) & mask;
        out[at + i + 2] = (int) (word >>> (2 * width)) & mask;
        out[at + i + 3] = (int) (word >>> (3 * width)) & mask;
      }
    }
    for (; i < count; i++, next += width) {
      out[at + i] = (int) (PageBytes.longAt(array, (int) (next >>> 3)) >>> (next & 7)) & mask;
    }
    bit = next;
  }

  private void nextRun() {
    long header = in.readVarLong();
    long length = header >>> 1;
    check(length <= Integer.MAX_VALUE, "a run in a page is too long");
    packed = (header & 1) == 1 && width > 0;
    long values = (header & 1) == 1 ? length * 8 : length;
    if (packed) {
      // Some writers leave out the padding of the last group.
      long bytes = Math.min(length * width, in.remaining());
      bit = 8L * in.take(bytes);
      values = bytes * 8 / width;
    } else {
      repeated = 0;
      for (int shift = 0; shift < width; shift += 8) {
        repeated |= in.readByte() << shift;
      }
    }
    left = (int) Math.min(values, Integer.MAX_VALUE);
  }
}
