package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.format.internal.encode.RowLayout.Kind;
import java.util.Arrays;
import org.apache.flink.table.types.logical.RowType;

/** Numbers the distinct values of some scalar fields from 0, as they first appear. */
public final class KeyNumbers {
  private final int[] fields;
  private final Kind[] kinds;
  private final int header;
  private final ByteSink key = new ByteSink();
  private final BinaryDictionary keys = new BinaryDictionary();

  public KeyNumbers(RowType type, int[] fields) {
    this.fields = fields.clone();
    kinds =
        Arrays.stream(fields)
            .mapToObj(field -> RowLayout.kindOf(type.getTypeAt(field)))
            .toArray(Kind[]::new);
    header = RowLayout.rowHeaderBytes(type.getFieldCount());
  }

  /** Returns the number of the encoder's current row. */
  public int of(RowEncoder row) {
    byte[] data = row.data;
    key.size = 0;
    for (int i = 0; i < fields.length; i++) {
      boolean isNull = RowLayout.isSet(data, row.start, RowLayout.ROW_HEADER_BITS + fields[i]);
      key.write(isNull ? 0 : 1);
      if (!isNull) {
        append(kinds[i], data, row.start, row.start + header + 8 * fields[i]);
      }
    }
    return keys.idOf(key.data, 0, key.size);
  }

  private void append(Kind kind, byte[] data, int base, int slot) {
    long word = Bytes.getLong(data, slot);
    switch (kind) {
      case STRING, BINARY, LARGE_DECIMAL -> {
        int length = RowLayout.length(word);
        key.writeVarInt(length);
        key.write(data, RowLayout.start(word, base, slot), length);
      }
      case NANOS -> {
        key.writeLong(Bytes.getLong(data, RowLayout.target(data, base, slot)));
        key.writeVarInt(word & 0xFFFFFFFFL);
      }
      // The rest of a narrow value's slot may hold what a reused row left there.
      default -> key.writeLong(word << (64 - 8 * kind.elementWidth));
    }
  }
}
