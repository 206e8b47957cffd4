package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;

/** Gives distinct byte strings the ids 0, 1, 2 and so on. It holds under 4 M of them, and 1 GB. */
final class BinaryDictionary {
  /** The look-ups to prefetch at a time. */
  static final int PREFETCHED = 256;

  /** The size from which a dictionary does not stay in the cache between batches. */
  static final int CACHED_ENTRIES = 2048;

  private static final int OFFSET_BITS = 30;
  private static final int OFFSET_MASK = (1 << OFFSET_BITS) - 1;

  private static final int ID_BITS = 22;
  private static final int TAG_SHIFT = OFFSET_BITS + ID_BITS;

  /** Each string after its length, which is Parquet's plain encoding. */
  final ByteSink values = new ByteSink();

  private int[] offsets = new int[8];
  private int count;

  // An entry packs some hash bits, the id and the offset, so that a hit costs two cache misses.
  private long[] table = new long[32];
  private int shift = 64 - 5;

  int count() {
    return count;
  }

  /** Returns where a string starts in {@link #values}. Its length lies just before. */
  int offset(int id) {
    return offsets[id];
  }

  long memory() {
    return values.data.length + 4L * offsets.length + 8L * table.length;
  }

  /**
   * Pulls what the look-ups of some hashes will read into the cache. Unlike look-ups, these loops
   * have no branch to mispredict, so their misses overlap.
   */
  void prefetch(long[] hashes, int from, int to) {
    if (count < CACHED_ENTRIES) {
      return;
    }
    long[] entries = table;
    byte[] known = values.data;
    int seen = 0;
    for (int i = from; i < to; i++) {
      seen |= (int) entries[(int) (hashes[i] >>> shift)];
    }
    for (int i = from; i < to; i++) {
      int index = (int) (hashes[i] >>> shift);
      seen |= known[(int) entries[index] & OFFSET_MASK];
      seen |= known[(int) entries[(index + 1) & (entries.length - 1)] & OFFSET_MASK];
    }
    // Storing the result in the unused padding keeps the JIT compiler from removing the loops.
    known[known.length - 1] = (byte) seen;
  }

  int idOf(byte[] data, int start, int length) {
    return idOf(data, start, length, Bytes.hash(data, start, length));
  }

  int idOf(byte[] data, int start, int length, long hash) {
    long tag = tag(hash);
    long[] entries = table;
    byte[] known = values.data;
    int index = (int) (hash >>> shift);
    for (long entry = entries[index]; entry != 0; entry = entries[index]) {
      int offset = (int) entry & OFFSET_MASK;
      if ((entry >>> TAG_SHIFT) == tag
          && Bytes.getInt(known, offset - 4) == length
          && Bytes.equal(known, offset, data, start, length)) {
        return (int) (entry >>> OFFSET_BITS) & ((1 << ID_BITS) - 1);
      }
      index = (index + 1) & (entries.length - 1);
    }
    return add(data, start, length, hash, index);
  }

  private int add(byte[] data, int start, int length, long hash, int index) {
    int offset = values.skip(4 + length) + 4;
    if (count >>> ID_BITS != 0 || values.size >>> OFFSET_BITS != 0) {
      throw new IllegalStateException("The dictionary is full");
    }
    Bytes.putInt(values.data, offset - 4, length);
    Bytes.copy(data, start, values.data, offset, length);
    if (count == offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * count);
    }
    offsets[count] = offset;
    table[index] = entry(hash, count, offset);
    if (++count > table.length / 2) {
      grow();
    }
    return count - 1;
  }

  private void grow() {
    // Small tables stay sparse, which spares mispredicted probes.
    int bits = table.length < (1 << 15) ? 2 : 1;
    table = new long[table.length << bits];
    shift -= bits;
    for (int id = 0; id < count; id++) {
      int offset = offsets[id];
      long hash = Bytes.hash(values.data, offset, Bytes.getInt(values.data, offset - 4));
      int index = (int) (hash >>> shift);
      while (table[index] != 0) {
        index = (index + 1) & (table.length - 1);
      }
      table[index] = entry(hash, id, offset);
    }
  }

  private static long tag(long hash) {
    return (hash >>> 24) & ((1 << (64 - TAG_SHIFT)) - 1);
  }

  private static long entry(long hash, int id, int offset) {
    return (tag(hash) << TAG_SHIFT) | ((long) id << OFFSET_BITS) | offset;
  }
}
