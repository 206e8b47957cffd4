package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.ComputedPredicate;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.TableSpec;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsPartitionPushDown;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A source that lets the planner choose among its partitions; see {@link PlannerPruning}. */
final class PartitionListingSource extends DeltaTableSource implements SupportsPartitionPushDown {
  private final TableSpec table;

  /** Each partition as the planner is shown it, with its values. */
  private @Nullable Map<Map<String, @Nullable String>, List<@Nullable Object>> partitions;

  /** A partition that the planner has not seen may match, so a new one counts as a conflict. */
  private record NoneOf(Set<List<@Nullable Object>> ruledOut, int columns)
      implements ComputedPredicate.Test {
    @Override
    public Optional<Boolean> holds(IntFunction<@Nullable Object> values) {
      return Optional.of(!ruledOut.contains(IntStream.range(0, columns).mapToObj(values).toList()));
    }

    @Override
    public String toString() {
      return "NOT IN (" + ruledOut.size() + " partitions)";
    }
  }

  PartitionListingSource(DeltaTableSource source, TableSpec table) {
    super(source);
    this.table = table;
  }

  /** Tells whether the planner would see each partition's values just as the scan emits them. */
  static boolean canList(ScanSpec scan, TableSpec table) {
    RowType declared = table.physicalType();
    return scan.options().readsOneSnapshot()
        && Set.copyOf(table.partitionKeys()).equals(Set.copyOf(scan.metadata().partitionColumns()))
        && scan.metadata().partitionSchema().fields().stream()
            .allMatch(
                column -> {
                  LogicalType type = declared.getTypeAt(declared.getFieldIndex(column.name()));
                  return FlinkTypes.toFlink(column.type(), true).equals(type.copy(true))
                      && StringLimits.charAt(scan.metadata().schema(), ColumnPath.of(column.name()))
                          .isEmpty()
                      && (type.isAnyOf(LogicalTypeRoot.VARCHAR, LogicalTypeRoot.DATE)
                          || type.is(LogicalTypeFamily.EXACT_NUMERIC));
                });
  }

  @Override
  public Optional<List<Map<String, @Nullable String>>> listPartitions() {
    return Optional.of(new ArrayList<>(partitions().keySet()));
  }

  @Override
  public void applyPartitions(List<Map<String, String>> chosen) {
    Map<Map<String, @Nullable String>, List<@Nullable Object>> others = new HashMap<>(partitions());
    chosen.forEach(others::remove);
    List<ColumnPath> columns =
        scan().metadata().partitionSchema().fields().stream()
            .map(field -> ColumnPath.of(field.name()))
            .toList();
    narrow(
        new ComputedPredicate(columns, new NoneOf(new HashSet<>(others.values()), columns.size())));
  }

  @Override
  public DynamicTableSource copy() {
    PartitionListingSource copy = new PartitionListingSource(this, table);
    copy.partitions = partitions;
    return copy;
  }

  private Map<Map<String, @Nullable String>, List<@Nullable Object>> partitions() {
    if (partitions == null) {
      Map<Map<String, @Nullable String>, List<@Nullable Object>> all = new LinkedHashMap<>();
      Set<Map<String, @Nullable String>> stored = new HashSet<>();
      try (CloseableIterator<AddFile> files = scan().files()) {
        files.forEachRemaining(
            file -> {
              if (stored.add(file.partitionValues())) {
                describe(file, all);
              }
            });
      }
      partitions = all;
    }
    return partitions;
  }

  private void describe(
      AddFile file, Map<Map<String, @Nullable String>, List<@Nullable Object>> all) {
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    // The planner shares a scan between lists that print alike, as NULL and 'null' would.
    texts.put("#", String.valueOf(all.size()));
    List<@Nullable Object> values = new ArrayList<>();
    for (StructField column : scan().metadata().partitionSchema().fields()) {
      Object value = FileFilter.partitionValue(file, column, table.zone());
      values.add(value);
      texts.put(column.name(), value == null ? null : text(value, column));
    }
    all.put(texts, values);
  }

  private String text(Object value, StructField column) {
    if (column.type() != PrimitiveType.DATE) {
      return value.toString();
    }
    LocalDate date = LocalDate.ofEpochDay((Integer) value);
    if (date.getYear() < 1 || date.getYear() > 9999) {
      throw new DeltaException(
          "Flink's planner cannot read the partition " + date + " of " + table + ".");
    }
    return date.toString();
  }
}
