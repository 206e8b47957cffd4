package dev.flinkdelta.format.internal.encode;

import java.nio.ByteBuffer;

/** Rows in the {@link RowLayout}, each after its length: the unit of buffering and encoding. */
public final class RowBuffer {
  /** The size at which a batch stays in a core's cache while each of its columns is encoded. */
  public static final int FULL_CAPACITY = 256 << 10;

  /** The size of the largest row. */
  public static final int MAX_ROW_BYTES = 500 << 20;

  private static final int CACHE_LINE = 64;
  private static final int CLAIM_BYTES = 2048;

  final byte[] data;
  int size;
  private int claimed;

  public RowBuffer(int capacity) {
    data = new byte[capacity];
  }

  /** Returns the least capacity that holds a row, or a batch's content, of some length. */
  public static int capacityFor(int length) {
    return length + 4 + Bytes.SLACK;
  }

  /** Appends the encoder's current row, if it fits. */
  public boolean add(RowEncoder row) {
    int length = row.length;
    if (capacityFor(length) > data.length - size) {
      return false;
    }
    if (size + length + 4 > claimed) {
      claim(size + length + 4);
    }
    Bytes.putInt(data, size, length);
    System.arraycopy(row.data, row.start, data, size + 4, length);
    size += 4 + length;
    return true;
  }

  // Another core last held this memory. Writing to many of its cache lines at once overlaps the
  // misses, which each row would otherwise wait for alone.
  private void claim(int needed) {
    claimed = Math.min(data.length, needed + CLAIM_BYTES);
    for (int at = size; at < claimed; at += CACHE_LINE) {
      data[at] = 0;
    }
  }

  /** Pulls the content into this core's cache, with overlapping misses. */
  void prefetch() {
    int seen = 0;
    for (int at = 0; at < size; at += CACHE_LINE) {
      seen |= data[at];
    }
    // Storing the result in the unused padding keeps the JIT compiler from removing the loop.
    data[data.length - 1] = (byte) seen;
  }

  public int capacity() {
    return data.length;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
    claimed = 0;
  }

  /** Returns the content, to be saved. */
  public ByteBuffer content() {
    return ByteBuffer.wrap(data, 0, size);
  }

  /** Returns the space that saved content of some length must be read into. */
  public ByteBuffer restore(int length) {
    size = length;
    return content();
  }
}
