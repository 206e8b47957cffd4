package dev.flinkdelta.rows.internal.merge;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** The aggregate functions on arrays and maps. Elements keep the order in which they came. */
final class CollectionSteps {
  private CollectionSteps() {}

  static Aggregator.Step collect(LogicalType array, boolean distinct) {
    LogicalType element = array.getChildren().get(0);
    return (total, value) -> {
      if (value == null) {
        return total;
      }
      List<@Nullable Object> all =
          total == null ? new ArrayList<>() : elements((ArrayData) total, element);
      all.addAll(elements((ArrayData) value, element));
      if (distinct) {
        Set<@Nullable Object> seen = new HashSet<>();
        all.removeIf(item -> !seen.add(identity(item, element)));
      }
      return new GenericArrayData(all.toArray());
    };
  }

  /** Removes one occurrence for each retracted element. */
  static BinaryOperator<Object> removeElements(LogicalType array) {
    LogicalType element = array.getChildren().get(0);
    return (total, value) -> {
      List<@Nullable Object> retracted = identities((ArrayData) value, element);
      List<@Nullable Object> left = elements((ArrayData) total, element);
      left.removeIf(item -> retracted.remove(identity(item, element)));
      return new GenericArrayData(left.toArray());
    };
  }

  static BinaryOperator<Object> mergeMaps(LogicalType map) {
    return (total, value) -> {
      Map<@Nullable Object, @Nullable Object[]> entries = entries((MapData) total, map);
      entries.putAll(entries((MapData) value, map));
      return toMap(entries);
    };
  }

  static BinaryOperator<Object> removeKeys(LogicalType map) {
    return (total, value) -> {
      Map<@Nullable Object, @Nullable Object[]> entries = entries((MapData) total, map);
      entries.keySet().removeAll(entries((MapData) value, map).keySet());
      return toMap(entries);
    };
  }

  /** Returns each key and its value, by the key's {@link #identity}. */
  private static Map<@Nullable Object, @Nullable Object[]> entries(MapData map, LogicalType type) {
    LogicalType keyType = type.getChildren().get(0);
    List<@Nullable Object> keys = elements(map.keyArray(), keyType);
    List<@Nullable Object> values = elements(map.valueArray(), type.getChildren().get(1));
    Map<@Nullable Object, @Nullable Object[]> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(
          identity(keys.get(i), keyType), new @Nullable Object[] {keys.get(i), values.get(i)});
    }
    return entries;
  }

  private static MapData toMap(Map<@Nullable Object, @Nullable Object[]> entries) {
    return new ArrayMap(
        new GenericArrayData(entries.values().stream().map(entry -> entry[0]).toArray()),
        new GenericArrayData(entries.values().stream().map(entry -> entry[1]).toArray()));
  }

  static List<@Nullable Object> elements(ArrayData array, LogicalType type) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    List<@Nullable Object> elements = new ArrayList<>(array.size());
    for (int i = 0; i < array.size(); i++) {
      elements.add(getter.getElementOrNull(array, i));
    }
    return elements;
  }

  private static List<@Nullable Object> identities(ArrayData array, LogicalType type) {
    List<@Nullable Object> elements = elements(array, type);
    elements.replaceAll(element -> identity(element, type));
    return elements;
  }

  /** Returns an object that equals another's exactly when the values do, whatever holds them. */
  private static @Nullable Object identity(@Nullable Object value, LogicalType type) {
    if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    } else if (value instanceof ArrayData array) {
      return identities(array, type.getChildren().get(0));
    } else if (value instanceof MapData map) {
      Map<@Nullable Object, @Nullable Object> pairs = new HashMap<>();
      entries(map, type)
          .forEach((key, entry) -> pairs.put(key, identity(entry[1], type.getChildren().get(1))));
      return pairs;
    } else if (value instanceof RowData row) {
      List<@Nullable Object> fields = new ArrayList<>();
      for (LogicalType field : type.getChildren()) {
        fields.add(
            identity(
                RowData.createFieldGetter(field.copy(true), fields.size()).getFieldOrNull(row),
                field));
      }
      return fields;
    }
    return value;
  }
}
