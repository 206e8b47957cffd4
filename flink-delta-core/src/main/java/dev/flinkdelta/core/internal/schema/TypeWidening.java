package dev.flinkdelta.core.internal.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.List;

/** The changes of type that the protocol allows without rewriting data. */
public final class TypeWidening {
  private static final List<DataType> WHOLE =
      List.of(PrimitiveType.BYTE, PrimitiveType.SHORT, PrimitiveType.INTEGER, PrimitiveType.LONG);

  private TypeWidening() {}

  /** Refuses a table whose files may hold a type that the protocol does not say how to convert. */
  public static void checkReadable(Location table, Protocol protocol, StructType schema) {
    if (!TableFeature.TYPE_WIDENING.isSupportedBy(protocol)) {
      return;
    }
    for (StructField field : Types.allFields(schema).toList()) {
      String changes = field.metadata().get(StructField.TYPE_CHANGES);
      for (JsonNode change : changes == null ? List.<JsonNode>of() : Json.parse(changes)) {
        if (!isAllowed(change)) {
          throw new DeltaException(
              "Cannot read %s: `%s` was changed from %s to %s (%s), which the protocol does not allow. Rewrite the table in the engine that changed it."
                  .formatted(
                      table,
                      field.name(),
                      change.get("fromType"),
                      change.get("toType"),
                      StructField.TYPE_CHANGES));
        }
      }
    }
  }

  private static boolean isAllowed(JsonNode change) {
    try {
      DataType from = SchemaJson.parseType(change.path("fromType"));
      DataType to = SchemaJson.parseType(change.path("toType"));
      // CHAR and VARCHAR are strings too, and no file holds a void column.
      return from.equals(to) || from == PrimitiveType.VOID || isWidening(from, to);
    } catch (DeltaException unknownType) {
      return false;
    }
  }

  public static boolean isWidening(DataType from, DataType to) {
    int rank = WHOLE.indexOf(from);
    if (from.equals(to)) {
      return false;
    } else if (to instanceof DecimalType wide) {
      int digits = wide.precision() - wide.scale();
      return from instanceof DecimalType narrow
          ? wide.scale() >= narrow.scale() && digits >= narrow.precision() - narrow.scale()
          : rank >= 0 && digits >= (from == PrimitiveType.LONG ? 20 : 10);
    } else if (to == PrimitiveType.DOUBLE) {
      return from == PrimitiveType.FLOAT || (rank >= 0 && from != PrimitiveType.LONG);
    }
    return (rank >= 0 && WHOLE.indexOf(to) > rank)
        || (from == PrimitiveType.DATE && to == PrimitiveType.TIMESTAMP_NTZ);
  }
}
