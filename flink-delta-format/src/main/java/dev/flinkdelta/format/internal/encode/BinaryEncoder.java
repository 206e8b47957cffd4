package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.Encoding;

/** Encodes strings, bytes and the decimals that do not fit a long. */
final class BinaryEncoder extends ValueEncoder {

  private static final List<Encoding> OF_STRINGS =
      List.of(Encoding.PLAIN, Encoding.DELTA_LENGTH_BYTE_ARRAY, Encoding.DELTA_BYTE_ARRAY);

  private final BinaryLoader loader;
  private final PageWorkspace scratch;

  // Decimals have a fixed width, are stored without their length, and order as signed numbers.
  private final int width;

  private BinaryDictionary dictionary = new BinaryDictionary();

  BinaryEncoder(PhysicalType type, BinaryLoader loader, PageWorkspace scratch) {
    this.loader = loader;
    this.scratch = scratch;
    width = type.width();
    usesDictionary = true;
  }

  @Override
  void add(byte[] data, FieldEntries entries) {
    int added = entries.present;
    int[] starts = scratch.starts(added);
    int[] lengths = scratch.lengths(added);
    byte[] source = loader.load(data, entries, starts, lengths);
    int bytes = size(lengths, added);
    if (usesDictionary) {
      lookUp(source, starts, lengths, added);
    } else {
      writePlain(source, starts, lengths, added, plain);
    }
    count += added;
    plainBytes += bytes;
  }

  private int size(int[] lengths, int length) {
    int bytes = width == 0 ? 4 * length : 0;
    for (int i = 0; i < length; i++) {
      bytes += lengths[i];
    }
    return bytes;
  }

  private void lookUp(byte[] source, int[] starts, int[] lengths, int length) {
    int[] target = reserveIds(length);
    BinaryDictionary known = dictionary;
    long[] hashes = scratch.numbers(length);
    for (int i = 0; i < length; i++) {
      hashes[i] = Bytes.hash(source, starts[i], lengths[i]);
    }
    for (int from = 0; from < length; from += BinaryDictionary.PREFETCHED) {
      int to = Math.min(length, from + BinaryDictionary.PREFETCHED);
      known.prefetch(hashes, from, to);
      for (int i = from; i < to; i++) {
        target[count + i] = known.idOf(source, starts[i], lengths[i], hashes[i]);
      }
    }
  }

  private void writePlain(byte[] source, int[] starts, int[] lengths, int length, ByteSink out) {
    int at = out.skip(size(lengths, length));
    byte[] target = out.data;
    int prefix = width == 0 ? 4 : 0;
    for (int i = 0; i < length; i++) {
      Bytes.putInt(target, at, lengths[i]);
      Bytes.copy(source, starts[i], target, at + prefix, lengths[i]);
      at += prefix + lengths[i];
    }
  }

  @Override
  ValueRange range() {
    int[] starts = scratch.starts(count);
    int[] lengths = scratch.lengths(count);
    if (usesDictionary) {
      return range(dictionary.values.data, starts, lengths, findDistinct(starts, lengths));
    }
    findPlain(starts, lengths);
    return range(plain.data, starts, lengths, count);
  }

  private void findPlain(int[] starts, int[] lengths) {
    int at = 0;
    for (int i = 0; i < count; i++) {
      lengths[i] = width == 0 ? Bytes.getInt(plain.data, at) : width;
      starts[i] = width == 0 ? at + 4 : at;
      at = starts[i] + lengths[i];
    }
  }

  @Override
  List<Encoding> encodings() {
    return width == 0 ? OF_STRINGS : ONLY_PLAIN;
  }

  @Override
  void write(Encoding encoding, ByteSink out) {
    if (encoding == Encoding.PLAIN || encoding == Encoding.PLAIN_DICTIONARY) {
      super.write(encoding, out);
      return;
    }
    int[] starts = scratch.starts(count);
    int[] lengths = scratch.lengths(count);
    findPlain(starts, lengths);
    if (encoding == Encoding.DELTA_BYTE_ARRAY) {
      DeltaPacking.prefixesThenSuffixes(
          plain.data, starts, lengths, count, scratch.numbers(count), out);
    } else {
      DeltaPacking.lengthsThenBytes(
          plain.data, starts, lengths, count, scratch.numbers(count), out);
    }
  }

  // A dictionary entry is compared once for each page that uses it, not once for each row.
  private int findDistinct(int[] starts, int[] lengths) {
    long[] used = new long[(dictionary.count() + 63) >>> 6];
    for (int i = 0; i < count; i++) {
      long bit = 1L << ids[i];
      if ((used[ids[i] >>> 6] & bit) == 0) {
        used[ids[i] >>> 6] |= bit;
      }
    }
    int found = 0;
    for (int word = 0; word < used.length; word++) {
      for (long bits = used[word]; bits != 0; bits &= bits - 1) {
        locate(word * 64 + Long.numberOfTrailingZeros(bits), starts, lengths, found++);
      }
    }
    return found;
  }

  private ValueRange range(byte[] data, int[] starts, int[] lengths, int length) {
    int min = 0;
    int max = 0;
    for (int i = 1; i < length; i++) {
      if (less(data, starts[i], lengths[i], starts[min], lengths[min])) {
        min = i;
      } else if (less(data, starts[max], lengths[max], starts[i], lengths[i])) {
        max = i;
      }
    }
    return new ValueRange(
        Arrays.copyOfRange(data, starts[min], starts[min] + lengths[min]),
        Arrays.copyOfRange(data, starts[max], starts[max] + lengths[max]));
  }

  private boolean less(byte[] data, int startA, int lengthA, int startB, int lengthB) {
    if (width != 0 && data[startA] != data[startB]) {
      return data[startA] < data[startB];
    }
    return Bytes.less(data, startA, lengthA, startB, lengthB);
  }

  private void locate(int id, int[] starts, int[] lengths, int index) {
    starts[index] = dictionary.offset(id);
    lengths[index] = Bytes.getInt(dictionary.values.data, starts[index] - 4);
  }

  @Override
  int dictionaryCount() {
    return dictionary.count();
  }

  @Override
  long dictionaryBytes() {
    return width == 0 ? dictionary.values.size : (long) width * dictionary.count();
  }

  @Override
  void writeDictionary(ByteSink out) {
    if (width == 0) {
      out.write(dictionary.values.data, 0, dictionary.values.size);
      return;
    }
    for (int id = 0; id < dictionary.count(); id++) {
      out.write(dictionary.values.data, dictionary.offset(id), width);
    }
  }

  @Override
  void abandonDictionary() {
    int[] starts = scratch.starts(count);
    int[] lengths = scratch.lengths(count);
    for (int i = 0; i < count; i++) {
      locate(ids[i], starts, lengths, i);
    }
    writePlain(dictionary.values.data, starts, lengths, count, plain);
    usesDictionary = false;
    dictionary = new BinaryDictionary();
    ids = FieldEntries.NO_ADDRESSES;
  }

  @Override
  long memory() {
    return super.memory() + dictionary.memory();
  }
}
