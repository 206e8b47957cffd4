package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.Encoding;

/** Gathers one page of a column's values, as dictionary ids or plain. */
abstract class ValueEncoder {
  static final List<Encoding> ONLY_PLAIN = List.of(Encoding.PLAIN);

  /** The page's plain-encoded values, when no dictionary is in use. */
  protected final ByteSink plain = new ByteSink();

  /** The page's ids, while the dictionary is in use. */
  protected int[] ids = FieldEntries.NO_ADDRESSES;

  /** The number of values in the page. */
  protected int count;

  /** The size of the page's values without a dictionary. */
  protected long plainBytes;

  protected boolean usesDictionary;

  /** Adds the values of some entries to the page. */
  abstract void add(byte[] data, FieldEntries entries);

  /** Returns the range of a page that has values. */
  abstract ValueRange range();

  int dictionaryCount() {
    return 0;
  }

  long dictionaryBytes() {
    return 0;
  }

  /** Writes the dictionary, plain-encoded. */
  void writeDictionary(ByteSink out) {}

  /** Turns the page's ids into plain values, and forgets the dictionary. */
  void abandonDictionary() {}

  /** Returns the encodings that hold values without a dictionary, with the plain one first. */
  List<Encoding> encodings() {
    return ONLY_PLAIN;
  }

  /** Tells whether the values are integers that differences hold as briefly as ids would. */
  boolean fillsItsRange() {
    return false;
  }

  /** Writes the page's values. */
  void write(Encoding encoding, ByteSink out) {
    if (encoding == Encoding.PLAIN_DICTIONARY) {
      int width = idWidth();
      out.write(width);
      BitPacking.writeRuns(ids, count, width, out);
    } else {
      out.write(plain.data, 0, plain.size);
    }
  }

  /** Starts the next page. */
  void clear() {
    plain.size = 0;
    count = 0;
    plainBytes = 0;
  }

  /** Returns about the size that the page takes as ids or plain. */
  long pageBytes() {
    return usesDictionary ? (long) count * idWidth() / 8 : plainBytes;
  }

  long memory() {
    return plain.data.length + 4L * ids.length;
  }

  protected final int[] reserveIds(int more) {
    if (count + more > ids.length) {
      ids = Arrays.copyOf(ids, Math.max(count + more, 2 * ids.length));
    }
    return ids;
  }

  private int idWidth() {
    return BitPacking.width(Math.max(0, dictionaryCount() - 1));
  }
}
