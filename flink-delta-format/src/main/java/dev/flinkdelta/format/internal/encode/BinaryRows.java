package dev.flinkdelta.format.internal.encode;

import java.util.Arrays;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Turns rows into binary ones, several times faster than Flink's serializer does.
 *
 * <p>Equal flat rows get equal bytes, but not the bytes that Flink would give them. So a result
 * must not reach an operator that compares or hashes bytes.
 */
public final class BinaryRows {
  private final RowEncoder encoder;
  private final BinaryRowData view;
  private MemorySegment[] segment = {MemorySegmentFactory.wrap(new byte[0])};

  public BinaryRows(RowType type) {
    this.encoder = new RowEncoder(type);
    this.view = new BinaryRowData(type.getFieldCount());
  }

  /** Returns a row that is valid until the next call. One that is binary already is not copied. */
  public BinaryRowData of(RowData row) {
    if (row instanceof BinaryRowData binary) {
      return binary;
    }
    // The encoder leaves the slots of NULLs as they are, and does not pad the end.
    Arrays.fill(
        encoder.data, 0, Math.min(encoder.data.length, encoder.length + Bytes.SLACK), (byte) 0);
    encoder.encode(row);
    if (segment[0].getArray() != encoder.data) {
      segment = new MemorySegment[] {MemorySegmentFactory.wrap(encoder.data)};
    }
    view.pointTo(segment, 0, (encoder.length + 7) & ~7);
    view.setRowKind(row.getRowKind());
    return view;
  }
}
