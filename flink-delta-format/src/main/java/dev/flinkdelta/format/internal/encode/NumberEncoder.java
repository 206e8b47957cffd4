package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;

/** Encodes integers and floating-point numbers of 4 or 8 bytes. */
final class NumberEncoder extends ValueEncoder {
  private static final List<Encoding> OF_INTEGERS =
      List.of(Encoding.PLAIN, Encoding.DELTA_BINARY_PACKED);

  private final NumberLoader loader;
  private final PageWorkspace scratch;
  private final int width;

  // Flipping these bits of a negative float makes all floats order as integers do. 0 for integers.
  private final long magnitude;
  private final long infinity;

  private NumberDictionary dictionary = new NumberDictionary();
  private long minKey = Long.MAX_VALUE;
  private long maxKey = Long.MIN_VALUE;

  NumberEncoder(PhysicalType type, NumberLoader loader, PageWorkspace scratch) {
    this.loader = loader;
    this.scratch = scratch;
    width = type.width();
    usesDictionary = true;
    boolean floating = type.id() == Type.FLOAT || type.id() == Type.DOUBLE;
    magnitude = !floating ? 0 : width == 4 ? Integer.MAX_VALUE : Long.MAX_VALUE;
    infinity =
        width == 4
            ? Float.floatToRawIntBits(Float.POSITIVE_INFINITY)
            : Double.doubleToRawLongBits(Double.POSITIVE_INFINITY);
  }

  @Override
  void add(byte[] data, FieldEntries entries) {
    int added = entries.present;
    long[] values = scratch.numbers(added);
    loader.load(data, entries, values);
    widenRange(values, added);
    if (usesDictionary) {
      dictionary.lookUp(values, added, reserveIds(added), count);
    } else {
      writePlain(values, added, plain);
    }
    count += added;
    plainBytes += (long) added * width;
  }

  private void widenRange(long[] values, int length) {
    long min = minKey;
    long max = maxKey;
    for (int i = 0; i < length; i++) {
      long key = flip(values[i]);
      min = Math.min(min, key);
      max = Math.max(max, key);
    }
    minKey = min;
    maxKey = max;
  }

  private void writePlain(long[] values, int length, ByteSink out) {
    int at = out.skip(length * width);
    byte[] target = out.data;
    for (int i = 0; i < length; i++) {
      Bytes.putLong(target, at + i * width, values[i]);
    }
  }

  @Override
  ValueRange range() {
    long min = minKey;
    long max = maxKey;
    if (magnitude != 0) {
      if (max > infinity || min < ~infinity) {
        min = magnitude;
        max = magnitude;
      }
      // Readers disagree on whether -0.0 equals 0.0, so a range that ends at either includes both.
      min = min == 0 ? -1 : min;
      max = max == -1 ? 0 : max;
    }
    return new ValueRange(bytes(flip(min)), bytes(flip(max)));
  }

  private long flip(long bits) {
    return bits ^ ((bits >> 63) & magnitude);
  }

  private byte[] bytes(long value) {
    byte[] bytes = new byte[8];
    Bytes.putLong(bytes, 0, value);
    return Arrays.copyOf(bytes, width);
  }

  @Override
  List<Encoding> encodings() {
    return magnitude == 0 ? OF_INTEGERS : ONLY_PLAIN;
  }

  @Override
  boolean fillsItsRange() {
    // "expected" is how many distinct values there would be if they were drawn evenly from the
    // range.
    double range = (double) maxKey - minKey + 1;
    double expected = -range * Math.expm1(-count / range);
    return magnitude == 0
        && dictionary.count() > Math.max(2 * BinaryDictionary.CACHED_ENTRIES, 0.98 * expected);
  }

  @Override
  void write(Encoding encoding, ByteSink out) {
    if (encoding != Encoding.DELTA_BINARY_PACKED) {
      super.write(encoding, out);
      return;
    }
    long[] values = scratch.numbers(count);
    int unused = 64 - 8 * width;
    for (int i = 0; i < count; i++) {
      values[i] = (Bytes.getLong(plain.data, i * width) << unused) >> unused;
    }
    DeltaPacking.integers(values, count, width, out);
  }

  @Override
  void clear() {
    super.clear();
    minKey = Long.MAX_VALUE;
    maxKey = Long.MIN_VALUE;
  }

  @Override
  int dictionaryCount() {
    return dictionary.count();
  }

  @Override
  long dictionaryBytes() {
    return (long) dictionary.count() * width;
  }

  @Override
  void writeDictionary(ByteSink out) {
    writePlain(dictionary.values, dictionary.count(), out);
  }

  @Override
  void abandonDictionary() {
    long[] values = scratch.numbers(count);
    for (int i = 0; i < count; i++) {
      values[i] = dictionary.values[ids[i]];
    }
    writePlain(values, count, plain);
    usesDictionary = false;
    dictionary = new NumberDictionary();
    ids = FieldEntries.NO_ADDRESSES;
  }

  @Override
  long memory() {
    return super.memory() + dictionary.memory();
  }
}
