package dev.flinkdelta.cdc.internal;

import java.util.IdentityHashMap;
import org.apache.kafka.connect.data.ConnectSchema;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Takes the defaults of nullable columns out of Kafka Connect's schemas, because its converter
 * writes the default wherever such a column is NULL.
 */
public final class WithoutDefaults {
  /** Sources make new schemas for each chunk of a snapshot, so the cache needs a bound. */
  private static final int MAX_CACHED = 4096;

  private final IdentityHashMap<Schema, Schema> cache = new IdentityHashMap<>();

  /** Returns the schema itself if it has no such default. */
  public Schema schema(Schema schema) {
    if (cache.size() >= MAX_CACHED) {
      cache.clear();
    }
    return cache.computeIfAbsent(schema, WithoutDefaults::strip);
  }

  /** Returns a value under what {@link #schema} made of its own schema. */
  public static @Nullable Object value(Schema plain, @Nullable Object value) {
    if (!(value instanceof Struct struct) || struct.schema().equals(plain)) {
      return value;
    }
    Struct copy = new Struct(plain);
    for (Field field : plain.fields()) {
      Object child = value(field.schema(), struct.getWithoutDefault(field.name()));
      if (child != null) {
        copy.put(field, child);
      }
    }
    return copy;
  }

  private static Schema strip(Schema schema) {
    Schema.Type type = schema.type();
    Schema plain =
        new ConnectSchema(
            type,
            schema.isOptional(),
            schema.isOptional() ? null : schema.defaultValue(),
            schema.name(),
            schema.version(),
            schema.doc(),
            schema.parameters(),
            type == Schema.Type.STRUCT
                ? schema.fields().stream()
                    .map(field -> new Field(field.name(), field.index(), strip(field.schema())))
                    .toList()
                : null,
            type == Schema.Type.MAP ? schema.keySchema() : null,
            type == Schema.Type.MAP || type == Schema.Type.ARRAY ? schema.valueSchema() : null);
    return plain.equals(schema) ? schema : plain;
  }
}
