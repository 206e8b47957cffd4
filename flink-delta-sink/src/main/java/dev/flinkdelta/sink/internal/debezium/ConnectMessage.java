package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import org.jspecify.annotations.Nullable;

/**
 * A key or a value as Kafka Connect's JSON converter writes it.
 *
 * @param schema null if the converter wrote none
 */
record ConnectMessage(@Nullable SchemaText schema, JsonNode payload) {
  private static final String SCHEMA = "{\"schema\":";
  private static final String PAYLOAD = ",\"payload\":";
  private static final ObjectReader READER =
      Json.MAPPER.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** A schema that has not been parsed. It is most of a message, and nearly always a known one. */
  record SchemaText(String json) {
    private static final int HASHED = 96;

    JsonNode parse() {
      return tree(json);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof SchemaText that && json.equals(that.json);
    }

    /** Hashes only the end, which names the table. */
    @Override
    public int hashCode() {
      return 31 * json.length() + json.substring(Math.max(0, json.length() - HASHED)).hashCode();
    }
  }

  static ConnectMessage parse(String text) {
    int split = text.startsWith(SCHEMA + "{") && text.endsWith("}") ? text.indexOf(PAYLOAD) : -1;
    if (split > 0) {
      try {
        return new ConnectMessage(
            new SchemaText(text.substring(SCHEMA.length(), split)),
            tree(text.substring(split + PAYLOAD.length(), text.length() - 1)));
      } catch (BadRowException splitInsideTheSchema) {
        // Parsing all of it finds the payload, or the real fault.
      }
    }
    JsonNode whole = tree(text);
    if (!whole.has("payload") || whole.size() != (whole.has("schema") ? 2 : 1)) {
      return new ConnectMessage(null, whole);
    }
    JsonNode schema = whole.path("schema");
    JsonNode payload = whole.get("payload");
    // A key without a schema may have columns of these very names.
    return payload.isObject() || payload.isNull()
        ? new ConnectMessage(schema.isObject() ? new SchemaText(Json.write(schema)) : null, payload)
        : new ConnectMessage(null, whole);
  }

  static JsonNode tree(String json) {
    try {
      return READER.readTree(json);
    } catch (JsonProcessingException e) {
      throw new BadRowException("the record is not valid JSON: " + e.getOriginalMessage());
    } catch (NumberFormatException e) {
      throw new BadRowException("the record holds a number out of any range");
    }
  }
}
