package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** One row for each partition that has files. A table without partitions counts as one. */
public record PartitionsTable() implements SystemTable {
  private static final DataType TYPE =
      TypeSyntax.parse(
          "ROW<partitionValues MAP<STRING, STRING>, numFiles BIGINT, sizeInBytes BIGINT,"
              + " numRows BIGINT, numDeletedRows BIGINT, lastModified TIMESTAMP_LTZ(3), done BOOLEAN>");

  @Override
  public DataType rowType() {
    return TYPE;
  }

  @Override
  public void scan(Snapshot snapshot, Consumer<Row> rows) {
    StructType columns = snapshot.metadata().partitionSchema();
    Set<String> done = new HashSet<>();
    PartitionMark.allOf(snapshot).values().stream()
        .filter(PartitionMark::isDone)
        .forEach(mark -> done.add(mark.key()));
    totals(snapshot)
        .forEach(
            (values, totals) ->
                rows.accept(
                    Row.of(
                        values,
                        totals.files,
                        totals.bytes,
                        totals.liveRows(),
                        totals.deletedRows,
                        Instant.ofEpochMilli(totals.lastModified),
                        done.contains(PartitionMark.keyOf(columns, values)))));
  }

  /** Returns each partition's values, by column. */
  public static List<Map<String, @Nullable String>> list(Snapshot snapshot) {
    return List.copyOf(totals(snapshot).keySet());
  }

  static Map<String, @Nullable String> valuesOf(AddFile file, StructType partitions) {
    return FileFilter.partitionValues(file, partitions, ZoneId.systemDefault());
  }

  private static Map<Map<String, @Nullable String>, FileTotals> totals(Snapshot snapshot) {
    StructType columns = snapshot.metadata().partitionSchema();
    Map<Map<String, @Nullable String>, FileTotals> found = new HashMap<>();
    snapshot
        .files()
        .drain(f -> found.computeIfAbsent(valuesOf(f, columns), k -> new FileTotals()).add(f));
    Map<Map<String, @Nullable String>, FileTotals> sorted = new LinkedHashMap<>();
    found.entrySet().stream()
        .sorted(Comparator.comparing(partition -> partition.getKey().toString()))
        .forEach(partition -> sorted.put(partition.getKey(), partition.getValue()));
    return sorted;
  }
}
