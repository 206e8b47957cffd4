package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.SchemaMerge;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.List;
import java.util.function.UnaryOperator;

/** Takes a type to another by steps that leave the data files as they are. */
final class TypeChange {
  private final TableEditor table;
  private final ColumnEditor columns;

  TypeChange(TableEditor table, ColumnEditor columns) {
    this.table = table;
    this.columns = columns;
  }

  void apply(ColumnPath path, DataType wanted) {
    DataType current = NestedFields.typeAt(table.metadata().schema(), path);
    if (current instanceof StructType from && wanted instanceof StructType to) {
      struct(path, from, to);
    } else if (current instanceof ArrayType from && wanted instanceof ArrayType to) {
      requireNoStricter(path, from.containsNull(), to.containsNull());
      setSchema(edited(path, type -> new ArrayType(from.elementType(), to.containsNull())));
      apply(path.child("element"), to.elementType());
    } else if (current instanceof MapType from && wanted instanceof MapType to) {
      requireNoStricter(path, from.valueContainsNull(), to.valueContainsNull());
      setSchema(
          edited(
              path, type -> new MapType(from.keyType(), from.valueType(), to.valueContainsNull())));
      apply(path.child("key"), to.keyType());
      apply(path.child("value"), to.valueType());
    } else if (current == PrimitiveType.VOID) {
      setSchema(edited(path, type -> wanted));
    } else if (!current.equals(wanted)) {
      widen(path, current, wanted);
    }
  }

  private void struct(ColumnPath path, StructType from, StructType to) {
    List<String> dropped = from.names().stream().filter(name -> to.indexOf(name) < 0).toList();
    List<String> added = to.names().stream().filter(name -> from.indexOf(name) < 0).toList();
    if (!dropped.isEmpty() && !added.isEmpty()) {
      throw new DeltaException(
          "`"
              + path
              + "` would lose "
              + dropped
              + " and gain "
              + added
              + ". To keep the values, use"
              + " RENAME COLUMN "
              + path.child(dropped.get(0))
              + " TO "
              + added.get(0)
              + "; otherwise drop and add in two statements.");
    }
    dropped.forEach(name -> columns.drop(path.child(name), false));
    for (StructField field : to.fields()) {
      ColumnPath child = path.child(field.name());
      if (added.contains(field.name())) {
        columns.add(child, field, null);
      } else {
        apply(child, field.type());
        columns.setNullable(child, field.nullable());
        field.comment().ifPresent(comment -> columns.comment(child, comment));
      }
    }
    columns.reorder(path.names(), to.names());
  }

  private void widen(ColumnPath path, DataType from, DataType to) {
    Metadata metadata = table.metadata();
    String change = "`" + path + "` from " + from + " to " + to;
    if (!TypeWidening.isWidening(from, to)) {
      throw new DeltaException(
          "Changing "
              + change
              + " would mean rewriting the data, as it is not a widening. Use"
              + " REPLACE TABLE ... AS SELECT with a CAST.");
    } else if (!TableProperties.TYPE_WIDENING.get(metadata)) {
      throw new DeltaException(
          "To widen "
              + change
              + ", the table needs type widening, which its readers must support."
              + " Turn it on with ALTER TABLE ... SET ('delta.enableTypeWidening' = 'true').");
    }
    ColumnUses.requireNoExpression(metadata, path);
    // The merge records the change in the field's metadata, as the protocol asks.
    setSchema(new SchemaMerge(true).struct(metadata.schema(), edited(path, type -> to)));
  }

  private static void requireNoStricter(ColumnPath path, boolean hadNulls, boolean allowsNulls) {
    if (hadNulls && !allowsNulls) {
      throw new DeltaException("The values in `" + path + "` cannot become NOT NULL.");
    }
  }

  private StructType edited(ColumnPath path, UnaryOperator<DataType> edit) {
    return (StructType) NestedFields.editType(table.metadata().schema(), path.names(), edit);
  }

  private void setSchema(StructType schema) {
    Metadata before = table.metadata();
    table.update(before.withSchema(StringLimits.carry(before.schema(), schema)));
  }
}
