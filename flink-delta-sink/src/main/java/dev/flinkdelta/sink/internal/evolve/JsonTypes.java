package dev.flinkdelta.sink.internal.evolve;

import static dev.flinkdelta.core.internal.types.DecimalType.MAX_PRECISION;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the types that a JSON record needs. A known type changes only to one that Delta can widen
 * it to; a value that no such type holds keeps the known type, and fails when it is converted.
 */
record JsonTypes(RecordLimits limits) {
  /**
   * The type of a BIGINT column once a fraction arrives, since Delta cannot widen BIGINT to DOUBLE.
   * It has 20 digits before the point, and the remaining 18 after it.
   */
  private static final DecimalType LONG_WITH_FRACTION = new DecimalType(MAX_PRECISION, 18);

  StructType struct(JsonNode object, StructType known, int level) {
    return struct(object, known, known, level);
  }

  /** Returns the fields seen so far, grown by an object; only stored types are binding. */
  StructType struct(JsonNode object, StructType seen, StructType stored, int level) {
    limits.checkDepth(level);
    limits.checkColumns(object.size());
    List<StructField> fields = new ArrayList<>(seen.fields());
    for (Map.Entry<String, JsonNode> entry : object.properties()) {
      int index = seen.indexOf(entry.getKey());
      DataType type =
          of(
              entry.getValue(),
              index < 0 ? null : seen.field(index).type(),
              stored.find(entry.getKey()).map(StructField::type).orElse(null),
              level + 1);
      if (type != null && index >= 0) {
        fields.set(index, fields.get(index).withType(type));
      } else if (type != null) {
        fields.add(new StructField(entry.getKey(), type, true));
      }
    }
    limits.checkColumns(fields.size());
    return new StructType(fields);
  }

  /** Returns null while nothing tells the type, as for null, [] and {}. */
  private @Nullable DataType of(
      JsonNode value, @Nullable DataType seen, @Nullable DataType stored, int level) {
    if (value.isObject() && (seen == null || seen instanceof StructType)) {
      StructType struct = struct(value, asStruct(seen), asStruct(stored), level);
      return struct.size() == 0 ? null : struct;
    } else if (value.isObject() && seen instanceof MapType map) {
      DataType values =
          ofAll(value, map.valueType(), stored instanceof MapType m ? m.valueType() : null, level);
      return values == null ? map : new MapType(map.keyType(), values, map.valueContainsNull());
    } else if (value.isArray() && (seen == null || seen instanceof ArrayType)) {
      DataType elements = ofAll(value, elementOf(seen), elementOf(stored), level);
      boolean containsNull = !(seen instanceof ArrayType array) || array.containsNull();
      return elements == null ? null : new ArrayType(elements, containsNull);
    } else if (value.isNumber()) {
      return number(value, seen, stored != null);
    } else if (seen != null || value.isNull()) {
      return seen;
    }
    return value.isBoolean() ? PrimitiveType.BOOLEAN : PrimitiveType.STRING;
  }

  private @Nullable DataType ofAll(
      JsonNode values, @Nullable DataType seen, @Nullable DataType stored, int level) {
    limits.checkDepth(level);
    DataType type = seen;
    for (JsonNode value : values) {
      type = of(value, type, stored, level + 1);
    }
    return type;
  }

  private static DataType number(JsonNode value, @Nullable DataType seen, boolean stored) {
    if (seen == null || (!stored && seen == PrimitiveType.LONG)) {
      if (!value.isIntegralNumber()) {
        return PrimitiveType.DOUBLE;
      }
      return value.canConvertToLong() ? PrimitiveType.LONG : new DecimalType(MAX_PRECISION, 0);
    }
    for (DataType candidate : widenings(seen, value.decimalValue())) {
      if (JsonValues.number(value, candidate) != null) {
        return candidate;
      }
    }
    return seen;
  }

  private static List<DataType> widenings(DataType type, BigDecimal value) {
    if (type instanceof DecimalType decimal) {
      long scale = Math.max(decimal.scale(), value.stripTrailingZeros().scale());
      long whole =
          Math.max(decimal.precision() - decimal.scale(), (long) value.precision() - value.scale());
      return whole + scale > MAX_PRECISION
          ? List.of()
          : List.of(new DecimalType((int) (whole + scale), (int) scale));
    } else if (type == PrimitiveType.LONG) {
      return List.of(type, LONG_WITH_FRACTION, new DecimalType(MAX_PRECISION, 0));
    } else if (type == PrimitiveType.FLOAT) {
      return List.of(type, PrimitiveType.DOUBLE);
    } else if (type == PrimitiveType.BYTE
        || type == PrimitiveType.SHORT
        || type == PrimitiveType.INTEGER) {
      boolean whole = value.stripTrailingZeros().scale() <= 0;
      return whole
          ? List.of(type, PrimitiveType.LONG, new DecimalType(MAX_PRECISION, 0))
          : List.of(PrimitiveType.DOUBLE);
    }
    return List.of();
  }

  private static StructType asStruct(@Nullable DataType type) {
    return type instanceof StructType struct ? struct : StructType.of();
  }

  private static @Nullable DataType elementOf(@Nullable DataType type) {
    return type instanceof ArrayType array ? array.elementType() : null;
  }
}
