package dev.flinkdelta.catalogs.internal.hivestyle;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps what only Flink reads, such as a view or the options of a name, in a table's parameters. It
 * is JSON in ASCII, cut into parts, because the database behind a Hive metastore may hold no more
 * than 4,000 Latin characters in a value.
 */
final class FlinkParameters {
  private static final String PART = "flink-delta.part.";
  private static final int PART_LENGTH = 4_000;

  private FlinkParameters() {}

  /** Returns the parameters with this JSON in the place of any earlier one. */
  static Map<String, String> write(Map<String, String> parameters, JsonNode json) {
    Map<String, String> all = new HashMap<>(parameters);
    all.keySet().removeIf(key -> key.startsWith(PART));
    String text = json.isEmpty() ? "" : ascii(json);
    for (int start = 0; start < text.length(); start += PART_LENGTH) {
      all.put(
          PART + start / PART_LENGTH,
          text.substring(start, Math.min(text.length(), start + PART_LENGTH)));
    }
    return all;
  }

  /** Returns the JSON, which is an empty object for another engine's table. */
  static JsonNode read(Map<String, String> parameters) {
    StringBuilder text = new StringBuilder();
    for (int part = 0; parameters.containsKey(PART + part); part++) {
      text.append(parameters.get(PART + part));
    }
    return text.isEmpty() ? Json.object() : Json.parse(text.toString());
  }

  private static String ascii(JsonNode json) {
    try {
      return Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII).writeValueAsString(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
