package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.table.internal.TableSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Finds the table's columns behind the columns of a declaration. */
record DeclaredColumns(TableSpec table, ReadOptions options) {
  private static final String NAME = "`((?:[^`]|``)+)`";
  private static final Pattern CAST =
      Pattern.compile("CAST\\(" + NAME + " AS TIMESTAMP(?:_LTZ)?\\(3\\)[A-Z ]*\\)");
  private static final Pattern FROM_MILLIS =
      Pattern.compile("`?TO_TIMESTAMP_LTZ`?\\(" + NAME + ", 3\\)");

  List<ScanColumn> all() {
    return table.physicalType().getFields().stream()
        .map(field -> options.column(ColumnPath.of(field.getName()), field.getType()))
        .toList();
  }

  List<ScanColumn> project(int[][] fields) {
    List<ScanColumn> columns = new ArrayList<>();
    for (int[] indexes : fields) {
      ColumnPath path = ColumnPath.of();
      LogicalType type = table.physicalType();
      boolean nullable = false;
      for (int index : indexes) {
        RowType.RowField field = ((RowType) type).getFields().get(index);
        path = path.child(field.getName());
        type = field.getType();
        nullable |= type.isNullable();
      }
      columns.add(options.column(path, type.copy(nullable)));
    }
    return columns;
  }

  /** Returns the stored column that holds the watermark's time, if its statistics can tell it. */
  @Nullable String timeColumn() {
    ResolvedSchema schema = table.schema();
    Column rowtime =
        schema.getColumn(schema.getWatermarkSpecs().get(0).getRowtimeAttribute()).orElseThrow();
    if (!(rowtime instanceof Column.ComputedColumn computed)) {
      return rowtime.isPhysical() ? rowtime.getName() : null;
    }
    String expression = computed.getExpression().asSummaryString();
    LogicalTypeRoot timeType = rowtime.getDataType().getLogicalType().getTypeRoot();
    String cast = argument(CAST.matcher(expression), timeType);
    return cast != null ? cast : argument(FROM_MILLIS.matcher(expression), LogicalTypeRoot.BIGINT);
  }

  private @Nullable String argument(Matcher call, LogicalTypeRoot type) {
    if (!call.matches()) {
      return null;
    }
    return table
        .schema()
        .getColumn(call.group(1).replace("``", "`"))
        .filter(column -> column.isPhysical() && column.getDataType().getLogicalType().is(type))
        .map(Column::getName)
        .orElse(null);
  }
}
