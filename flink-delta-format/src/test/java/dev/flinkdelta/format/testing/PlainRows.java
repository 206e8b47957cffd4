package dev.flinkdelta.format.testing;

import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.variant.BinaryVariant;

/** Copies rows of any class into lists, maps and core values, which compare with equals. */
public final class PlainRows {
  private PlainRows() {}

  public static List<Object> of(List<? extends RowData> rows, RowType type) {
    return rows.stream().map(row -> of(row, type)).toList();
  }

  /** Copies a row or any other internal value. Bytes become buffers, and a variant two of them. */
  public static Object of(Object value, LogicalType type) {
    if (value == null) {
      return null;
    }
    List<LogicalType> children = type.getChildren();
    List<Object> items = new ArrayList<>();
    if (type instanceof RowType) {
      for (int i = 0; i < children.size(); i++) {
        RowData.FieldGetter getter = RowData.createFieldGetter(children.get(i), i);
        items.add(of(getter.getFieldOrNull((RowData) value), children.get(i)));
      }
      return items;
    } else if (children.size() == 1) {
      return elements((ArrayData) value, children.get(0));
    } else if (children.size() == 2) {
      List<Object> keys = elements(((MapData) value).keyArray(), children.get(0));
      List<Object> values = elements(((MapData) value).valueArray(), children.get(1));
      Map<Object, Object> entries = new HashMap<>();
      for (int i = 0; i < keys.size(); i++) {
        entries.put(keys.get(i), values.get(i));
      }
      return entries;
    } else if (FlinkTypes.isVariant(type)) {
      BinaryVariant variant = (BinaryVariant) value;
      return List.of(ByteBuffer.wrap(variant.getValue()), ByteBuffer.wrap(variant.getMetadata()));
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : FlinkValues.toCore(value, type);
  }

  private static List<Object> elements(ArrayData array, LogicalType type) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type);
    List<Object> elements = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      elements.add(of(getter.getElementOrNull(array, i), type));
    }
    return elements;
  }
}
