package dev.flinkdelta.core.internal.json;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one JSON mapper. Numbers never pass through a double. */
public final class Json {
  public static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .build();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  public static ObjectNode object(Map<String, ? extends @Nullable String> entries) {
    ObjectNode node = object();
    entries.forEach((key, value) -> node.put(key, value));
    return node;
  }

  public static ArrayNode array(Collection<String> items) {
    ArrayNode node = MAPPER.createArrayNode();
    items.forEach(node::add);
    return node;
  }

  public static JsonNode parse(String json) {
    try {
      return MAPPER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new DeltaException("Invalid JSON: " + e.getOriginalMessage(), e);
    }
  }

  public static String write(JsonNode node) {
    try {
      return MAPPER.writeValueAsString(node);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static @Nullable String text(JsonNode node, String field) {
    JsonNode value = node.get(field);
    return value == null || value.isNull() ? null : asText(value);
  }

  public static String requiredText(JsonNode node, String field) {
    String text = text(node, field);
    if (text == null) {
      throw new DeltaException("The field '" + field + "' is missing.");
    }
    return text;
  }

  public static @Nullable Long number(JsonNode node, String field) {
    JsonNode value = node.get(field);
    return value == null || value.isNull() ? null : value.asLong();
  }

  public static List<String> strings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  /** Returns an object's entries as text, in order. JSON nulls stay null. */
  public static Map<String, @Nullable String> nullableMap(JsonNode object) {
    if (object.isEmpty()) {
      return Collections.emptyMap();
    }
    Map<String, @Nullable String> map = new LinkedHashMap<>(object.size() * 2);
    object.forEachEntry((key, value) -> map.put(key, value.isNull() ? null : asText(value)));
    return Collections.unmodifiableMap(map);
  }

  /** Returns an object's entries as text, in order, without the null ones. */
  public static Map<String, String> map(JsonNode object) {
    if (object.isEmpty()) {
      return Map.of();
    }
    Map<String, String> map = new LinkedHashMap<>(nullableMap(object));
    map.values().removeIf(Objects::isNull);
    return Collections.unmodifiableMap(map);
  }

  private static String asText(JsonNode value) {
    return value.isContainerNode() ? write(value) : value.asText();
  }
}
