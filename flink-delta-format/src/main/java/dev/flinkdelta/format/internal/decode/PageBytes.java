package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A cursor over part of a page. The array goes on for {@link #PADDING} bytes after the page, so
 * that bit-packed values can be loaded a word at a time.
 */
final class PageBytes {
  static final int PADDING = 16;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  final byte[] array;
  private final int end;
  private int position;

  PageBytes(byte[] array, int start, int end) {
    this.array = array;
    this.position = start;
    this.end = end;
  }

  static int intAt(byte[] array, int offset) {
    return (int) INT.get(array, offset);
  }

  static long longAt(byte[] array, int offset) {
    return (long) LONG.get(array, offset);
  }

  /** Copies a value between two padded arrays. A short one goes as whole words, which is faster. */
  static void copy(byte[] from, int start, byte[] to, int at, int length) {
    if (length <= PADDING) {
      LONG.set(to, at, longAt(from, start));
      LONG.set(to, at + Long.BYTES, longAt(from, start + Long.BYTES));
    } else {
      System.arraycopy(from, start, to, at, length);
    }
  }

  int remaining() {
    return end - position;
  }

  /** Consumes bytes, and returns where they start. */
  int take(long count) {
    check(count >= 0 && count <= end - position, "a page ends before its values do");
    int start = position;
    position += (int) count;
    return start;
  }

  PageBytes section(long length) {
    int start = take(length);
    return new PageBytes(array, start, position);
  }

  int readByte() {
    return array[take(1)] & 0xFF;
  }

  int readInt() {
    return intAt(array, take(Integer.BYTES));
  }

  long readVarLong() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new MalformedFileException("a number in a page has no end");
  }

  long readZigZag() {
    long value = readVarLong();
    return (value >>> 1) ^ -(value & 1);
  }
}
