package dev.flinkdelta.format.internal.encode;

import org.apache.parquet.format.Encoding;

/** Encodes booleans, a bit each. */
final class BooleanEncoder extends ValueEncoder {
  @Override
  void add(byte[] data, FieldEntries entries) {
    int[] bits = reserveIds(entries.present);
    int[] slots = entries.slots;
    for (int i = 0; i < entries.present; i++) {
      bits[count + i] = -(data[slots[i]] & 0xFF) >>> 31;
    }
    count += entries.present;
    plainBytes = (count + 7L) / 8;
  }

  @Override
  ValueRange range() {
    int all = 1;
    int any = 0;
    for (int i = 0; i < count; i++) {
      all &= ids[i];
      any |= ids[i];
    }
    return new ValueRange(new byte[] {(byte) all}, new byte[] {(byte) any});
  }

  @Override
  void write(Encoding encoding, ByteSink out) {
    BitPacking.pack(ids, 0, count, 1, out);
  }
}
