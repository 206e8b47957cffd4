package dev.flinkdelta.core.internal.types;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Schemas as the log spells them. */
public final class SchemaJson {
  private static final Pattern DECIMAL =
      Pattern.compile("decimal(?:\\(\\s*(\\d{1,3})\\s*,\\s*(\\d{1,3})\\s*\\))?");
  private static final Pattern SIZED_STRING = Pattern.compile("(?:var)?char\\(\\s*\\d+\\s*\\)");

  private SchemaJson() {}

  public static StructType parse(String json) {
    if (parseType(Json.parse(json)) instanceof StructType struct) {
      return struct;
    }
    throw new DeltaException("A table's schema must be a struct, but is " + json);
  }

  public static String write(DataType type) {
    return Json.write(toNode(type));
  }

  public static DataType parseType(JsonNode node) {
    if (node.isTextual()) {
      return parseName(node.textValue());
    }
    return switch (node.path("type").asText()) {
      case "struct" ->
          new StructType(node.path("fields").valueStream().map(SchemaJson::parseField).toList());
      case "array" ->
          new ArrayType(
              parseType(node.path("elementType")), node.path("containsNull").asBoolean(true));
      case "map" ->
          new MapType(
              parseType(node.path("keyType")),
              parseType(node.path("valueType")),
              node.path("valueContainsNull").asBoolean(true));
      case "udt" -> parseType(node.path("sqlType"));
      default -> throw unknown(node.toString());
    };
  }

  private static StructField parseField(JsonNode node) {
    Map<String, String> metadata = new LinkedHashMap<>();
    node.path("metadata").forEachEntry((key, value) -> metadata.put(key, Json.write(value)));
    return new StructField(
        Json.requiredText(node, "name"),
        parseType(node.path("type")),
        node.path("nullable").asBoolean(true),
        metadata);
  }

  private static DataType parseName(String name) {
    for (PrimitiveType type : PrimitiveType.values()) {
      if (type.logName().equals(name)) {
        return type;
      }
    }
    Matcher decimal = DECIMAL.matcher(name);
    if (decimal.matches()) {
      return decimal.group(1) == null
          ? new DecimalType(10, 0)
          : new DecimalType(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
    } else if (SIZED_STRING.matcher(name).matches()) {
      return PrimitiveType.STRING;
    } else if (name.equals("null")) {
      return PrimitiveType.VOID;
    }
    throw unknown(name);
  }

  private static DeltaException unknown(String type) {
    return new DeltaException("The type " + type + " is not supported.");
  }

  public static JsonNode toNode(DataType type) {
    if (type instanceof PrimitiveType primitive) {
      return TextNode.valueOf(primitive.logName());
    } else if (type instanceof DecimalType decimal) {
      return TextNode.valueOf("decimal(" + decimal.precision() + "," + decimal.scale() + ")");
    }
    ObjectNode node = Json.object();
    if (type instanceof ArrayType array) {
      node.put("type", "array").set("elementType", toNode(array.elementType()));
      node.put("containsNull", array.containsNull());
    } else if (type instanceof MapType map) {
      node.put("type", "map").set("keyType", toNode(map.keyType()));
      node.set("valueType", toNode(map.valueType()));
      node.put("valueContainsNull", map.valueContainsNull());
    } else {
      ArrayNode fields = node.put("type", "struct").putArray("fields");
      for (StructField field : ((StructType) type).fields()) {
        ObjectNode entry = fields.addObject().put("name", field.name());
        entry.set("type", toNode(field.type()));
        ObjectNode metadata = entry.put("nullable", field.nullable()).putObject("metadata");
        field.metadata().forEach((key, json) -> metadata.set(key, Json.parse(json)));
      }
    }
    return node;
  }
}
