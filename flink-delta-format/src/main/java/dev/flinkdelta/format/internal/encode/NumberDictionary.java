package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;

/** Gives distinct 64-bit values the ids 0, 1, 2 and so on. */
final class NumberDictionary {
  /** The values by id. */
  long[] values = new long[8];

  private int count;

  /** Storing a result here keeps the JIT compiler from removing the loop that prefetches. */
  long prefetched;

  // Each entry is an id plus one.
  private int[] table = new int[32];
  private int shift = 64 - 5;

  int count() {
    return count;
  }

  long memory() {
    return 8L * values.length + 4L * table.length;
  }

  /** Fills in the ids of some values, from a position on. */
  void lookUp(long[] numbers, int length, int[] ids, int at) {
    for (int from = 0; from < length; from += BinaryDictionary.PREFETCHED) {
      int to = Math.min(length, from + BinaryDictionary.PREFETCHED);
      if (count >= BinaryDictionary.CACHED_ENTRIES) {
        prefetch(numbers, from, to);
      }
      for (int i = from; i < to; i++) {
        ids[at + i] = idOf(numbers[i]);
      }
    }
  }

  // This loop has no branch to mispredict, so its cache misses overlap.
  private void prefetch(long[] numbers, int from, int to) {
    int[] entries = table;
    long[] known = values;
    long seen = 0;
    for (int i = from; i < to; i++) {
      seen |= known[(entries[(int) (Bytes.mix(numbers[i]) >>> shift)] - 1) & (known.length - 1)];
    }
    prefetched = seen;
  }

  private int idOf(long value) {
    int[] entries = table;
    int index = (int) (Bytes.mix(value) >>> shift);
    for (int entry = entries[index]; entry != 0; entry = entries[index]) {
      if (values[entry - 1] == value) {
        return entry - 1;
      }
      index = (index + 1) & (entries.length - 1);
    }
    return add(value, index);
  }

  private int add(long value, int index) {
    if (count == values.length) {
      values = Arrays.copyOf(values, 2 * count);
    }
    values[count] = value;
    table[index] = ++count;
    if (count > table.length / 4) {
      grow();
    }
    return count - 1;
  }

  private void grow() {
    int bits = table.length < (1 << 15) ? 2 : 1;
    table = new int[table.length << bits];
    shift -= bits;
    for (int id = 0; id < count; id++) {
      int index = (int) (Bytes.mix(values[id]) >>> shift);
      while (table[index] != 0) {
        index = (index + 1) & (table.length - 1);
      }
      table[index] = id + 1;
    }
  }
}
