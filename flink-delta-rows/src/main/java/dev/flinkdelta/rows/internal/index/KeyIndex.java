package dev.flinkdelta.rows.internal.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A map from a key to the locations of its rows, off the heap and on local disk.
 *
 * <p>Its {@link KeySlots} hold each key's hash and an entry. A positive entry is a record, which
 * holds the whole key, so that a hash match alone finds nothing. Where the hash identifies the key
 * and there is no ordering value, the entry is the complement of the location, and a look-up
 * touches one cache line.
 *
 * <p>A key has several rows only if someone appended duplicates; those are chained.
 */
public final class KeyIndex implements Closeable {
  /** The entry that ends a chain, and that an absent key has. */
  public static final long NONE = 0;

  /** How many keys to {@link #touch} at a time. */
  public static final int READ_AHEAD = 32;

  /** Takes one row of a key, which is reused. */
  public interface Visitor {
    void visit(RowKey key, long location, boolean first) throws IOException;
  }

  private final Path directory;
  private final boolean inline;
  private final LongPredicate exists;
  private final KeyPrefetch prefetch;
  private KeySlots slots;
  private KeyRecords records;

  private long size;
  private @Nullable Relocation relocation;

  /**
   * Creates an empty index.
   *
   * @param exists tells whether a location still means anything; others are dropped in passing
   */
  public KeyIndex(Path directory, KeyEncoder encoder, LongPredicate exists) throws IOException {
    this.directory = directory;
    this.inline = encoder.hashIsUnique() && !encoder.isOrdered();
    this.exists = exists;
    this.prefetch = new KeyPrefetch(!inline);
    this.slots = new KeySlots(directory, 0);
    this.records = new KeyRecords(directory);
  }

  /** Returns the number of keys. */
  public long size() {
    return size;
  }

  public long bytes() {
    return slots.bytes() + records.bytes();
  }

  /** Reads where a key would be. A loop of these overlaps the cache misses of later look-ups. */
  public void touch(long hash) {
    prefetch.slot(slots, hash);
  }

  /**
   * Reads the slots of up to {@link #READ_AHEAD} keys, and then their records, for the same reason.
   */
  public void touch(long[] hashes, int from, int to) {
    for (int i = from; i < to; i++) {
      touch(hashes[i]);
    }
    if (size > 0) {
      prefetch.recordsOfKeys(slots, records, hashes, from, to);
    }
  }

  /** Returns the first entry of a key, which is valid until the index changes. */
  public long first(RowKey key) {
    return slots.entry(find(key));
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
    put(key, location, true);
  }

  /**
   * Does the same, but unless {@code inPlace}, leaves the page of the key's old record unchanged.
   */
  void put(RowKey key, long location, boolean inPlace) throws IOException {
    long slot = find(key);
    long old = slots.entry(slot);
    if (inline) {
      records.freeChain(old);
      store(slot, key, ~location);
      return;
    }
    long rest = old == NONE ? NONE : next(old);
    if (inPlace && old != NONE && records.overwrite(old, key, location, NONE)) {
      records.freeChain(rest);
    } else {
      records.freeChain(old);
      store(slot, key, records.append(key, location, NONE));
    }
  }

  /** Adds a row to those that a key has. */
  public void add(RowKey key, long location) throws IOException {
    long slot = find(key);
    long rest = slots.entry(slot);
    while (rest != NONE && !exists.test(location(rest))) {
      if (rest > 0) {
        records.free(rest);
      }
      rest = next(rest);
    }
    store(slot, key, inline && rest == NONE ? ~location : records.append(key, location, rest));
  }

  /**
   * Drops the records of removed keys from an empty index. Their garbage could otherwise cause a
   * rebuild during the load, which would lose the entries that are not yet linked.
   */
  void startLoading() throws IOException {
    rebuild(0);
  }

  /** Stores a row in an index that is being loaded, and returns its entry for {@link #link}. */
  long unlinked(RowKey key, long location) throws IOException {
    return inline ? ~location : records.append(key, location, NONE);
  }

  /** Makes room for the entries that will be linked. */
  void reserveToLink(long keys) throws IOException {
    slots.close();
    slots = new KeySlots(directory, keys);
  }

