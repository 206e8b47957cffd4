package dev.flinkdelta.format.internal.encode;

/** Takes one field of a batch of rows apart into Parquet's columns. */
interface Shredder {
  void write(byte[] data, FieldEntries entries);
}
