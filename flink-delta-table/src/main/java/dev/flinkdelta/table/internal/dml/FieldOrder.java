package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Refuses a struct whose fields would trade places: Flink's CAST matches them by position. */
final class FieldOrder {
  private FieldOrder() {}

  /**
   * Checks the new value of a column.
   *
   * @param from gives the tables that the value sees, for the name of the target
   */
  static void check(
      StatementRun run, ColumnPath column, String value, Function<String, String> from) {
    LogicalType wanted =
        FlinkTypes.toFlink(
            run.target().snapshot().schema().find(column).orElseThrow().type(), true);
    if (!holdsAStruct(wanted)) {
      return;
    }
    LogicalType given;
    try {
      given = run.describe(t -> "SELECT " + value + "\n FROM " + from.apply(t)).getTypeAt(0);
    } catch (ValidationException e) {
      // A bare NULL has no type. The statement itself reports any real mistake.
      return;
    }
    if (!same(given, wanted)) {
      throw run.operation()
          .refuse(
              run.target().ref(),
              "`%s` is %s in the new value but %s in the table. Give its fields the same names and order."
                  .formatted(column, given, wanted));
    }
  }

  private static boolean holdsAStruct(LogicalType type) {
    return type instanceof RowType
        || type.getChildren().stream().anyMatch(FieldOrder::holdsAStruct);
  }

  private static boolean same(LogicalType given, LogicalType wanted) {
    List<LogicalType> parts = given.getChildren();
    for (int i = 0; i < Math.min(parts.size(), wanted.getChildren().size()); i++) {
      // A field that the table lacks, such as one that ROW() left unnamed, goes by position.
      int place =
          given instanceof RowType row && wanted instanceof RowType
              ? FlinkTypes.indexOf(wanted, row.getFieldNames().get(i))
              : -1;
      if ((place >= 0 && place != i) || !same(parts.get(i), wanted.getChildren().get(i))) {
        return false;
      }
    }
    return true;
  }
}
