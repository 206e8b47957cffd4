package dev.flinkdelta.sink.internal.evolve;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.variant.BinaryVariantInternalBuilder;
import org.jspecify.annotations.Nullable;

/** Converts JSON values to Flink's, and refuses any that its type would not hold in full. */
public final class JsonValues {
  private static final int SHOWN_CHARACTERS = 40;

  private JsonValues() {}

  /** Returns null for a value that does not fit; it is never given JSON's null. */
  @FunctionalInterface
  private interface Reader {
    @Nullable Object read(JsonNode value);
  }

  private record Slot(String path, DataType type, Reader reader) {
    static Slot of(DataType type, String path) {
      return new Slot(path, type, readerOf(type, path));
    }

    @Nullable Object read(JsonNode value) {
      if (value.isNull()) {
        return null;
      }
      Object converted = reader.read(value);
      if (converted == null) {
        String text = value.toString();
        throw new BadRowException(
            "`%s` is %s in the table, which cannot hold %s"
                .formatted(
                    path,
                    type,
                    text.length() > SHOWN_CHARACTERS
                        ? text.substring(0, SHOWN_CHARACTERS) + "..."
                        : text));
      }
      return converted;
    }
  }

  static Function<JsonNode, RowData> rows(
      StructType struct, @Nullable Object[] absent, String prefix) {
    Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Slot[] slots = new Slot[struct.size()];
    for (int i = 0; i < slots.length; i++) {
      positions.put(struct.field(i).name(), i);
      slots[i] = Slot.of(struct.field(i).type(), prefix + struct.field(i).name());
    }
    return object -> {
      GenericRowData row = GenericRowData.of(absent);
      boolean[] given = new boolean[slots.length];
      for (Map.Entry<String, JsonNode> entry : object.properties()) {
        Integer index = positions.get(entry.getKey());
        if (index == null) {
          if (holdsValue(entry.getValue())) {
            throw new BadRowException("the table has no column `" + prefix + entry.getKey() + "`");
          }
        } else if (given[index]) {
          throw new BadRowException("two keys differ only in case: `" + slots[index].path() + "`");
        } else {
          given[index] = true;
          row.setField(index, slots[index].read(entry.getValue()));
        }
      }
      return row;
    };
  }

  private static boolean holdsValue(JsonNode node) {
    for (JsonNode child : node) {
      if (holdsValue(child)) {
        return true;
      }
    }
    return node.isValueNode() && !node.isNull();
  }

  private static Reader readerOf(DataType type, String path) {
    if (type instanceof StructType struct) {
      Function<JsonNode, RowData> rows = rows(struct, new Object[struct.size()], path + ".");
      return value -> value.isObject() ? rows.apply(value) : null;
    } else if (type instanceof ArrayType array) {
      Slot element = Slot.of(array.elementType(), path + ".element");
      return value -> value.isArray() ? array(value, element) : null;
    } else if (type instanceof MapType map) {
      Slot keys = Slot.of(map.keyType(), path + ".key");
      Slot values = Slot.of(map.valueType(), path + ".value");
      return value -> value.isObject() ? map(value, keys, values) : null;
    } else if (type == PrimitiveType.STRING) {
      return value -> StringData.fromString(value.isTextual() ? value.asText() : value.toString());
    } else if (type == PrimitiveType.VARIANT) {
      return value -> Variants.of(value);
    }
    LogicalType flinkType = FlinkTypes.toFlink(type, true);
    return value -> {
      if (value.isNumber()) {
        return number(value, type);
      } else if (value.isBoolean()) {
        return type == PrimitiveType.BOOLEAN ? value.booleanValue() : null;
      }
      return value.isTextual() ? text(value.textValue(), type, flinkType) : null;
    };
  }

  private static GenericArrayData array(JsonNode array, Slot element) {
    @Nullable Object[] elements = new Object[array.size()];
    for (int i = 0; i < elements.length; i++) {
      elements[i] = element.read(array.get(i));
    }
    return new GenericArrayData(elements);
  }

  private static @Nullable GenericMapData map(JsonNode object, Slot keys, Slot values) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> entry : object.properties()) {
      entries.put(keys.read(TextNode.valueOf(entry.getKey())), values.read(entry.getValue()));
    }
    return entries.size() == object.size() ? new GenericMapData(entries) : null;
  }

  private static @Nullable Object text(String text, DataType type, LogicalType flinkType) {
    try {
      if (type instanceof DecimalType decimal) {
        return text.length() > 1000 ? null : decimal(new BigDecimal(text), decimal);
      }
      return type == PrimitiveType.BINARY
          ? Base64.getDecoder().decode(text)
          : FlinkValues.toFlink(Values.parse(type, text, ZoneOffset.UTC), flinkType);
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  /** Returns a number as a value of a type, or null if the type cannot hold it. */
  public static @Nullable Object number(JsonNode value, DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal(value.decimalValue(), decimal);
    } else if (type == PrimitiveType.DOUBLE) {
      return Double.isFinite(value.doubleValue()) ? value.doubleValue() : null;
    } else if (type == PrimitiveType.FLOAT) {
      return Float.isFinite(value.floatValue()) ? value.floatValue() : null;
    }
    try {
      BigDecimal exact = value.decimalValue();
      return switch ((PrimitiveType) type) {
        case BYTE -> Byte.valueOf(exact.byteValueExact());
        case SHORT -> Short.valueOf(exact.shortValueExact());
        case INTEGER -> Integer.valueOf(exact.intValueExact());
        case LONG -> Long.valueOf(exact.longValueExact());
        default -> null;
      };
    } catch (ArithmeticException e) {
      return null;
    }
  }

  /** Returns a number as a decimal of a type, or null if that would change it. */
  public static @Nullable DecimalData decimal(BigDecimal value, DecimalType type) {
    BigDecimal least = value.stripTrailingZeros();
    boolean fits =
        least.signum() == 0
            || (least.scale() <= type.scale()
                && (long) least.precision() - least.scale() <= type.precision() - type.scale());
    return fits ? DecimalData.fromBigDecimal(least, type.precision(), type.scale()) : null;
  }

  /** Loaded only when used, because Flink 2.0 has no variants. */
  private static final class Variants {
    static @Nullable Object of(JsonNode value) {
      try {
        return BinaryVariantInternalBuilder.parseJson(value.toString(), false);
      } catch (IOException | RuntimeException e) {
        return null;
      }
    }
  }
}
