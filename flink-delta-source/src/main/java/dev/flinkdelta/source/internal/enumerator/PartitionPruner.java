package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.connector.source.DynamicFilteringData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.jspecify.annotations.Nullable;

/** Drops the partitions that the other side of a join, once it has run, has no key for. */
public final class PartitionPruner {
  private final List<StructField> columns;
  private final ZoneId zone;
  private @Nullable DynamicFilteringData keys;
  private long prunedFiles;

  /** Takes the partition columns in the order of the join keys that Flink will send. */
  public PartitionPruner(StructType schema, List<String> joinKeys, ZoneId zone) {
    this.columns = joinKeys.stream().map(key -> schema.find(key).orElseThrow()).toList();
    this.zone = zone;
  }

  void apply(DynamicFilteringData data) {
    List<LogicalType> types = data.getRowType().getChildren();
    boolean comparable = data.isFiltering() && types.size() == columns.size();
    for (int i = 0; comparable && i < types.size(); i++) {
      comparable = holdSameValues(types.get(i), FlinkTypes.toFlink(columns.get(i).type(), true));
    }
    keys = comparable ? data : null;
  }

  boolean prunes(FileSplit split) {
    if (keys == null) {
      return false;
    }
    Map<String, @Nullable String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    values.putAll(split.file().partitionValues());
    GenericRowData partition = new GenericRowData(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      StructField column = columns.get(i);
      Object value = PartitionValues.parse(column.type(), values.get(column.physicalName()), zone);
      partition.setField(
          i, value == null ? null : FlinkValues.toFlink(value, keys.getRowType().getTypeAt(i)));
    }
    boolean pruned = !keys.contains(partition);
    prunedFiles += pruned && split.start() == 0 ? 1 : 0;
    return pruned;
  }

  long prunedFiles() {
    return prunedFiles;
  }

  /** Flink matches keys with {@code equals}, which byte arrays and unlike types would fail. */
  private static boolean holdSameValues(LogicalType key, LogicalType column) {
    return key.is(LogicalTypeFamily.CHARACTER_STRING)
        ? column.is(LogicalTypeFamily.CHARACTER_STRING)
        : key.copy(true).equals(column) && !key.is(LogicalTypeFamily.BINARY_STRING);
  }
}
