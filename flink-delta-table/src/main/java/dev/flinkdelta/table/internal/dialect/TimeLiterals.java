package dev.flinkdelta.table.internal.dialect;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.sql.Interval;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.table.internal.sql.RepeatedHour;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Writes times and intervals in the few forms that Flink reads correctly. */
final class TimeLiterals {
  private static final Pattern PLAIN =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,9})?");

  /** Flink takes two digits in an interval, and three if the literal says so. */
  private static final int MAX_DAYS = 999;

  private TimeLiterals() {}

  static boolean isPlain(String timestamp) {
    return PLAIN.matcher(timestamp).matches();
  }

  /**
   * Returns a time as the zone's wall clock shows it, since Flink cannot plan a join that has a
   * TIMESTAMP_LTZ constant. Only a time that the clock shows twice is given as an instant.
   */
  static Optional<String> timestamp(String text, ZoneId zone) {
    try {
      Instant instant = Timestamps.parse(text, zone);
      return Optional.of(
          RepeatedHour.constant(instant, zone)
              .orElseGet(() -> SqlText.timestamp(LocalDateTime.ofInstant(instant, zone))));
    } catch (DateTimeException notATime) {
      return Optional.empty();
    }
  }

  /** Returns the date and time as they are written, whatever offset follows them. */
  static Optional<String> wallClock(String text) {
    return timestamp(
        text.replaceFirst("(?<=:\\d\\d|\\.\\d{1,9}) ?(Z|UTC|[+-][\\d:]+)$", ""), ZoneOffset.UTC);
  }

  static String interval(Interval interval) {
    int months = interval.months();
    if (months != 0) {
      return Math.abs(months) < 100
          ? "INTERVAL '" + months + "' MONTH"
          : "(INTERVAL '1' MONTH * " + months + ")";
    } else if (interval.micros() % 1000 != 0) {
      throw new DeltaException("Flink's intervals are whole milliseconds. Round the INTERVAL.");
    }
    long millis = interval.micros() / 1000;
    Duration length = Duration.ofMillis(Math.abs(millis));
    String days = (millis < 0 ? "-" : "") + length.toDays();
    if (length.toDays() > MAX_DAYS) {
      return interval.isWholeDays()
          ? "(INTERVAL '1' DAY * " + days + ")"
          : "(INTERVAL '0.001' SECOND * " + millis + ")";
    }
    return interval.isWholeDays()
        ? "INTERVAL '" + days + "' DAY(3)"
        : String.format(
            Locale.ROOT,
            "INTERVAL '%s %02d:%02d:%02d.%03d' DAY(3) TO SECOND(3)",
            days,
            length.toHoursPart(),
            length.toMinutesPart(),
            length.toSecondsPart(),
            length.toMillisPart());
  }
}
