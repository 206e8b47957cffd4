package dev.flinkdelta.core.internal.types;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Schemas as the log spells them. What {@link DataType} cannot express, such as a user-defined type
 * or an unknown key, stays with its field and is written back.
 */
public final class SchemaJson {
  private static final Pattern DECIMAL =
      Pattern.compile("decimal(?:\\(\\s*(\\d{1,3})\\s*,\\s*(\\d{1,3})\\s*\\))?");
  private static final Pattern SIZED_STRING = Pattern.compile("(?:var)?char\\(\\s*\\d+\\s*\\)");

  private static final String USER_TYPE = "udt";
  private static final Set<String> FIELD_KEYS = Set.of("name", "type", "nullable", "metadata");
  private static final List<String> INNER_TYPES = List.of("elementType", "keyType", "valueType");
  private static final Set<String> TYPE_KEYS =
      Set.of(
          "type",
          "fields",
          "elementType",
          "containsNull",
          "keyType",
          "valueType",
          "valueContainsNull");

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
    return parseType(node, false);
  }

  private static DataType parseType(JsonNode node, boolean inUserType) {
    if (node.isTextual()) {
      return parseName(node.textValue());
    }
    return switch (node.path("type").asText()) {
      case "struct" ->
          new StructType(
              node.path("fields")
                  .valueStream()
                  .map(field -> parseField(field, inUserType))
                  .toList());
      case "array" ->
          new ArrayType(
              parseType(node.path("elementType"), inUserType),
              node.path("containsNull").asBoolean(true));
      case "map" ->
          new MapType(
              parseType(node.path("keyType"), inUserType),
              parseType(node.path("valueType"), inUserType),
              node.path("valueContainsNull").asBoolean(true));
      case USER_TYPE -> parseType(node.path("sqlType"), true);
      default -> throw unknown(node.toString());
    };
  }

  private static StructField parseField(JsonNode node, boolean inUserType) {
    Map<String, String> metadata = new LinkedHashMap<>();
    node.path("metadata").forEachEntry((key, value) -> metadata.put(key, Json.write(value)));
    DataType type = parseType(node.path("type"), inUserType);
    ObjectNode foreign = withUnknownKeys(Json.object(), node, FIELD_KEYS);
    if (!isOurSpelling(node.path("type"))) {
      foreign.set("type", node.path("type"));
    }
    return new StructField(
        Json.requiredText(node, "name"),
        type,
        node.path("nullable").asBoolean(true),
        metadata,
        foreign.isEmpty() ? null : Json.write(foreign),
        inUserType);
  }

  /** Does not look at the fields of a struct, which keep their own spelling. */
  private static boolean isOurSpelling(JsonNode type) {
    return type.isTextual()
        ? toNode(parseType(type)).equals(type)
        : type.propertyStream().allMatch(entry -> TYPE_KEYS.contains(entry.getKey()))
            && INNER_TYPES.stream()
                .filter(type::has)
                .map(type::get)
                .allMatch(SchemaJson::isOurSpelling);
  }

  /** Tells whether a field was read with a user-defined type, whose storage has since changed. */
  public static boolean altersUserType(StructField field) {
    return field.foreignJson() != null
        && userTypes(foreign(field).path("type")) > userTypes(toNode(field).path("type"));
  }

  private static int userTypes(JsonNode type) {
    return type.path("type").asText().equals(USER_TYPE)
        ? 1
        : INNER_TYPES.stream()
            .filter(type::has)
            .map(type::get)
            .mapToInt(SchemaJson::userTypes)
            .sum();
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
    return toNode(type, MissingNode.getInstance());
  }

  /** Spells a type as the log did, in each part that is unchanged. */
  private static JsonNode toNode(DataType type, JsonNode stored) {
    if (stored.isTextual() || stored.path("type").asText().equals(USER_TYPE)) {
      return parseType(stored).equals(type) ? stored : toNode(type);
    } else if (type instanceof PrimitiveType primitive) {
      return TextNode.valueOf(primitive.logName());
    } else if (type instanceof DecimalType decimal) {
      return TextNode.valueOf("decimal(" + decimal.precision() + "," + decimal.scale() + ")");
    }
    ObjectNode node = Json.object();
    if (type instanceof ArrayType array) {
      node.put("type", "array")
          .set("elementType", toNode(array.elementType(), stored.path("elementType")));
      node.put("containsNull", array.containsNull());
    } else if (type instanceof MapType map) {
      node.put("type", "map").set("keyType", toNode(map.keyType(), stored.path("keyType")));
      node.set("valueType", toNode(map.valueType(), stored.path("valueType")));
      node.put("valueContainsNull", map.valueContainsNull());
    } else {
      ArrayNode fields = node.put("type", "struct").putArray("fields");
      ((StructType) type).fields().forEach(field -> fields.add(toNode(field)));
    }
    return withUnknownKeys(node, stored, TYPE_KEYS);
  }

  private static ObjectNode toNode(StructField field) {
    JsonNode foreign = foreign(field);
    ObjectNode node = Json.object().put("name", field.name());
    node.set("type", toNode(field.type(), foreign.path("type")));
    ObjectNode metadata = node.put("nullable", field.nullable()).putObject("metadata");
    field.metadata().forEach((key, json) -> metadata.set(key, Json.parse(json)));
    return withUnknownKeys(node, foreign, FIELD_KEYS);
  }

  private static JsonNode foreign(StructField field) {
    return field.foreignJson() == null
        ? MissingNode.getInstance()
        : Json.parse(field.foreignJson());
  }

  private static ObjectNode withUnknownKeys(ObjectNode target, JsonNode source, Set<String> known) {
    source
        .propertyStream()
        .filter(entry -> !known.contains(entry.getKey()))
        .forEach(entry -> target.set(entry.getKey(), entry.getValue()));
    return target;
  }
}
