package dev.flinkdelta.format.internal.vector;

import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.variant.Variant;

/** The getters that Flink's rows and arrays have in common, over vectors. */
abstract sealed class VectorView permits VectorRow, VectorArray {
  abstract Vector vector(int pos);

  abstract int index(int pos);

  public final boolean isNullAt(int pos) {
    return vector(pos).isNull(index(pos));
  }

  public final boolean getBoolean(int pos) {
    return getInt(pos) != 0;
  }

  public final byte getByte(int pos) {
    return (byte) getInt(pos);
  }

  public final short getShort(int pos) {
    return (short) getInt(pos);
  }

  // Flink's generated code reads some primitives before it looks at NULL, so these two must not
  // fail on a vector of NULLs, which has no values.
  public final int getInt(int pos) {
    int[] values = vector(pos).ints();
    return values.length == 0 ? 0 : values[index(pos)];
  }

  public final long getLong(int pos) {
    long[] values = vector(pos).longs();
    return values.length == 0 ? 0 : values[index(pos)];
  }

  public final float getFloat(int pos) {
    return Float.intBitsToFloat(getInt(pos));
  }

  public final double getDouble(int pos) {
    return Double.longBitsToDouble(getLong(pos));
  }

  public final StringData getString(int pos) {
    return vector(pos).string(index(pos));
  }

  public final byte[] getBinary(int pos) {
    return vector(pos).binary(index(pos));
  }

  public final DecimalData getDecimal(int pos, int precision, int scale) {
    return vector(pos).decimal(index(pos), precision, scale);
  }

  public final TimestampData getTimestamp(int pos, int precision) {
    return vector(pos).timestamp(index(pos), precision);
  }

  public final RowData getRow(int pos, int numFields) {
    return new VectorRow(vector(pos).children(), index(pos));
  }

  public final ArrayData getArray(int pos) {
    return entries(pos, 0);
  }

  public final MapData getMap(int pos) {
    return new VectorMap(entries(pos, 0), entries(pos, 1));
  }

  public final Variant getVariant(int pos) {
    return VariantVectors.get(vector(pos), index(pos));
  }

  @SuppressWarnings("DoNotCallSuggester") // Flink's interfaces require the method.
  public final <T> RawValueData<T> getRawValue(int pos) {
    throw new UnsupportedOperationException("Delta has no RAW type.");
  }

  private ArrayData entries(int pos, int child) {
    Vector vector = vector(pos);
    int start = vector.ints()[index(pos)];
    return new VectorArray(vector.child(child), start, vector.ints()[index(pos) + 1] - start);
  }

  private record VectorMap(ArrayData keyArray, ArrayData valueArray) implements MapData {
    @Override
    public int size() {
      return keyArray.size();
    }
  }
}
