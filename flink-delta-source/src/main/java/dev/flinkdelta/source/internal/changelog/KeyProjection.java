package dev.flinkdelta.source.internal.changelog;

import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Takes the key out of a row, and routes rows by a bucket of that key. */
public final class KeyProjection implements KeySelector<RowData, Integer> {
  private static final long serialVersionUID = 1L;

  /** Part of the state's layout. Keys share buckets so that a large commit sets few timers. */
  private static final int BUCKETS = 1 << 16;

  private final int[] fields;
  private final RowDataSerializer serializer;
  private transient @Nullable ProjectedRowData projection;

  public KeyProjection(RowType rowType, List<Integer> fields) {
    this.fields = fields.stream().mapToInt(Integer::intValue).toArray();
    this.serializer =
        new RowDataSerializer(fields.stream().map(rowType::getTypeAt).toArray(LogicalType[]::new));
  }

  @Override
  public Integer getKey(RowData row) {
    return of(row).hashCode() & (BUCKETS - 1);
  }

  /** Returns the key, which is valid until the next call. */
  public BinaryRowData of(RowData row) {
    if (projection == null) {
      projection = ProjectedRowData.from(fields);
    }
    return ofValues(projection.replaceRow(row));
  }

  /** Returns the key with these values, which is valid until the next call. */
  public BinaryRowData ofValues(RowData values) {
    BinaryRowData key = serializer.toBinaryRow(values);
    key.setRowKind(RowKind.INSERT);
    return key;
  }
}
