package dev.flinkdelta.core.internal.types;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * The field ids of list elements, map keys and map values, which Iceberg needs. The nearest field
 * above them stores them, under paths such as {@code col-1.value.element}.
 */
public final class NestedIds {
  public static final String KEY = "delta.columnMapping.nested.ids";

  private NestedIds() {}

  /** Returns a field's ids by their paths, which start with its physical name. */
  public static Map<String, Integer> of(StructField field) {
    Map<String, Integer> ids = new LinkedHashMap<>();
    String json = field.metadata().get(KEY);
    if (json != null) {
      Json.parse(json).properties().forEach(id -> ids.put(id.getKey(), id.getValue().asInt()));
    }
    return ids;
  }

  /** Gives an id to each part of a field that has none. */
  public static StructField assign(StructField field, LongSupplier nextId) {
    Map<String, Integer> known = of(field);
    List<String> paths = new ArrayList<>();
    addPaths(field.physicalName(), field.type(), paths);
    if (known.keySet().containsAll(paths)) {
      return field;
    }
    ObjectNode ids = Json.object();
    for (String path : paths) {
      Integer id = known.get(path);
      ids.put(path, id == null ? nextId.getAsLong() : id);
    }
    return field.withMetadataJson(KEY, Json.write(ids));
  }

  private static void addPaths(String path, DataType type, List<String> paths) {
    if (type instanceof ArrayType array) {
      paths.add(path + ".element");
      addPaths(path + ".element", array.elementType(), paths);
    } else if (type instanceof MapType map) {
      paths.add(path + ".key");
      addPaths(path + ".key", map.keyType(), paths);
      paths.add(path + ".value");
      addPaths(path + ".value", map.valueType(), paths);
    }
  }
}
