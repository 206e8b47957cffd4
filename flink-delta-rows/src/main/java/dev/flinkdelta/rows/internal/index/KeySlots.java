package dev.flinkdelta.rows.internal.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The hash table of a {@link KeyIndex}, with linear probing and a fixed size. A slot is two words:
 * a hash and an entry. Slots are in the order of their hashes, but for the probing.
 */
final class KeySlots implements Closeable {
  private static final int MIN_BITS = 8;

  private final MappedWords words;
  private final int bits;

  /** Makes room for some number of keys. */
  KeySlots(Path directory, long keys) throws IOException {
    int needed = MIN_BITS;
    while (limit(needed) < keys) {
      needed++;
    }
    bits = needed;
    words = new MappedWords(directory);
    words.growTo(2L << bits);
  }

  long count() {
    return 1L << bits;
  }

  long bytes() {
    return words.size() * Long.BYTES;
  }

  boolean isTooSmallFor(long keys) {
    return keys > limit(bits);
  }

  boolean isTooLargeFor(long keys) {
    return keys < limit(bits) / 4 && bits > MIN_BITS;
  }

  private static long limit(int bits) {
    return 3L << (bits - 2);
  }

  long home(long hash) {
    return hash >>> (Long.SIZE - bits);
  }

  long after(long slot) {
    return (slot + 1) & (count() - 1);
  }

  /** Returns the first slot from {@code start} on that has a hash, or else is empty. */
  long seek(long hash, long start) {
    long slot = start;
    while (entry(slot) != KeyIndex.NONE && hash(slot) != hash) {
      slot = after(slot);
    }
    return slot;
  }

  long hash(long slot) {
    return words.get(slot << 1);
  }

  /** Takes the hashes of as many slots as the array is long, and returns how many were in use. */
  int hashes(long from, long[] into) {
    int count = 0;
    for (long slot = from; slot < from + into.length; slot++) {
      into[count] = hash(slot);
      count += entry(slot) == KeyIndex.NONE ? 0 : 1;
    }
    return count;
  }

  long entry(long slot) {
    return words.get((slot << 1) + 1);
  }

  void set(long slot, long hash, long entry) throws IOException {
    words.set(slot << 1, hash);
    words.set((slot << 1) + 1, entry);
  }

  /** Adds the entry of a key that is known to be absent. */
  void insert(long hash, long entry) throws IOException {
    long slot = home(hash);
    while (entry(slot) != KeyIndex.NONE) {
      slot = after(slot);
    }
    set(slot, hash, entry);
  }

  void clear() throws IOException {
    for (long slot = 0; slot < count(); slot++) {
      if (entry(slot) != KeyIndex.NONE) {
        set(slot, 0, KeyIndex.NONE);
      }
    }
  }

  /** Empties a slot, and moves up each later key of its cluster that could no longer be reached. */
  void remove(long removed) throws IOException {
    long mask = count() - 1;
    long hole = removed;
    for (long slot = after(hole); entry(slot) != KeyIndex.NONE; slot = after(slot)) {
      if (((slot - home(hash(slot))) & mask) >= ((slot - hole) & mask)) {
        set(hole, hash(slot), entry(slot));
        hole = slot;
      }
    }
    set(hole, 0, KeyIndex.NONE);
  }

  @Override
  public void close() throws IOException {
    words.close();
  }
}
