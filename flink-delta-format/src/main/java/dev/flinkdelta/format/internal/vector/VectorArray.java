package dev.flinkdelta.format.internal.vector;

import org.apache.flink.table.data.ArrayData;

/** A range of one vector. */
final class VectorArray extends VectorView implements ArrayData {
  private final Vector elements;
  private final int start;
  private final int size;

  VectorArray(Vector elements, int start, int size) {
    this.elements = elements;
    this.start = start;
    this.size = size;
  }

  @Override
  Vector vector(int pos) {
    return elements;
  }

  @Override
  int index(int pos) {
    return start + pos;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public boolean[] toBooleanArray() {
    boolean[] values = new boolean[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getBoolean(i);
    }
    return values;
  }

  @Override
  public byte[] toByteArray() {
    byte[] values = new byte[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getByte(i);
    }
    return values;
  }

  @Override
  public short[] toShortArray() {
    short[] values = new short[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getShort(i);
    }
    return values;
  }

  @Override
  public int[] toIntArray() {
    int[] values = new int[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getInt(i);
    }
    return values;
  }

  @Override
  public long[] toLongArray() {
    long[] values = new long[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getLong(i);
    }
    return values;
  }

  @Override
  public float[] toFloatArray() {
    float[] values = new float[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getFloat(i);
    }
    return values;
  }

  @Override
  public double[] toDoubleArray() {
    double[] values = new double[sizeWithoutNulls()];
    for (int i = 0; i < size; i++) {
      values[i] = getDouble(i);
    }
    return values;
  }

  private int sizeWithoutNulls() {
    for (int i = 0; i < size; i++) {
      if (isNullAt(i)) {
        throw new IllegalStateException("An array with a NULL cannot become a primitive array.");
      }
    }
    return size;
  }
}
