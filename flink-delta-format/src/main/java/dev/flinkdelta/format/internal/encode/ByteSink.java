package dev.flinkdelta.format.internal.encode;

import java.io.OutputStream;
import java.util.Arrays;

/** A growing array that hot loops write to directly. It always has {@link Bytes#SLACK}. */
final class ByteSink extends OutputStream {
  private static final int MAX_SIZE = Integer.MAX_VALUE - 64;

  byte[] data = new byte[64];
  int size;

  /** Makes room for more bytes, and returns the array. */
  byte[] reserve(long more) {
    long needed = size + more + Bytes.SLACK;
    if (needed > data.length) {
      long doubled = Math.min(MAX_SIZE, 2L * data.length);
      data = Arrays.copyOf(data, Math.toIntExact(Math.max(needed, doubled)));
    }
    return data;
  }

  /** Appends bytes of any content, and returns where they start. */
  int skip(int length) {
    reserve(length);
    size += length;
    return size - length;
  }

  @Override
  public void write(int value) {
    reserve(1)[size++] = (byte) value;
  }

  @Override
  public void write(byte[] bytes, int start, int length) {
    System.arraycopy(bytes, start, reserve(length), size, length);
    size += length;
  }

  void writeLong(long value) {
    Bytes.putLong(reserve(8), size, value);
    size += 8;
  }

  void writeVarInt(long value) {
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      write((int) rest | 0x80);
      rest >>>= 7;
    }
    write((int) rest);
  }

  void writeZigZag(long value) {
    writeVarInt((value << 1) ^ (value >> 63));
  }

  byte[] toArray() {
    return Arrays.copyOf(data, size);
  }
}
