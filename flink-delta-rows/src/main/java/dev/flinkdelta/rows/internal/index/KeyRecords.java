package dev.flinkdelta.rows.internal.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.LongPredicate;
import java.util.function.LongUnaryOperator;

/**
 * The part of a {@link KeyIndex} that does not fit its slots: records of a location, a link to the
 * next row with the same key, the key and the ordering value. A record's address is positive.
 */
final class KeyRecords implements Closeable {
  static final long FIRST = 1;

  private static final int LOCATION = 0;
  private static final int NEXT = 1;
  private static final int LENGTHS = 2;
  private static final int HEADER = 3;
  private static final long TOLERATED_GARBAGE = 1 << 10;

  private final MappedWords words;
  private long end = FIRST;
  private long garbage;

  KeyRecords(Path directory) throws IOException {
    this.words = new MappedWords(directory);
  }

  long append(RowKey key, long location, long next) throws IOException {
    long record = allocate(HEADER + key.key.words() + key.order.words());
    write(record, key, location, next);
    return record;
  }

  /** Writes over a record, if it has the size that is needed. */
  boolean overwrite(long record, RowKey key, long location, long next) throws IOException {
    if (sizeOf(record) != HEADER + key.key.words() + key.order.words()) {
      return false;
    }
    write(record, key, location, next);
    return true;
  }

  /** Copies the rows of a chain that still exist, and returns the new chain's first entry. */
  long copyChain(KeyRecords from, long first, LongPredicate exists) throws IOException {
    long last = first;
    while (last > 0) {
      last = from.next(last);
    }
    long copy = last < 0 && exists.test(~last) ? last : KeyIndex.NONE;
    for (long entry = first; entry > 0; entry = from.next(entry)) {
      if (exists.test(from.location(entry))) {
        copy = copy(from, entry, copy);
      }
    }
    return copy;
  }

  private long copy(KeyRecords from, long record, long next) throws IOException {
    int size = from.sizeOf(record);
    long copy = allocate(size);
    for (int i = 0; i < size; i++) {
      words.set(copy + i, from.words.get(record + i));
    }
    words.set(copy + NEXT, next);
    return copy;
  }

  /** Updates a record's locations, even a freed one's, and returns the next record in the file. */
  long relocate(long record, LongUnaryOperator current) throws IOException {
    long location = current.applyAsLong(location(record));
    if (location != location(record)) {
      words.set(record + LOCATION, location);
    }
    if (next(record) < 0) {
      setNext(record, ~current.applyAsLong(~next(record)));
    }
    return record + sizeOf(record);
  }

  long end() {
    return end;
  }

  void free(long record) {
    garbage += sizeOf(record);
  }

  void freeChain(long first) {
    for (long entry = first; entry > 0; entry = next(entry)) {
      free(entry);
    }
  }

  boolean isMostlyGarbage() {
    return garbage > TOLERATED_GARBAGE && garbage > end / 2;
  }

  /** Drops all records, and keeps their pages for the next ones. */
  void clear() {
    end = FIRST;
    garbage = 0;
  }

  long bytes() {
    return end * Long.BYTES;
  }

  long location(long record) {
    return words.get(record + LOCATION);
  }

  long next(long record) {
    return words.get(record + NEXT);
  }

  void setNext(long record, long next) throws IOException {
    words.set(record + NEXT, next);
  }

  /** Reads the cache lines of a record with a key of usual length. 0 stands for no record. */
  long touch(long record) {
    return words.get(record) ^ words.get(record + HEADER + 3);
  }

  boolean hasKey(long record, WordBuffer key) {
    return compare(record + HEADER, keyLength(record), key) == 0;
  }

  int compareOrder(long record, WordBuffer order) {
    long start = record + HEADER + WordBuffer.wordsFor(keyLength(record));
    return compare(start, (int) words.get(record + LENGTHS), order);
  }

  /** Reads a record's key and ordering value. */
  void read(long record, RowKey into) {
    read(record + HEADER, keyLength(record), into.key);
    read(record + HEADER + into.key.words(), (int) words.get(record + LENGTHS), into.order);
  }

  private void read(long start, int length, WordBuffer into) {
    into.clear();
    for (int i = 0; i < WordBuffer.wordsFor(length); i++) {
      into.appendWord(words.get(start + i));
    }
    into.truncate(length);
  }

  private int compare(long start, int length, WordBuffer other) {
    for (int i = 0, count = Math.min(WordBuffer.wordsFor(length), other.words()); i < count; i++) {
      int result = Long.compareUnsigned(words.get(start + i), other.word(i));
      if (result != 0) {
        return result;
      }
    }
    return Integer.compare(length, other.length());
  }

  private int keyLength(long record) {
    return (int) (words.get(record + LENGTHS) >>> 32);
  }

  private int sizeOf(long record) {
    long lengths = words.get(record + LENGTHS);
    return HEADER
        + WordBuffer.wordsFor((int) (lengths >>> 32))
        + WordBuffer.wordsFor((int) lengths);
  }

  private void write(long record, RowKey key, long location, long next) throws IOException {
    words.set(record + LOCATION, location);
    words.set(record + NEXT, next);
    words.set(record + LENGTHS, ((long) key.key.length() << 32) | key.order.length());
    long at = record + HEADER;
    for (int i = 0; i < key.key.words(); i++) {
      words.set(at++, key.key.word(i));
    }
    for (int i = 0; i < key.order.words(); i++) {
      words.set(at++, key.order.word(i));
    }
  }

  private long allocate(int size) throws IOException {
    long record = end;
    end += size;
    words.growToHold(end, Long.MAX_VALUE);
    return record;
  }

  @Override
  public void close() throws IOException {
    words.close();
  }
}