  /** Adds an entry from {@link #unlinked}. Its key is read only if another has the same hash. */
  void link(long hash, long entry, RowKey spare) throws IOException {
    long slot = slots.seek(hash, slots.home(hash));
    if (slots.entry(slot) == NONE) {
      size++;
      slots.set(slot, hash, entry);
      return;
    }
    spare.hash = hash;
    if (inline) {
      add(spare, ~entry);
      return;
    }
    records.read(entry, spare);
    slot = find(spare);
    records.setNext(entry, slots.entry(slot));
    store(slot, spare, entry);
  }

  public void remove(RowKey key) throws IOException {
    long hole = find(key);
    if (slots.entry(hole) == NONE) {
      return;
    }
    records.freeChain(slots.entry(hole));
    size--;
    slots.remove(hole);
  }

  /** Makes room for this many keys in all, to save growing step by step. */
  public void reserve(long keys) throws IOException {
    if (slots.isTooSmallFor(keys)) {
      rebuild(keys);
    }
  }

  void startRelocating(LongUnaryOperator current) {
    relocation = new Relocation(slots, records, inline, current);
  }

  /** Goes on with a {@link Relocation}, and tells whether none is under way any longer. */
  boolean relocate(long steps) throws IOException {
    if (relocation != null && relocation.advance(steps)) {
      relocation = null;
    }
    return relocation == null;
  }

  /** Visits every row, in hash order. Where the hash identifies a key, that may be all it has. */
  public void forEach(Visitor visitor) throws IOException {
    new KeyScan(this, slots, records, prefetch).visit(visitor, null);
  }

  /** Adds the rows of a key that still exist to another index. */
  void copyRows(RowKey key, KeyIndex target) throws IOException {
    for (long entry = first(key); entry != NONE; entry = next(entry)) {
      if (exists.test(location(entry))) {
        RowKey row = key;
        if (!inline) {
          // Each row has its own ordering value.
          row = new RowKey();
          row.hash = key.hash;
          records.read(entry, row);
        }
        target.add(row, location(entry));
      }
    }
  }

  /** Visits every row and gives it up, for a visitor that moves it to another index. */
  public void drain(KeyIndex target, Visitor visitor) throws IOException {
    new KeyScan(this, slots, records, prefetch).visit(visitor, target);
    clear();
  }

  /** Drops all keys, and keeps the files for the next ones. */
  public void clear() throws IOException {
    slots.clear();
    records.clear();
    relocation = null;
    size = 0;
  }

  private long find(RowKey key) {
    long slot = slots.seek(key.hash, slots.home(key.hash));
    while (!inline && slots.entry(slot) != NONE && !records.hasKey(slots.entry(slot), key.key)) {
      slot = slots.seek(key.hash, slots.after(slot));
    }
    return slot;
  }

  private void store(long slot, RowKey key, long entry) throws IOException {
    if (slots.entry(slot) == NONE) {
      size++;
    }
    slots.set(slot, key.hash, entry);
    if (slots.isTooSmallFor(size) || records.isMostlyGarbage()) {
      rebuild(size + size / 4);
      if (slots.isTooLargeFor(size)) {
        // Most keys were of files that have left the table.
        rebuild(2 * size);
      }
    }
  }

  /** Copies what still exists into new files. Slots are in hash order, so it is one pass. */
  private void rebuild(long keys) throws IOException {
    try (KeySlots oldSlots = slots;
        KeyRecords oldRecords = records) {
      slots = new KeySlots(directory, keys);
      records = new KeyRecords(directory);
      size = 0;
      for (long slot = 0; slot < oldSlots.count(); slot++) {
        if (slot % READ_AHEAD == 0) {
          prefetch.recordsOfSlots(oldSlots, oldRecords, slot);
        }
        long entry = records.copyChain(oldRecords, oldSlots.entry(slot), exists);
        if (entry != NONE) {
          slots.insert(oldSlots.hash(slot), entry);
          size++;
        }
      }
    }
    if (relocation != null) {
      relocation.finishIn(slots, records, inline);
      relocation = null;
    }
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
