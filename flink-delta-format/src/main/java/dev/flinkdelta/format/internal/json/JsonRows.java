package dev.flinkdelta.format.internal.json;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalAmount;
import java.util.Base64;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.flink.types.Row;
import org.apache.flink.types.variant.Variant;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows that a query collects as JSON, one object a line, without losing precision.
 *
 * <p>Decimals are strings, bytes are base64, and map entries are sorted by key, so that equal rows
 * give equal text.
 */
public final class JsonRows {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd'T'HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 6, 9, true)
          .toFormatter(Locale.ROOT);

  private JsonRows() {}

  /** Returns a row, or any value in one, as compact JSON. */
  public static String format(@Nullable Object value) {
    if (value == null) {
      return "null";
    }
    String text = asString(value);
    return text != null ? quote(text) : unquoted(value);
  }

  /** Returns the content of the JSON string that stands for the value, if a string does. */
  private static @Nullable String asString(@Nullable Object value) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof Number number) {
      return Double.isFinite(number.doubleValue()) ? null : number.toString();
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    } else if (value instanceof Instant time) {
      return TIMESTAMP.format(time.atOffset(ZoneOffset.UTC)) + "Z";
    } else if (value instanceof LocalDateTime time) {
      return TIMESTAMP.format(time);
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof TemporalAccessor || value instanceof TemporalAmount) {
      return value.toString();
    }
    return null;
  }

  private static String unquoted(Object value) {
    if (value instanceof Number || value instanceof Boolean) {
      return value.toString();
    } else if (value instanceof Row row) {
      return struct(row);
    } else if (value instanceof Map<?, ?> map) {
      return map(map);
    } else if (value instanceof Collection<?> elements) {
      return array(elements.toArray());
    } else if (value.getClass().isArray()) {
      return array(value);
    }
    return Variants.format(value);
  }

  private static String struct(Row row) {
    Collection<String> names = row.getFieldNames(true);
    StringJoiner object = new StringJoiner(",", "{", "}");
    if (names == null) {
      for (int i = 0; i < row.getArity(); i++) {
        object.add(quote("f" + i) + ":" + format(row.getField(i)));
      }
    } else {
      for (String name : names) {
        object.add(quote(name) + ":" + format(row.getField(name)));
      }
    }
    return object.toString();
  }

  private static String map(Map<?, ?> map) {
    Map<String, String> sorted = new TreeMap<>();
    map.forEach(
        (key, value) -> {
          String text = asString(key);
          sorted.put(text != null ? text : format(key), format(value));
        });
    StringJoiner object = new StringJoiner(",", "{", "}");
    sorted.forEach((key, value) -> object.add(quote(key) + ":" + value));
    return object.toString();
  }

  private static String array(Object array) {
    StringJoiner elements = new StringJoiner(",", "[", "]");
    for (int i = 0; i < Array.getLength(array); i++) {
      elements.add(format(Array.get(array, i)));
    }
    return elements.toString();
  }

  private static String quote(String text) {
    StringBuilder quoted = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, quoted);
    return quoted.append('"').toString();
  }

  /** Loaded only for a value of no other kind, because Flink 2.0 has no variants. */
  private static final class Variants {
    private Variants() {}

    static String format(Object value) {
      return value instanceof Variant variant ? variant.toJson() : quote(value.toString());
    }
  }
}
