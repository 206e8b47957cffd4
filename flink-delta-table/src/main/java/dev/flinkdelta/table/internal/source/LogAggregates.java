package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.stats.ColumnStats;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.stats.StatsReader;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Answers COUNT(*), MIN and MAX from the log, where every file's entry gives them exactly.
 *
 * <p>COUNT(column) is left to the scan: the planner offers COUNT of an expression in the same form.
 */
final class LogAggregates {
  /** Writers shorten or round the bounds of all other types. */
  private static final Set<PrimitiveType> EXACT_BOUNDS =
      Set.of(
          PrimitiveType.BYTE,
          PrimitiveType.SHORT,
          PrimitiveType.INTEGER,
          PrimitiveType.LONG,
          PrimitiveType.DATE);

  record Answer(RowData row, DataType type) {}

  private LogAggregates() {}

  static @Nullable Answer answer(
      ScanSpec scan, List<AggregateExpression> aggregates, DataType producedType) {
    List<Extreme> extremes = new ArrayList<>();
    for (AggregateExpression aggregate : aggregates) {
      if (!isCountOfRows(aggregate)) {
        Extreme extreme = extreme(scan, aggregate);
        if (extreme == null) {
          return null;
        }
        extremes.add(extreme);
      }
    }
    long rows = gather(scan, extremes);
    if (rows < 0) {
      return null;
    }
    List<LogicalType> types = producedType.getLogicalType().getChildren();
    GenericRowData row = new GenericRowData(aggregates.size());
    for (int i = 0; i < aggregates.size(); i++) {
      Object value = isCountOfRows(aggregates.get(i)) ? (Object) rows : extremes.remove(0).best;
      row.setField(i, value == null ? null : FlinkValues.toFlink(value, types.get(i)));
    }
    return new Answer(row, producedType);
  }

  /** Returns the number of rows, or -1 if some file leaves an answer open. */
  private static long gather(ScanSpec scan, List<Extreme> extremes) {
    StatsReader reader =
        new StatsReader(scan.metadata().schema(), extremes.stream().map(e -> e.path).toList());
    long rows = 0;
    FileFilter filter = scan.fileFilter();
    try (CloseableIterator<AddFile> files =
        scan.files().mapNonNull(file -> filter.mightMatch(file) ? file : null)) {
      while (files.hasNext()) {
        AddFile file = files.next();
        FileStats stats = reader.read(file.stats());
        long live = stats.numRecords() - file.deletedRecords();
        if (live < 0 || (live > 0 && !extremes.stream().allMatch(e -> e.include(file, stats)))) {
          return -1;
        }
        rows += live;
      }
    }
    return rows;
  }

  private static boolean isCountOfRows(AggregateExpression aggregate) {
    return FlinkTexts.kindOf(aggregate) == FlinkTexts.Aggregate.COUNT_OF_ROWS;
  }

  private static @Nullable Extreme extreme(ScanSpec scan, AggregateExpression aggregate) {
    FlinkTexts.Aggregate kind = FlinkTexts.kindOf(aggregate);
    boolean max = kind == FlinkTexts.Aggregate.MAX;
    if (!(max || kind == FlinkTexts.Aggregate.MIN)
        || !(scan.query().columns().get(aggregate.getArgs().get(0).getFieldIndex())
            instanceof ScanColumn.Data column)) {
      return null;
    }
    StructField field = scan.metadata().schema().find(column.path()).orElse(null);
    if (field == null || StringLimits.charAt(scan.metadata().schema(), column.path()).isPresent()) {
      return null;
    }
    boolean partition = scan.metadata().isPartitionColumn(column.path().names().get(0));
    boolean exact =
        field.type() instanceof PrimitiveType type
            && (EXACT_BOUNDS.contains(type) || (partition && type == PrimitiveType.STRING));
    boolean unconverted =
        column.type().isAnyOf(LogicalTypeFamily.INTEGER_NUMERIC, LogicalTypeFamily.CHARACTER_STRING)
            || column.type().is(LogicalTypeRoot.DATE);
    return exact && unconverted ? new Extreme(column.path(), field, partition, max) : null;
  }

  /** The least or greatest value of a column in the files so far. */
  private static final class Extreme {
    private final ColumnPath path;
    private final StructField field;
    private final boolean partition;
    private final boolean max;
    private @Nullable Object best;

    Extreme(ColumnPath path, StructField field, boolean partition, boolean max) {
      this.path = path;
      this.field = field;
      this.partition = partition;
      this.max = max;
    }

    /** Takes a file that has rows into account, or returns false if its entry does not tell. */
    boolean include(AddFile file, FileStats stats) {
      Object value;
      if (partition) {
        value = FileFilter.partitionValue(file, field, ZoneOffset.UTC);
      } else {
        ColumnStats column = stats.columns().get(path);
        if (column == null || file.deletionVector() != null || !stats.tightBounds()) {
          return false;
        }
        value = max ? column.max() : column.min();
        if (value == null && column.nullCount() != stats.numRecords()) {
          return false;
        }
      }
      if (value != null && (best == null || (Values.compare(value, best) > 0) == max)) {
        best = value;
      }
      return true;
    }
  }
}
