package dev.flinkdelta.sharing.internal.server.http;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields of a query string or of a JSON body. Null and the empty string count as absent. */
public final class Parameters {
  private static final int MAX_DEPTH = 256;
  private static final ObjectMapper JSON =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final JsonNode fields;

  Parameters(JsonNode fields) {
    this.fields = fields;
  }

  static Parameters parse(String body) {
    JsonNode fields = body.isBlank() ? Json.object() : tree(body);
    if (!fields.isObject()) {
      throw ApiException.malformed("The request's body must be a JSON object, such as {}.");
    }
    return new Parameters(fields);
  }

  /**
   * Parses a client's JSON. Invalid JSON gives a missing node, and JSON that is too large or too
   * deep is refused.
   */
  public static JsonNode tree(String json) {
    try {
      return JSON.readTree(json);
    } catch (StreamConstraintsException e) {
      throw ApiException.malformed(
          "The JSON nests more than " + MAX_DEPTH + " levels deep, or has an overlong token.");
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }

  public boolean has(String name) {
    return fields.hasNonNull(name) && !"".equals(fields.get(name).textValue());
  }

  public @Nullable String text(String name) {
    if (has(name) && !fields.get(name).isValueNode()) {
      throw ApiException.invalid("'" + name + "' must be a single value.");
    }
    return has(name) ? fields.get(name).asText() : null;
  }

  public List<String> texts(String name) {
    if (has(name)
        && !(fields.get(name).isArray()
            && fields.get(name).valueStream().allMatch(JsonNode::isTextual))) {
      throw ApiException.invalid("'" + name + "' must be an array of strings.");
    }
    return Json.strings(fields.path(name));
  }

  public @Nullable Long number(String name, long min) {
    String text = text(name);
    try {
      Long number = text == null ? null : Long.valueOf(text);
      if (number != null && number < min) {
        throw ApiException.invalid("'" + name + "' must be at least " + min + ".");
      }
      return number;
    } catch (NumberFormatException e) {
      throw ApiException.invalid("'" + name + "' must be a whole number.");
    }
  }

  public boolean flag(String name) {
    String text = Objects.requireNonNullElse(text(name), "false");
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw ApiException.invalid("'" + name + "' must be true or false.");
    }
    return Boolean.parseBoolean(text);
  }

  public @Nullable Instant time(String name) {
    String text = text(name);
    try {
      return text == null ? null : Timestamps.parse(text, ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw ApiException.invalid("'" + name + "' must be a time such as 2022-01-01T00:00:00Z.");
    }
  }

  public void atMostOne(String... names) {
    if (Stream.of(names).filter(this::has).count() > 1) {
      throw ApiException.invalid("Give only one of " + String.join(", ", names) + ".");
    }
  }

  /** Returns the values of some fields, to tell whether two requests ask for the same. */
  public String digest(String... names) {
    return Stream.of(names)
        .map(name -> has(name) ? fields.get(name).toString() : "")
        .collect(Collectors.joining(","));
  }
}
