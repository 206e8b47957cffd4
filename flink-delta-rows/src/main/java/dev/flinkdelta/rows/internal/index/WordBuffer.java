package dev.flinkdelta.rows.internal.index;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A reusable byte string that can also be read as big-endian words, the last padded with zeros. */
public final class WordBuffer {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private byte[] bytes = new byte[64];
  private int length;

  public static int wordsFor(int length) {
    return (length + 7) >>> 3;
  }

  /** Returns the backing array, which {@link #extend} may replace. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void clear() {
    truncate(0);
  }

  public void truncate(int shorter) {
    length = shorter;
  }

  /** Adds {@code count} bytes for the caller to fill, and returns where they start. */
  public int extend(int count) {
    int start = length;
    length += count;
    if (length + Long.BYTES > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * length + Long.BYTES);
    }
    return start;
  }

  public void appendWord(long word) {
    int at = extend(Long.BYTES);
    WORD.set(bytes, at, word);
  }

  public void append(byte[] source, int offset, int count) {
    int at = extend(count);
    System.arraycopy(source, offset, bytes, at, count);
  }

  public void set(byte[] source, int offset, int count) {
    clear();
    append(source, offset, count);
  }

  public int words() {
    return wordsFor(length);
  }

  public long word(int index) {
    long word = (long) WORD.get(bytes, index << 3);
    int used = length - (index << 3);
    return used >= Long.BYTES ? word : word & ~(-1L >>> (used << 3));
  }

  /** Compares as unsigned bytes. */
  public int compareTo(byte[] other, int offset, int count) {
    return Arrays.compareUnsigned(bytes, 0, length, other, offset, offset + count);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }

  /**
   * Returns a hash that differs for any two values of exactly eight bytes. It decides which writer
   * owns a key, and files are tagged with that, so it must never change.
   */
  public long hash() {
    long hash = length * 0x9E3779B97F4A7C15L;
    for (int i = 0, words = words(); i < words; i++) {
      hash ^= word(i);
      hash = (hash ^ (hash >>> 30)) * 0xBF58476D1CE4E5B9L;
      hash = (hash ^ (hash >>> 27)) * 0x94D049BB133111EBL;
      hash ^= hash >>> 31;
    }
    return hash;
  }
}
