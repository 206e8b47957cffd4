package dev.flinkdelta.rows.internal.store;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Holds the last row that was read from {@link StoredRows}. */
final class ReusedRow {
  private final MemorySegment[] segment = {MemorySegmentFactory.wrap(new byte[256])};
  private final BinaryRowData view;

  ReusedRow(RowType type) {
    this.view = new BinaryRowData(type.getFieldCount());
  }

  /** Returns a row, which is valid until the next call, or null if it is absent. */
  @Nullable BinaryRowData read(StoredRows rows, long position) {
    long entry = rows.entry(position);
    if (entry == 0) {
      return null;
    }
    int size = StoredRows.bytesOf(entry);
    if (size > segment[0].size()) {
      segment[0] = MemorySegmentFactory.wrap(new byte[size]);
    }
    rows.read(entry, segment[0].getArray());
    view.pointTo(segment, 0, size);
    return view;
  }
}
