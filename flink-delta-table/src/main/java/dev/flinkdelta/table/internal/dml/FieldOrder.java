package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * Flink's CAST matches a struct's fields by position. So a struct whose fields would trade places
 * is refused, or under schema evolution travels in its own shape and is matched by name later.
 */
final class FieldOrder {
  private FieldOrder() {}

  /**
   * Checks the new value of a column, and returns the type to cast it to.
   *
   * @param from gives the tables that the value sees, for the name of the target
   */
  static DataType check(
      StatementRun run, ColumnPath column, String value, Function<String, String> from) {
    DataType stored = run.target().schema().find(column).orElseThrow().type();
    if (!holdsAStruct(FlinkTypes.toFlink(stored, true))) {
      return stored;
    }
    LogicalType given;
    try {
      given = run.describe(t -> "SELECT " + value + "\n FROM " + from.apply(t)).getTypeAt(0);
    } catch (ValidationException e) {
      // A bare NULL has no type. The statement itself reports any real mistake.
      return stored;
    }
    DataType shape = run.target().evolves() ? inShapeOf(given, stored) : stored;
    LogicalType wanted = FlinkTypes.toFlink(shape, true);
    if (!same(given, wanted)) {
      throw run.operation()
          .refuse(
              run.target().ref(),
              "`%s` is %s in the new value but %s in the table. Give its fields the same names and order."
                  .formatted(column, given, wanted));
    }
    return shape;
  }

  /**
   * Gives each struct of a stored type the fields that the new value has, in that value's order.
   */
  private static DataType inShapeOf(LogicalType given, DataType stored) {
    List<LogicalType> parts = given.getChildren();
    if (given instanceof RowType row
        && stored instanceof StructType struct
        && row.getFieldNames().stream().allMatch(name -> struct.indexOf(name) >= 0)) {
      List<StructField> fields = new ArrayList<>();
      for (RowType.RowField field : row.getFields()) {
        StructField known = struct.find(field.getName()).orElseThrow();
        fields.add(known.withType(inShapeOf(field.getType(), known.type())));
      }
      return new StructType(fields);
    } else if (given.is(LogicalTypeRoot.ARRAY) && stored instanceof ArrayType array) {
      return new ArrayType(inShapeOf(parts.get(0), array.elementType()), true);
    } else if (given.is(LogicalTypeRoot.MAP) && stored instanceof MapType map) {
      return new MapType(
          inShapeOf(parts.get(0), map.keyType()), inShapeOf(parts.get(1), map.valueType()), true);
    }
    return stored;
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
