package dev.flinkdelta.rows.internal.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongPredicate;

/**
 * A map from a key to the locations of its rows, off the heap and on local disk.
 *
 * <p>It is a hash table with linear probing. A slot is two words: the key's hash and an entry. A
 * positive entry is a record, which holds the whole key, so that a hash match alone finds nothing.
 * Where the hash identifies the key and there is no ordering value, the entry is the complement of
 * the location, and a look-up touches one cache line.
 *
 * <p>A key has several rows only if someone appended duplicates; those are chained.
 */
public final class KeyIndex implements Closeable {
  /** The entry that ends a chain, and that an absent key has. */
  public static final long NONE = 0;

  /** How many keys to {@link #touch} at a time. */
  public static final int READ_AHEAD = 32;

  private static final int MIN_BITS = 8;

  /** Takes one row of a key, which is reused. */
  public interface Visitor {
    void visit(RowKey key, long location, boolean first) throws IOException;
  }

  private final Path directory;
  private final boolean inline;
  private final LongPredicate exists;
  private MappedWords slots;
  private KeyRecords records;
  private int bits = MIN_BITS;
  private long size;

  /** Only keeps the compiler from dropping the reads that warm the cache. */
  private long touched;

  /**
   * Creates an empty index.
   *
   * @param exists tells whether a location still means anything; others are dropped in passing
   */
  public KeyIndex(Path directory, KeyEncoder encoder, LongPredicate exists) throws IOException {
    this.directory = directory;
    this.inline = encoder.hashIsUnique() && !encoder.isOrdered();
    this.exists = exists;
    this.slots = new MappedWords(directory);
    this.records = new KeyRecords(directory);
    slots.growTo(2L << bits);
  }

  /** Tells whether a key's hash is all that this index needs of it. */
  public boolean needsOnlyHashes() {
    return inline;
  }

  /** Returns the number of keys. */
  public long size() {
    return size;
  }

  public long bytes() {
    return slots.size() * Long.BYTES + records.bytes();
  }

  /** Reads where a key would be. A loop of these overlaps the cache misses of later look-ups. */
  public void touch(long hash) {
    touched = touched ^ slots.get(home(hash) << 1);
  }

  /** Returns the first entry of a key, which is valid until the index changes. */
  public long first(RowKey key) {
    return entryAt(find(key));
  }

  public long next(long entry) {
    return entry < 0 ? NONE : records.next(entry);
  }

  public long location(long entry) {
    return entry < 0 ? ~entry : records.location(entry);
  }

  /** Compares the entry's ordering value with that of {@code key}. */
  public int compareOrder(long entry, RowKey key) {
    return entry < 0 ? 0 : records.compareOrder(entry, key.order);
  }

  /** Makes {@code location}, which is not negative, the only row of a key. */
  public void put(RowKey key, long location) throws IOException {
    long slot = find(key);
    long old = entryAt(slot);
    if (inline) {
      freeChain(old);
      store(slot, key, ~location);
      return;
    }
    freeChain(old == NONE ? NONE : next(old));
    if (old == NONE || !records.overwrite(old, key, location, NONE)) {
      if (old != NONE) {
        records.free(old);
      }
      store(slot, key, records.append(key, location, NONE));
    }
  }

  /** Adds a row to those that a key has. */
  public void add(RowKey key, long location) throws IOException {
    long slot = find(key);
    long rest = entryAt(slot);
    while (rest != NONE && !exists.test(location(rest))) {
      if (rest > 0) {
        records.free(rest);
      }
      rest = next(rest);
    }
    store(slot, key, inline && rest == NONE ? ~location : records.append(key, location, rest));
  }

  public void remove(RowKey key) throws IOException {
    long hole = find(key);
    if (entryAt(hole) == NONE) {
      return;
    }
    freeChain(entryAt(hole));
    size--;
    // Move up each later key of the cluster that could no longer be reached.
    long mask = (1L << bits) - 1;
    for (long slot = (hole + 1) & mask; entryAt(slot) != NONE; slot = (slot + 1) & mask) {
      long hash = slots.get(slot << 1);
      if (((slot - home(hash)) & mask) >= ((slot - hole) & mask)) {
        setSlot(hole, hash, entryAt(slot));
        hole = slot;
      }
    }
    setSlot(hole, 0, NONE);
  }

