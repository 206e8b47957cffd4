package dev.flinkdelta.core.internal.text;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes and intervals as Delta's table properties spell them. */
public final class Quantities {
  private static final Pattern SIZE = Pattern.compile("(\\d+)\\s*(?:([kmgt])i?)?b?");
  private static final Pattern TERM =
      Pattern.compile("\\s*(\\d+)\\s+(week|day|hour|minute|second|millisecond|microsecond)s?");

  private Quantities() {}

  public static long parseBytes(String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    if (!size.matches() || Long.parseLong(size.group(1)) == 0) {
      throw new IllegalArgumentException("not a size: " + text);
    }
    int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
    return Math.multiplyExact(Long.parseLong(size.group(1)), 1L << shift);
  }

  /** Parses the forms that Spark reads too, such as "interval 1 day 12 hours" and "7 days". */
  public static Duration parseInterval(String text) {
    String terms = text.toLowerCase(Locale.ROOT).replaceFirst("^interval\\s", "");
    Matcher term = TERM.matcher(terms);
    Duration total = Duration.ZERO;
    int position = 0;
    do {
      if (!term.region(position, terms.length()).lookingAt()) {
        throw new IllegalArgumentException("not an interval: " + text);
      }
      ChronoUnit unit =
          switch (term.group(2)) {
            case "millisecond" -> ChronoUnit.MILLIS;
            case "microsecond" -> ChronoUnit.MICROS;
            default -> ChronoUnit.valueOf(term.group(2).toUpperCase(Locale.ROOT) + "S");
          };
      total = total.plus(unit.getDuration().multipliedBy(Long.parseLong(term.group(1))));
      position = term.end();
    } while (position < terms.length());
    return total;
  }
}
