package dev.flinkdelta.rows.internal.partition;

import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.ERA;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * Reads the time of a partition from its values. The reading is strict, because a partition that
 * passes for an old time is deleted.
 */
public final class PartitionTimes {
  private static final DateTimeFormatter DEFAULT_FORMAT = defaultFormat();

  /** The fields that can name a period, the finest first. */
  private static final List<ChronoField> PERIODS =
      List.of(MINUTE_OF_HOUR, HOUR_OF_DAY, DAY_OF_MONTH, MONTH_OF_YEAR, YEAR);

  /** The year, month or day that a partition stands for, or its time of day as both ends. */
  public record Period(LocalDateTime start, LocalDateTime end, ZoneId zone) {
    /** Adds on the wall clock, so that one day after a midnight is the next, in any season. */
    public Instant startPlus(Duration delay) {
      return instant(start.plus(delay));
    }

    public boolean hasEnded(Instant now) {
      return !instant(end).isAfter(now);
    }

    private Instant instant(LocalDateTime time) {
      return time.atZone(zone).withLaterOffsetAtOverlap().toInstant();
    }
  }

  private final @Nullable String pattern;
  private final DateTimeFormatter format;
  private final ZoneId zone;

  /**
   * Takes the pattern and the format from the options, or else from the table's plain properties,
   * where releases that did not know these options have left them.
   */
  public PartitionTimes(ReadableConfig options, Map<String, String> properties, ZoneId zone) {
    ReadableConfig plain = Configuration.fromMap(properties);
    this.pattern = setting(TimeOptions.TIME_PATTERN, options, plain).orElse(null);
    this.format =
        setting(TimeOptions.TIME_FORMAT, options, plain)
            .map(PartitionTimes::format)
            .orElse(DEFAULT_FORMAT);
    this.zone = zone;
  }

  /** Refuses a table none of whose partitions could have a time. */
  public void check(List<String> columns) {
    if (columns.isEmpty()) {
      throw new DeltaException(
          "It has no partitions, so nothing has a partition time. Partition it by a date or a time.");
    }
    if (pattern != null && (!pattern.contains("$") || fill(columns, name -> "") == null)) {
      throw ValidatedOptions.badValue(
          TimeOptions.TIME_PATTERN,
          pattern,
          "It must name partition columns, each after a $: " + String.join(", ", columns) + ".");
    }
  }

  /**
   * Returns a partition's period, unless its values are not a time.
   *
   * @param values by column name, in the table's order, as the log spells them
   */
  public Optional<Period> of(Map<String, @Nullable String> values) {
    String text =
        pattern == null
            ? values.values().stream().limit(1).filter(Objects::nonNull).findAny().orElse(null)
            : fill(values.keySet(), values::get);
    try {
      return text == null ? Optional.empty() : Optional.of(period(parse(text)));
    } catch (DateTimeException notATime) {
      return Optional.empty();
    }
  }

  private TemporalAccessor parse(String text) {
    return format.parse(format.equals(DEFAULT_FORMAT) ? text.replace('T', ' ') : text);
  }

  private Period period(TemporalAccessor parsed) {
    LocalDate date = parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (date == null) {
      int month = parsed.isSupported(MONTH_OF_YEAR) ? parsed.get(MONTH_OF_YEAR) : 1;
      date = LocalDate.of(parsed.get(YEAR), month, 1);
    }
    LocalDateTime start = time == null ? date.atStartOfDay() : date.atTime(time);
    ChronoField finest = PERIODS.stream().filter(parsed::isSupported).findFirst().orElseThrow();
    return new Period(
        start,
        time == null ? start.plus(1, finest.getBaseUnit()) : start,
        Objects.requireNonNullElse(parsed.query(TemporalQueries.zone()), zone));
  }

  private interface ValueLookup {
    @Nullable String of(String column);
  }

  /** Returns null if a name is no column's, or its value is NULL. Values are never searched. */
  private @Nullable String fill(Collection<String> columns, ValueLookup values) {
    String[] parts = Objects.requireNonNull(pattern).split("\\$", -1);
    StringBuilder text = new StringBuilder(parts[0]);
    for (String part : List.of(parts).subList(1, parts.length)) {
      String column =
          columns.stream()
              .filter(name -> part.regionMatches(true, 0, name, 0, name.length()))
              .max(Comparator.comparingInt(String::length))
              .orElse(null);
      String value = column == null ? null : values.of(column);
      if (column == null || value == null) {
        return null;
      }
      text.append(value).append(part, column.length(), part.length());
    }
    return text.toString();
  }

  private static Optional<String> setting(
      ConfigOption<String> option, ReadableConfig options, ReadableConfig plain) {
    return options.getOptional(option).or(() -> plain.getOptional(option));
  }

  private static DateTimeFormatter format(String letters) {
    try {
      // A strict formatter makes a year of `yyyy` only if it knows the era.
      DateTimeFormatter format =
          new DateTimeFormatterBuilder()
              .appendPattern(letters)
              .parseDefaulting(ERA, 1)
              .toFormatter(Locale.ROOT)
              .withResolverStyle(ResolverStyle.STRICT);
      checkReadsBack(format);
      return format;
    } catch (IllegalArgumentException | DateTimeException e) {
      throw ValidatedOptions.badValue(
          TimeOptions.TIME_FORMAT,
          letters,
          "Give the year and then finer parts, as in yyyyMMdd or yyyy-MM-dd HH:mm:ss.");
    }
  }

  /** Catches slips such as `YYYY`, `mm` for the month and `hh`, which would misread every value. */
  private static void checkReadsBack(DateTimeFormatter format) {
    TemporalAccessor parsed =
        format.parse(format.format(LocalDateTime.of(2021, 11, 23, 17, 45).atZone(ZoneOffset.UTC)));
    boolean coarserIsMissing = false;
    for (int i = PERIODS.size() - 1; i >= 0; i--) {
      if (coarserIsMissing && parsed.isSupported(PERIODS.get(i))) {
        throw new DateTimeException("A part is missing");
      }
      coarserIsMissing |= !parsed.isSupported(PERIODS.get(i));
    }
    if (!parsed.isSupported(YEAR)
        || (parsed.isSupported(ChronoField.HOUR_OF_AMPM) && !parsed.isSupported(HOUR_OF_DAY))) {
      throw new DateTimeException("A part is missing");
    }
  }

  private static DateTimeFormatter defaultFormat() {
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().appendValue(YEAR, 4);
    number(format.appendLiteral('-'), MONTH_OF_YEAR);
    number(format.appendLiteral('-'), DAY_OF_MONTH);
    number(format.optionalStart().appendLiteral(' '), HOUR_OF_DAY);
    number(format.optionalStart().appendLiteral(':'), MINUTE_OF_HOUR);
    number(format.optionalStart().appendLiteral(':'), SECOND_OF_MINUTE);
    return format
        .optionalStart()
        .appendFraction(NANO_OF_SECOND, 1, 9, true)
        .optionalEnd()
        .optionalStart()
        .appendOffsetId()
        .toFormatter(Locale.ROOT)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private static void number(DateTimeFormatterBuilder format, ChronoField field) {
    format.appendValue(field, 1, 2, SignStyle.NOT_NEGATIVE);
  }
}
