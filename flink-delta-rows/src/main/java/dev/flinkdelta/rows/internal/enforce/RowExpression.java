package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.encode.Widening;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A Spark SQL expression over a table's columns, applied to rows that hold them by name. */
public final class RowExpression {
  private final SparkExpression expression;
  private final List<Column> columns;

  /** Reads one column of a row as a core value of the table's type. */
  @FunctionalInterface
  interface Column {
    @Nullable Object of(RowData row);
  }

  public RowExpression(SparkExpression expression, StructType table, RowType rows) {
    this(expression, path -> column(path, table, rows));
  }

  private RowExpression(SparkExpression expression, Function<ColumnPath, Column> columnAt) {
    this.expression = expression;
    this.columns = expression.columns().stream().map(columnAt).toList();
  }

  /** Sees rows as readers will: Delta stores an empty partition value as NULL. */
  public static RowExpression asStored(SparkExpression expression, Metadata table, RowType rows) {
    return new RowExpression(
        expression,
        path -> {
          Column given = column(path, table.schema(), rows);
          return table.isPartitionColumn(path.names().get(0))
              ? row -> nullIfEmpty(given.of(row))
              : given;
        });
  }

  private static @Nullable Object nullIfEmpty(@Nullable Object value) {
    return "".equals(value) || (value instanceof byte[] bytes && bytes.length == 0) ? null : value;
  }

  public @Nullable Object evaluate(RowData row) {
    return expression.evaluate(slot -> columns.get(slot).of(row));
  }

  public boolean isTrue(RowData row) {
    return Boolean.TRUE.equals(evaluate(row));
  }

  static Column column(ColumnPath path, StructType table, RowType rows) {
    return column(path.names(), table.find(path).orElseThrow().type(), rows);
  }

  private static Column column(List<String> names, DataType wanted, LogicalType struct) {
    int index = FlinkTypes.indexOf(struct, names.get(0));
    if (index < 0) {
      return row -> null;
    }
    LogicalType type = struct.getChildren().get(index).copy(true);
    RowData.FieldGetter getter = RowData.createFieldGetter(type, index);
    if (names.size() > 1) {
      Column inner = column(names.subList(1, names.size()), wanted, type);
      return row -> getter.getFieldOrNull(row) instanceof RowData nested ? inner.of(nested) : null;
    } else if (!Types.isScalar(wanted)) {
      return getter::getFieldOrNull;
    }
    boolean exact = FlinkTypes.toDelta(type, names.get(0)).equals(wanted);
    return row -> {
      Object value = FlinkValues.toCore(getter.getFieldOrNull(row), type);
      return value == null || exact ? value : Widening.apply(value, wanted);
    };
  }
}
