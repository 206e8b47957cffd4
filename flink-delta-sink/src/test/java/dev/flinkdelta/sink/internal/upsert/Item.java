package dev.flinkdelta.sink.internal.upsert;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;

/** A row of an {@link ItemTable}. Its usual key, the id, is not the first column. */
public record Item(String region, String note, long id, int revision) {
  public static Item of(long id, String note) {
    return new Item("eu", note, id, 0);
  }

  public static Item of(long id, int revision) {
    return new Item("eu", "r" + revision, id, revision);
  }

  public static Item from(RowData row) {
    return new Item(
        row.getString(0).toString(),
        row.isNullAt(1) ? null : row.getString(1).toString(),
        row.getLong(2),
        row.getInt(3));
  }

  public Item in(String otherRegion) {
    return new Item(otherRegion, note, id, revision);
  }

  public RowData as(RowKind kind) {
    return GenericRowData.ofKind(
        kind, StringData.fromString(region), StringData.fromString(note), id, revision);
  }
}
