package dev.flinkdelta.format.internal.types;

import static dev.flinkdelta.core.internal.types.StringLimits.step;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StringLimit;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Edits the values of Spark's CHAR and VARCHAR in rows, at every depth. */
public final class LimitedStrings {

  /** Gives the edit for the strings at a path, or null to leave them. */
  @FunctionalInterface
  public interface Rule {
    @Nullable UnaryOperator<String> of(String path, StringLimit limit);
  }

  private final Map<List<String>, StringLimit> limits;
  private final Rule rule;

  private LimitedStrings(StructField column, Rule rule) {
    this.limits = StringLimits.of(column);
    this.rule = rule;
  }

  /** Returns the edit of rows that have the table's columns by name, or null if there is none. */
  public static @Nullable UnaryOperator<RowData> ofRows(
      StructType schema, LogicalType rows, Rule rule) {
    Map<Integer, UnaryOperator<Object>> edits = new HashMap<>();
    for (StructField column : schema.fields()) {
      int index = FlinkTypes.indexOf(rows, column.name());
      if (index >= 0) {
        edits.compute(
            index, (i, none) -> ofField(List.of(column), rows.getChildren().get(i), rule));
      }
    }
    return ofRows(rows, edits);
  }

  /** Returns the edit of rows for the edits of some of their fields, or null if there are none. */
  public static @Nullable UnaryOperator<RowData> ofRows(
      LogicalType rows, Map<Integer, UnaryOperator<Object>> edits) {
    if (edits.isEmpty()) {
      return null;
    }
    List<LogicalType> types = rows.getChildren();
    RowData.FieldGetter[] getters = new RowData.FieldGetter[types.size()];
    for (int i = 0; i < getters.length; i++) {
      getters[i] = RowData.createFieldGetter(types.get(i).copy(true), i);
    }
    return row -> {
      GenericRowData edited = new GenericRowData(row.getRowKind(), getters.length);
      for (int i = 0; i < getters.length; i++) {
        edited.setField(i, apply(edits.get(i), getters[i].getFieldOrNull(row)));
      }
      return edited;
    };
  }

  /** Returns the edit of the values at the end of a chain of fields, or null if there is none. */
  public static @Nullable UnaryOperator<Object> ofField(
      List<StructField> chain, LogicalType values, Rule rule) {
    StructField last = chain.get(chain.size() - 1);
    List<String> place = chain.stream().skip(1).map(StructField::physicalName).toList();
    LimitedStrings column = new LimitedStrings(chain.get(0), rule);
    return column.limits.isEmpty() ? null : column.of(last.type(), values, place, last.name());
  }

  private @Nullable UnaryOperator<Object> of(
      DataType type, LogicalType values, List<String> place, String path) {
    if (type instanceof StructType struct) {
      return ofStruct(struct, values, place, path);
    } else if (type instanceof ArrayType array) {
      return ofElements(array.elementType(), values, "element", place, path);
    } else if (type instanceof MapType map) {
      return ofMap(map, values, place, path);
    }
    StringLimit limit = limits.get(place);
    UnaryOperator<String> edit = limit == null ? null : rule.of(path, limit);
    return edit == null ? null : value -> StringData.fromString(edit.apply(value.toString()));
  }

  private @Nullable UnaryOperator<Object> ofStruct(
      StructType struct, LogicalType values, List<String> place, String path) {
    Map<Integer, UnaryOperator<Object>> edits = new HashMap<>();
    for (StructField field : struct.fields()) {
      int index = FlinkTypes.indexOf(values, field.name());
      if (index >= 0) {
        LogicalType type = values.getChildren().get(index);
        List<String> inner = step(place, field.physicalName());
        edits.compute(index, (i, none) -> of(field.type(), type, inner, path + "." + field.name()));
      }
    }
    UnaryOperator<RowData> rows = ofRows(values, edits);
    return rows == null ? null : value -> rows.apply((RowData) value);
  }

  private @Nullable UnaryOperator<Object> ofElements(
      DataType type, LogicalType container, String part, List<String> place, String path) {
    LogicalType element = container.getChildren().get(part.equals("value") ? 1 : 0);
    UnaryOperator<Object> edit = of(type, element, step(place, part), path + "." + part);
    return edit == null
        ? null
        : value -> new GenericArrayData(elements((ArrayData) value, element, edit));
  }

  private @Nullable UnaryOperator<Object> ofMap(
      MapType map, LogicalType values, List<String> place, String path) {
    List<LogicalType> parts = values.getChildren();
    UnaryOperator<Object> key = of(map.keyType(), parts.get(0), step(place, "key"), path + ".key");
    UnaryOperator<Object> value =
        of(map.valueType(), parts.get(1), step(place, "value"), path + ".value");
    if (key == null && value == null) {
      return null;
    }
    return data -> {
      Object[] keys = elements(((MapData) data).keyArray(), parts.get(0), key);
      Object[] items = elements(((MapData) data).valueArray(), parts.get(1), value);
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < keys.length; i++) {
        entries.put(keys[i], items[i]);
      }
      return new GenericMapData(entries);
    };
  }

  private static Object[] elements(
      ArrayData array, LogicalType type, @Nullable UnaryOperator<Object> edit) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    Object[] elements = new Object[array.size()];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = apply(edit, getter.getElementOrNull(array, i));
    }
    return elements;
  }

  private static @Nullable Object apply(
      @Nullable UnaryOperator<Object> edit, @Nullable Object value) {
    return edit == null || value == null ? value : edit.apply(value);
  }
}
