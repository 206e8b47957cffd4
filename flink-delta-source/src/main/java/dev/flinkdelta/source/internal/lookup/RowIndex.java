package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.source.internal.changelog.KeyProjection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Rows by key, in their compact binary form. */
final class RowIndex {
  private final KeyProjection key;
  private final RowDataSerializer serializer;
  private final Map<BinaryRowData, List<RowData>> rows = new HashMap<>();
  private final Map<BinaryRowData, Map<RowData, Integer>> removals = new HashMap<>();
  private long size;

  RowIndex(RowType rowType, List<Integer> keyFields) {
    this.key = new KeyProjection(rowType, keyFields);
    this.serializer = new RowDataSerializer(rowType);
  }

  List<RowData> get(RowData keyValues) {
    BinaryRowData wanted = key.ofValues(keyValues);
    return wanted.anyNull() ? List.of() : rows.getOrDefault(wanted, List.of());
  }

  /** Adds a row, or notes its removal for {@link #endVersion}, as it may not be here yet. */
  void apply(RowData change) {
    BinaryRowData rowKey = key.of(change).copy();
    BinaryRowData row = serializer.toBinaryRow(change).copy();
    row.setRowKind(RowKind.INSERT);
    if (change.getRowKind() == RowKind.DELETE) {
      removals.computeIfAbsent(rowKey, unused -> new HashMap<>()).merge(row, 1, Integer::sum);
    } else {
      rows.computeIfAbsent(rowKey, unused -> new ArrayList<>(1)).add(row);
      size++;
    }
  }

  void endVersion() {
    removals.forEach(
        (rowKey, counts) -> {
          List<RowData> before = rows.getOrDefault(rowKey, List.of());
          List<RowData> kept = new ArrayList<>(1);
          for (RowData row : before) {
            if (counts.merge(row, -1, Integer::sum) < 0) {
              kept.add(row);
            }
          }
          size -= before.size() - kept.size();
          rows.compute(rowKey, (unused, old) -> kept.isEmpty() ? null : kept);
        });
    removals.clear();
  }

  long size() {
    return size;
  }
}
