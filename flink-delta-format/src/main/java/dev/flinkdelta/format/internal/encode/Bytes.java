package dev.flinkdelta.format.internal.encode;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Works on byte ranges a word at a time.
 *
 * <p>These methods read and write past a range's end, so its array needs {@link #SLACK} more bytes.
 */
final class Bytes {
  static final int SLACK = 16;
  static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  static int getInt(byte[] data, int at) {
    return (int) INT.get(data, at);
  }

  static long getLong(byte[] data, int at) {
    return (long) LONG.get(data, at);
  }

  static void putInt(byte[] data, int at, int value) {
    INT.set(data, at, value);
  }

  static void putLong(byte[] data, int at, long value) {
    LONG.set(data, at, value);
  }

  static void copy(byte[] from, int start, byte[] to, int at, int length) {
    if (length <= SLACK) {
      putLong(to, at, getLong(from, start));
      putLong(to, at + 8, getLong(from, start + 8));
    } else {
      System.arraycopy(from, start, to, at, length);
    }
  }

  static long hash(byte[] data, int start, int length) {
    if (length < 8) {
      return mix(head(data, start, length) ^ ((long) length << 56));
    }
    long hash = length;
    int last = start + length - 8;
    for (int at = start; at < last; at += 8) {
      hash = mix(hash ^ getLong(data, at));
    }
    return mix(hash ^ getLong(data, last));
  }

  /** Spreads a word's bits into the high bits of the result. */
  static long mix(long word) {
    long product = word * GOLDEN_RATIO;
    return (product ^ (product >>> 32)) * GOLDEN_RATIO;
  }

  static boolean equal(byte[] a, int startA, byte[] b, int startB, int length) {
    if (length < 8) {
      return head(a, startA, length) == head(b, startB, length);
    }
    int last = length - 8;
    for (int i = 0; i < last; i += 8) {
      if (getLong(a, startA + i) != getLong(b, startB + i)) {
        return false;
      }
    }
    return getLong(a, startA + last) == getLong(b, startB + last);
  }

  /** Tells whether one range of an array sorts before another, as unsigned bytes. */
  static boolean less(byte[] data, int startA, int lengthA, int startB, int lengthB) {
    int shared = Math.min(lengthA, lengthB);
    for (int i = 0; i < shared; i += 8) {
      long a = getLong(data, startA + i);
      long b = getLong(data, startB + i);
      if (a != b) {
        int differs = i + (Long.numberOfTrailingZeros(a ^ b) >>> 3);
        if (differs < shared) {
          return Long.reverseBytes(a) + Long.MIN_VALUE < Long.reverseBytes(b) + Long.MIN_VALUE;
        }
      }
    }
    return lengthA < lengthB;
  }

  /** Returns how many bytes two ranges of an array have in common at their start, up to a limit. */
  static int sharedPrefix(byte[] data, int startA, int startB, int limit) {
    for (int i = 0; i < limit; i += 8) {
      long difference = getLong(data, startA + i) ^ getLong(data, startB + i);
      if (difference != 0) {
        return Math.min(limit, i + (Long.numberOfTrailingZeros(difference) >>> 3));
      }
    }
    return limit;
  }

  private static long head(byte[] data, int start, int length) {
    return getLong(data, start) & ((1L << (8 * length)) - 1);
  }
}
