package dev.flinkdelta.format.internal.encode;

import java.nio.ByteBuffer;

/** Rows in the {@link RowLayout}, each after its length: the unit of buffering and encoding. */
public final class RowBatch {
  /** The size at which a batch stays in a core's cache while each of its columns is encoded. */
  public static final int FULL_CAPACITY = 256 << 10;

  /** The size of the largest row. */
  public static final int MAX_ROW_BYTES = 500 << 20;

  final byte[] data;
  int size;

  public RowBatch(int capacity) {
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
    Bytes.putInt(data, size, length);
    System.arraycopy(row.data, row.start, data, size + 4, length);
    size += 4 + length;
    return true;
  }

  public int capacity() {
    return data.length;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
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
