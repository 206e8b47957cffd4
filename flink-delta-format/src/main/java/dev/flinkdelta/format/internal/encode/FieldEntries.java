package dev.flinkdelta.format.internal.encode;

/**
 * One field of a batch of rows, as Parquet sees it: an entry for each value, and one for each null
 * or empty list on the way to it.
 *
 * <p>The arrays may be shared with the parent field, so they are never changed.
 */
final class FieldEntries {
  /** Stands for the definition level of an entry that has a value. */
  static final byte PRESENT = Byte.MAX_VALUE;

  static final byte[] NO_LEVELS = {};
  static final int[] NO_ADDRESSES = {};

  int count;

  /** Each entry's definition level. Not filled if all are present. */
  byte[] definitions = NO_LEVELS;

  /** Each entry's repetition level. Not filled outside lists and maps. */
  byte[] repetitions = NO_LEVELS;

  /** The number of entries that have a value. */
  int present;

  /** For each value, the address of the row or array that holds it. */
  int[] bases = NO_ADDRESSES;

  /** For each value, the address of its slot. */
  int[] slots = NO_ADDRESSES;

  boolean isDense() {
    return present == count;
  }

  /** Returns an array of at least some length, without keeping its content. */
  static int[] atLeast(int[] array, int length) {
    return array.length >= length ? array : new int[length + (length >>> 2)];
  }

  static byte[] atLeast(byte[] array, int length) {
    return array.length >= length ? array : new byte[length + (length >>> 2)];
  }
}
