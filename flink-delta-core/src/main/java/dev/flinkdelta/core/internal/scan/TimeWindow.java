package dev.flinkdelta.core.internal.scan;

import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.sql.Derivation;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Narrows down a date or timestamp by the partition values that were generated from it.
 *
 * <p>The log does not say in which session time zone a writer computed those values, and each file
 * may have another. So wherever a zone takes part, the window is wide enough for any zone. It then
 * keeps a neighbouring partition, whose files the statistics reject.
 */
final class TimeWindow {
  private static final Duration LARGEST_OFFSET =
      Duration.ofSeconds(ZoneOffset.MAX.getTotalSeconds());

  /** Zones have skipped and repeated as much as a day. */
  private static final Duration LARGEST_JUMP = Duration.ofDays(1);

  /** Before this year, writers disagree on the calendar. */
  private static final int FIRST_YEAR = 1900;

  private static final int LAST_YEAR = 9999;
  private static final List<String> LETTERS = List.of("yyyy", "MM", "dd", "HH");
  private static final List<ChronoUnit> UNITS =
      List.of(ChronoUnit.YEARS, ChronoUnit.MONTHS, ChronoUnit.DAYS, ChronoUnit.HOURS);
  private static final Pattern PATTERN =
      Pattern.compile("(?:(yyyy|MM|dd|HH|mm|ss)(?!\\1)[-/:. _]*)+");

  private final DataType type;

  /** The year, month, day and hour on the writer's clock, as far as they are known. */
  private final @Nullable Integer[] fields = new Integer[LETTERS.size()];

  /**
   * The same from {@code date_format} of a source without a zone. It first puts its argument into
   * the writer's zone, where a skipped time moves forward.
   */
  private final @Nullable Integer[] movedFields = new Integer[LETTERS.size()];

  private LocalDateTime from = LocalDateTime.MIN;
  private LocalDateTime until = LocalDateTime.MAX;

  /** Starts with nothing known of a source column of this type. */
  TimeWindow(DataType type) {
    this.type = type;
  }

  static boolean isTime(DataType type) {
    return type == PrimitiveType.DATE
        || type == PrimitiveType.TIMESTAMP
        || type == PrimitiveType.TIMESTAMP_NTZ;
  }

  /** Takes one partition value, which was parsed in UTC. */
  void add(Derivation derivation, DataType partitionType, Object value) {
    Derivation.Kind kind = derivation.kind();
    String argument = derivation.argument();
    int seen = derivation.ofDate() ? LETTERS.indexOf("HH") : LETTERS.size();
    if (kind == Derivation.Kind.FIELD
        && partitionType == PrimitiveType.INTEGER
        && LETTERS.indexOf(argument) < seen) {
      fields[LETTERS.indexOf(argument)] = (Integer) value;
    } else if (kind == Derivation.Kind.FORMAT && value instanceof String text) {
      addFormatted(argument, text, seen);
    } else if (isTime(partitionType) && kind == Derivation.Kind.COPY) {
      addStart(partitionType, value, derivation.ofDate() ? "DAY" : "SECOND");
    } else if (isTime(partitionType) && kind == Derivation.Kind.TRUNCATE) {
      String unit = argument.toUpperCase(Locale.ROOT);
      addStart(
          partitionType,
          value,
          derivation.ofDate() && unit.matches("HOUR|MINUTE|SECOND") ? "DAY" : unit);
    }
  }

  private void addFormatted(String pattern, String text, int seen) {
    if (text.length() != pattern.length() || !PATTERN.matcher(pattern).matches()) {
      return;
    }
    for (int i = 0; i < seen; i++) {
      int at = pattern.indexOf(LETTERS.get(i));
      String digits = at < 0 ? "" : text.substring(at, at + LETTERS.get(i).length());
      if (digits.matches("[0-9]+")) {
        (type == PrimitiveType.TIMESTAMP ? fields : movedFields)[i] = Integer.valueOf(digits);
      }
    }
  }

  /** Takes the start of the unit that the source is in. */
  private void addStart(DataType partitionType, Object value, String unit) {
    LocalDateTime start =
        partitionType == PrimitiveType.DATE
            ? LocalDate.ofEpochDay((Integer) value).atStartOfDay()
            : Timestamps.dateTime((Long) value);
    if (start.getYear() < FIRST_YEAR || start.getYear() > LAST_YEAR) {
      return;
    }
    // A TIMESTAMP may be stored as an instant or on the writer's clock, so its month is not known.
    boolean zoned = partitionType == PrimitiveType.TIMESTAMP;
    LocalDateTime end =
        switch (unit) {
          case "YEAR", "YYYY", "YY" -> zoned ? start.plusDays(366) : start.plusYears(1);
          case "QUARTER" -> zoned ? start.plusDays(92) : start.plusMonths(3);
          case "MONTH", "MON", "MM" -> zoned ? start.plusDays(31) : start.plusMonths(1);
          case "WEEK" -> start.plusWeeks(1);
          case "DAY", "DD" -> start.plusDays(1);
          case "HOUR", "MINUTE", "SECOND" -> start.plusHours(1);
          default -> null;
        };
    if (end != null && zoned) {
      narrow(
          start
              .minus(LARGEST_OFFSET)
              .minus(type == PrimitiveType.TIMESTAMP ? Duration.ZERO : LARGEST_JUMP),
          end.plus(LARGEST_JUMP));
    } else if (end != null) {
      narrowOnClock(start, end);
    }
  }

  private void narrowOnClock(LocalDateTime start, LocalDateTime end) {
    Duration offset = type == PrimitiveType.TIMESTAMP ? LARGEST_OFFSET : Duration.ZERO;
    narrow(start.minus(offset), end.plus(offset));
  }

  private void narrow(LocalDateTime start, LocalDateTime end) {
    from = start.isAfter(from) ? start : from;
    until = end.isBefore(until) ? end : until;
  }

  /** Returns the bounds of the source, which is known not to be NULL. */
  Bounds bounds() {
    addFields(fields, Duration.ZERO);
    addFields(movedFields, LARGEST_JUMP);
    if (from.equals(LocalDateTime.MIN) || !from.isBefore(until)) {
      return new Bounds(null, null, false, true);
    }
    return new Bounds(valueOf(from), valueOf(until.minus(1, ChronoUnit.MICROS)), false, true);
  }

  /** A month says nothing without its year, nor a day without its month. */
  private void addFields(@Nullable Integer[] values, Duration moved) {
    int[] known = {0, 1, 1, 0};
    int count = 0;
    for (Integer field : values) {
      if (field == null) {
        break;
      }
      known[count++] = field;
    }
    if (count == 0 || known[0] < FIRST_YEAR || known[0] > LAST_YEAR) {
      return;
    }
    try {
      LocalDateTime start = LocalDateTime.of(known[0], known[1], known[2], known[3], 0);
      narrowOnClock(start.minus(moved), start.plus(1, UNITS.get(count - 1)));
    } catch (DateTimeException noSuchDay) {
      // Such values cannot have been generated, so they say nothing.
    }
  }

  private Object valueOf(LocalDateTime time) {
    if (type == PrimitiveType.DATE) {
      return Math.toIntExact(time.toLocalDate().toEpochDay());
    }
    return Timestamps.micros(time.toInstant(ZoneOffset.UTC));
  }
}
