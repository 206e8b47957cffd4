package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.types.Timestamps;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The value of an INTERVAL literal: a number of months, or a length of time, but not both. */
public record Interval(int months, long micros) {
  private static final Pattern PART =
      Pattern.compile("\\s*([+-]?)\\s*(\\d{1,18}(?:\\.\\d{1,6})?)\\s*([A-Za-z]+)\\s*");
  private static final Map<String, Integer> MONTHS = Map.of("YEAR", 12, "QUARTER", 3, "MONTH", 1);
  private static final Map<String, Long> MICROS =
      Map.of(
          "WEEK", 7 * Timestamps.MICROS_PER_DAY,
          "DAY", Timestamps.MICROS_PER_DAY,
          "HOUR", 3_600_000_000L,
          "MINUTE", 60_000_000L,
          "SECOND", 1_000_000L,
          "MILLISECOND", 1_000L,
          "MICROSECOND", 1L);

  /** Tells whether a word is a unit, in the singular or the plural. */
  public static boolean isUnit(String word) {
    return MONTHS.containsKey(singular(word)) || MICROS.containsKey(singular(word));
  }

  /** Reads amounts with their units, such as {@code 1 day 12 hours}. */
  public static Optional<Interval> parse(String text) {
    BigDecimal months = BigDecimal.ZERO;
    BigDecimal micros = BigDecimal.ZERO;
    Matcher part = PART.matcher(text);
    int at = 0;
    do {
      if (!part.region(at, text.length()).lookingAt() || !isUnit(part.group(3))) {
        return Optional.empty();
      }
      BigDecimal amount = new BigDecimal(part.group(1) + part.group(2));
      String unit = singular(part.group(3));
      months = months.add(amount.multiply(BigDecimal.valueOf(MONTHS.getOrDefault(unit, 0))));
      micros = micros.add(amount.multiply(BigDecimal.valueOf(MICROS.getOrDefault(unit, 0L))));
      at = part.end();
    } while (at < text.length());
    try {
      return Optional.of(new Interval(months.intValueExact(), micros.longValueExact()))
          .filter(interval -> interval.months == 0 || interval.micros == 0);
    } catch (ArithmeticException tooLong) {
      return Optional.empty();
    }
  }

  public boolean isWholeDays() {
    return micros % Timestamps.MICROS_PER_DAY == 0;
  }

  private static String singular(String word) {
    String upper = word.toUpperCase(Locale.ROOT);
    return upper.endsWith("S") ? upper.substring(0, upper.length() - 1) : upper;
  }
}
