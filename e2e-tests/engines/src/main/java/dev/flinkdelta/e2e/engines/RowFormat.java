package dev.flinkdelta.e2e.engines;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The JSON form of values, written apart from the product's so that each checks the other. */
final class RowFormat {
  static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS", Locale.ROOT);

  private RowFormat() {}

  static JsonNode scalar(@Nullable Object value) {
    if (value == null) {
      return NODES.nullNode();
    } else if (value instanceof BigDecimal decimal) {
      return NODES.textNode(decimal.toPlainString());
    } else if (value instanceof Instant time) {
      return NODES.textNode(MICROS.format(time.atOffset(ZoneOffset.UTC)) + "Z");
    } else if (value instanceof LocalDateTime time) {
      return NODES.textNode(MICROS.format(time));
    } else if (value instanceof Float number) {
      return Float.isFinite(number) ? NODES.numberNode(number) : NODES.textNode(number.toString());
    } else if (value instanceof Double number) {
      return Double.isFinite(number) ? NODES.numberNode(number) : NODES.textNode(number.toString());
    } else if (value instanceof Number number) {
      return NODES.numberNode(number.longValue());
    } else if (value instanceof Boolean flag) {
      return NODES.booleanNode(flag);
    } else if (value instanceof byte[] bytes) {
      return NODES.binaryNode(bytes);
    }
    return NODES.textNode(value.toString());
  }

  /** Sorts the entries by key, because engines keep them in different orders. */
  static ObjectNode map(Map<JsonNode, JsonNode> entries) {
    Map<String, JsonNode> sorted = new TreeMap<>();
    entries.forEach(
        (key, v) ->
            sorted.put(key.isValueNode() && !key.isPojo() ? key.asText() : key.toString(), v));
    return NODES.objectNode().setAll(sorted);
  }
}
