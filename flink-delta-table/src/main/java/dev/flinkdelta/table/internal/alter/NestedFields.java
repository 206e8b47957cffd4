package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * Changes a schema at the end of a path. As in Spark, {@code element} steps into an array, and
 * {@code key} and {@code value} into a map.
 */
final class NestedFields {
  private NestedFields() {}

  /** Changes the list of fields that holds, or is to hold, the last name of the path. */
  static StructType editSiblings(
      StructType schema, ColumnPath path, Consumer<List<StructField>> edit) {
    List<String> parent = path.names().subList(0, path.names().size() - 1);
    return (StructType)
        editType(
            schema,
            parent,
            type -> {
              if (!(type instanceof StructType struct)) {
                throw new DeltaException(
                    "`" + String.join(".", parent) + "` is " + type + ", which has no fields.");
              }
              List<StructField> fields = new ArrayList<>(struct.fields());
              edit.accept(fields);
              return new StructType(fields);
            });
  }

  /** Changes the list of fields that holds an existing field, given that field's index. */
  static StructType editField(
      StructType schema, ColumnPath path, BiConsumer<List<StructField>, Integer> edit) {
    return editSiblings(schema, path, fields -> edit.accept(fields, indexOf(fields, last(path))));
  }

  static DataType editType(DataType type, List<String> path, UnaryOperator<DataType> edit) {
    if (path.isEmpty()) {
      return edit.apply(type);
    }
    String name = path.get(0);
    List<String> below = path.subList(1, path.size());
    if (type instanceof StructType struct) {
      List<StructField> fields = new ArrayList<>(struct.fields());
      int index = indexOf(fields, name);
      StructField field = fields.get(index);
      fields.set(index, field.withType(editType(field.type(), below, edit)));
      return new StructType(fields);
    } else if (type instanceof ArrayType array && name.equalsIgnoreCase("element")) {
      return new ArrayType(editType(array.elementType(), below, edit), array.containsNull());
    } else if (type instanceof MapType map && name.equalsIgnoreCase("key")) {
      DataType key = editType(map.keyType(), below, edit);
      return new MapType(key, map.valueType(), map.valueContainsNull());
    } else if (type instanceof MapType map && name.equalsIgnoreCase("value")) {
      DataType value = editType(map.valueType(), below, edit);
      return new MapType(map.keyType(), value, map.valueContainsNull());
    }
    throw new DeltaException(
        type
            + " has no field `"
            + name
            + "`. Step into an array with .element, and into a map with .key or .value.");
  }

  static DataType typeAt(StructType schema, ColumnPath path) {
    List<DataType> found = new ArrayList<>();
    editType(
        schema,
        path.names(),
        type -> {
          found.add(type);
          return type;
        });
    return found.get(0);
  }

  static boolean exists(StructType schema, ColumnPath path) {
    try {
      typeAt(schema, path);
      return true;
    } catch (DeltaException absent) {
      return false;
    }
  }

  static int indexOf(List<StructField> fields, String name) {
    StructType struct = new StructType(fields);
    int index = struct.indexOf(name);
    if (index < 0) {
      throw new DeltaException("There is no column `" + name + "` among " + struct.names() + ".");
    }
    return index;
  }

  static String last(ColumnPath path) {
    return path.names().get(path.names().size() - 1);
  }
}
