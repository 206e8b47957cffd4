package dev.flinkdelta.sink.internal.debezium;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;

/** How Debezium spells single values. */
public final class DebeziumValues {
  private static final String PLACEHOLDER = "__debezium_unavailable_value";
  private static final String BINARY_PLACEHOLDER =
      Base64.getEncoder().encodeToString(PLACEHOLDER.getBytes(UTF_8));
  private static final String NUMBERS_PLACEHOLDER =
      Arrays.toString(PLACEHOLDER.getBytes(UTF_8)).replace(" ", "");

  /** What PostgreSQL's infinite timestamps become, as every engine can read these. */
  private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");

  private static final Instant LATEST = Instant.parse("9999-12-31T23:59:59.999999Z");

  /** Debezium writes infinity as a number close to the end of 64 bits, in any unit. */
  private static final long INFINITE = 9_223_372_036_800_000_000L;

  /** The most digits that a PostgreSQL NUMERIC has on either side of its point. */
  private static final int MAX_DIGITS = 131_072;

  private DebeziumValues() {}

  /** Tells whether a value stands for a large one that an update in PostgreSQL did not change. */
  public static boolean isPlaceholder(JsonNode value) {
    if (value.isArray()) {
      return value.size() == 1
          ? isPlaceholder(value.get(0))
          : value.size() == PLACEHOLDER.length() && value.toString().equals(NUMBERS_PLACEHOLDER);
    }
    String text = value.textValue();
    return PLACEHOLDER.equals(text) || BINARY_PLACEHOLDER.equals(text);
  }

  /** Tells quickly whether a row's text may have a placeholder. */
  public static boolean mayHavePlaceholder(String json) {
    return Stream.of(PLACEHOLDER, BINARY_PLACEHOLDER, NUMBERS_PLACEHOLDER).anyMatch(json::contains);
  }

  static BigDecimal decimal(String base64, int scale) {
    return new BigDecimal(new BigInteger(Base64.getDecoder().decode(base64)), scale);
  }

  static BigDecimal variableScale(JsonNode value) {
    return decimal(value.path("value").asText(), value.path("scale").asInt());
  }

  static String plainText(BigDecimal number) {
    if (Math.abs((long) number.scale()) > MAX_DIGITS) {
      throw new ArithmeticException("too many digits");
    }
    return number.toPlainString();
  }

  static long microsOfMillis(long millis) {
    return isInfinite(millis) ? millis : Math.multiplyExact(millis, 1000);
  }

  static TimestampData timestamp(long micros) {
    return isInfinite(micros)
        ? TimestampData.fromInstant(micros < 0 ? EARLIEST : LATEST)
        : FlinkValues.fromMicros(micros);
  }

  static Instant instant(String text) {
    return switch (text) {
      case "infinity" -> LATEST;
      case "-infinity" -> EARLIEST;
      default -> OffsetDateTime.parse(text).toInstant();
    };
  }

  static boolean isInfinite(long number) {
    return number >= INFINITE || number <= -INFINITE;
  }

  /** Spells a time as the databases do. In MySQL it may be negative, or longer than a day. */
  public static String time(long nanos) {
    Duration time = Duration.ofNanos(nanos).abs();
    String seconds =
        String.format(
            Locale.ROOT,
            "%s%02d:%02d:%02d",
            nanos < 0 ? "-" : "",
            time.toHours(),
            time.toMinutesPart(),
            time.toSecondsPart());
    int micros = time.toNanosPart() / 1000;
    return micros == 0 ? seconds : seconds + String.format(Locale.ROOT, ".%06d", micros);
  }
}