  /** Makes room for this many keys in all, to save growing step by step. */
  public void reserve(long keys) throws IOException {
    if (keys > limit(bits)) {
      rebuild(keys);
    }
  }

  /** Visits every row, in hash order. Where the hash identifies a key, that may be all it has. */
  public void forEach(Visitor visitor) throws IOException {
    visit(visitor, false);
  }

  /** Visits every row, and gives it up. */
  public void drain(Visitor visitor) throws IOException {
    visit(visitor, true);
    size = 0;
  }

  private void visit(Visitor visitor, boolean remove) throws IOException {
    RowKey key = new RowKey();
    for (long slot = 0; slot < 1L << bits; slot++) {
      long first = entryAt(slot);
      if (first == NONE) {
        continue;
      }
      key.hash = slots.get(slot << 1);
      for (long entry = first; entry != NONE; entry = next(entry)) {
        if (entry > 0) {
          records.read(entry, key);
        }
        visitor.visit(key, location(entry), entry == first);
      }
      if (remove) {
        freeChain(first);
        setSlot(slot, 0, NONE);
      }
    }
  }

  private long find(RowKey key) {
    long mask = (1L << bits) - 1;
    for (long slot = home(key.hash); ; slot = (slot + 1) & mask) {
      long entry = entryAt(slot);
      if (entry == NONE
          || (slots.get(slot << 1) == key.hash && (inline || records.hasKey(entry, key.key)))) {
        return slot;
      }
    }
  }

  private void store(long slot, RowKey key, long entry) throws IOException {
    if (entryAt(slot) == NONE) {
      size++;
    }
    setSlot(slot, key.hash, entry);
    if (size > limit(bits) || records.isMostlyGarbage()) {
      rebuild(size + size / 4);
      if (size < limit(bits) / 4 && bits > MIN_BITS) {
        // Most keys were of files that have left the table.
        rebuild(2 * size);
      }
    }
  }

  /** Copies what still exists into new files. Slots are in hash order, so it is one pass. */
  private void rebuild(long keys) throws IOException {
    try (MappedWords oldSlots = slots;
        KeyRecords oldRecords = records) {
      slots = new MappedWords(directory);
      records = new KeyRecords(directory);
      size = 0;
      bits = MIN_BITS;
      while (limit(bits) < keys) {
        bits++;
      }
      slots.growTo(2L << bits);
      long mask = (1L << bits) - 1;
      for (long at = 0; at < oldSlots.size(); at += 2) {
        long entry = copyChain(oldRecords, oldSlots.get(at + 1));
        if (entry != NONE) {
          long hash = oldSlots.get(at);
          long slot = home(hash);
          while (entryAt(slot) != NONE) {
            slot = (slot + 1) & mask;
          }
          setSlot(slot, hash, entry);
          size++;
        }
      }
    }
  }

  private long copyChain(KeyRecords from, long first) throws IOException {
    long last = first;
    while (last > 0) {
      last = from.next(last);
    }
    long copy = last < 0 && exists.test(~last) ? last : NONE;
    for (long entry = first; entry > 0; entry = from.next(entry)) {
      if (exists.test(from.location(entry))) {
        copy = records.copy(from, entry, copy);
      }
    }
    return copy;
  }

  private void freeChain(long first) {
    for (long entry = first; entry > 0; entry = records.next(entry)) {
      records.free(entry);
    }
  }

  private static long limit(int bits) {
    return 3L << (bits - 2);
  }

  private long home(long hash) {
    return hash >>> (Long.SIZE - bits);
  }

  private long entryAt(long slot) {
    return slots.get((slot << 1) + 1);
  }

  private void setSlot(long slot, long hash, long entry) throws IOException {
    slots.set(slot << 1, hash);
    slots.set((slot << 1) + 1, entry);
  }

  @Override
  public void close() throws IOException {
    try {
      slots.close();
    } finally {
      records.close();
    }
  }
}
