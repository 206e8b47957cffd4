package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.FileLayout;
import dev.flinkdelta.format.internal.encode.KeyNumbers;
import dev.flinkdelta.format.internal.encode.RowEncoder;
import dev.flinkdelta.format.internal.encode.Widening;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Finds each row's partition by its bytes. Only a partition's first row is turned into text. */
final class Partitioner {
  private static final int MAX_PARTITIONS = 1_000_000;

  private final StructType columns;
  private final RowType input;
  private final FileFactory factory;
  private final int[] indexes;
  private final KeyNumbers keys;
  private final List<Partition> byKey = new ArrayList<>();

  // Null and the empty string are two keys, but one partition.
  private final Map<Map<String, @Nullable String>, Partition> byValues = new HashMap<>();
  private final List<Partition> partitions = new ArrayList<>();

  Partitioner(StructType columns, RowType input, FileFactory factory) {
    this.columns = columns;
    this.input = input;
    this.factory = factory;
    indexes = columns.names().stream().mapToInt(name -> FlinkTypes.indexOf(input, name)).toArray();
    for (int i = 0; i < indexes.length; i++) {
      if (indexes[i] >= 0) {
        StructField column = columns.field(i);
        FileLayout.checkFits(
            ColumnPath.of(column.name()), input.getTypeAt(indexes[i]), column.type());
      }
    }
    keys = new KeyNumbers(input, Arrays.stream(indexes).filter(index -> index >= 0).toArray());
  }

  /** Returns the partitions so far, by their number. */
  List<Partition> partitions() {
    return partitions;
  }

  /** Returns the partition of a row, which is also the encoder's current one. */
  Partition of(RowData row, RowEncoder encoded) {
    int key = indexes.length == 0 ? 0 : keys.of(encoded);
    return key < byKey.size() ? byKey.get(key) : add(row);
  }

  private Partition add(RowData row) {
    if (partitions.size() == MAX_PARTITIONS) {
      throw new DeltaException(
          "one writer met more than 1,000,000 partitions for one commit. Partition by columns with fewer values.");
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < indexes.length; i++) {
      values.put(columns.field(i).physicalName(), text(row, columns.field(i), indexes[i]));
    }
    Partition partition = byValues.get(values);
    if (partition == null) {
      PartitionFiles files = new PartitionFiles(factory, Collections.unmodifiableMap(values));
      partition = new Partition(partitions.size(), files);
      byValues.put(values, partition);
      partitions.add(partition);
    }
    byKey.add(partition);
    return partition;
  }

  private @Nullable String text(RowData row, StructField column, int index) {
    Object value = null;
    if (index >= 0 && !row.isNullAt(index)) {
      LogicalType type = input.getTypeAt(index);
      value = FlinkValues.toCore(RowData.createFieldGetter(type, index).getFieldOrNull(row), type);
    }
    String text =
        value == null
            ? null
            : PartitionValues.format(column.type(), Widening.apply(value, column.type()));
    if (text == null && !column.nullable()) {
      throw new DeltaException(
          "the partition column `%s` must not be NULL, but is NULL or empty in a row. Filter such rows out, or fill it."
              .formatted(column.name()));
    }
    return text;
  }
}
