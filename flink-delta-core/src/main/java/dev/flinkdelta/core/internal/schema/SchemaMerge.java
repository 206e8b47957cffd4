package dev.flinkdelta.core.internal.schema;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.ArrayList;
import java.util.List;

/** Adds new fields to a schema, as nullable, and widens types. What does not merge stays. */
public record SchemaMerge(boolean widen) {
  public StructType struct(StructType table, StructType job) {
    List<StructField> fields = new ArrayList<>(table.fields());
    for (StructField field : job.fields()) {
      int index = table.indexOf(field.name());
      if (index < 0) {
        fields.add(Types.mapFields(StructType.of(field), f -> f.withNullable(true)).field(0));
        continue;
      }
      StructField known = table.field(index);
      ArrayNode changes =
          (ArrayNode) Json.parse(known.metadata().getOrDefault(StructField.TYPE_CHANGES, "[]"));
      known = known.withType(type(known.type(), field.type(), "", changes));
      fields.set(
          index,
          changes.isEmpty()
              ? known
              : known.withMetadataJson(StructField.TYPE_CHANGES, Json.write(changes)));
    }
    return StringLimits.carry(table, new StructType(fields));
  }

  private DataType type(DataType table, DataType job, String path, ArrayNode changes) {
    if (table instanceof StructType a && job instanceof StructType b) {
      return struct(a, b);
    } else if (table instanceof ArrayType a && job instanceof ArrayType b) {
      return new ArrayType(
          type(a.elementType(), b.elementType(), path + ".element", changes), a.containsNull());
    } else if (table instanceof MapType a && job instanceof MapType b) {
      return new MapType(
          type(a.keyType(), b.keyType(), path + ".key", changes),
          type(a.valueType(), b.valueType(), path + ".value", changes),
          a.valueContainsNull());
    } else if (table == PrimitiveType.VOID) {
      // No file has the column, so this is no change of type for a reader.
      return job;
    } else if (!widen || !TypeWidening.isWidening(table, job)) {
      return table;
    }
    ObjectNode change = changes.addObject();
    change.set("fromType", SchemaJson.toNode(table));
    change.set("toType", SchemaJson.toNode(job));
    if (!path.isEmpty()) {
      change.put("fieldPath", path.substring(1));
    }
    return job;
  }
}
