package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.io.Serializable;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads dates and timestamps by the user's patterns. Without one, only text that starts with the
 * year is read, because 01/02/2024 could be either of two days.
 */
final class TimeFormats implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern YEAR_FIRST = Pattern.compile("^(\\d{4})([/.])(\\d{1,2})\\2");
  private static final Map<DataType, String> OPTIONS =
      Map.of(
          PrimitiveType.DATE, "dateFormat",
          PrimitiveType.TIMESTAMP, "timestampFormat",
          PrimitiveType.TIMESTAMP_NTZ, "timestampNTZFormat");

  private final HashMap<DataType, String> patterns = new HashMap<>();
  private final Locale locale;
  private final ZoneId zone;
  private transient @Nullable Map<String, DateTimeFormatter> compiled;

  TimeFormats(CopyOptions options, Locale locale, ZoneId sessionZone) {
    this.locale = locale;
    this.zone =
        options.parsed("a zone such as Europe/Berlin", ZoneId::of, "timeZone").orElse(sessionZone);
    for (DataType type :
        List.of(PrimitiveType.DATE, PrimitiveType.TIMESTAMP, PrimitiveType.TIMESTAMP_NTZ)) {
      options
          .parsed(
              "a pattern such as " + example(type),
              pattern -> {
                var unused = compile(pattern);
                return pattern;
              },
              option(type))
          .ifPresent(pattern -> patterns.put(type, pattern));
    }
    // Flink's TIMESTAMP is the one without a zone, and its users reach for this name.
    Optional.ofNullable(patterns.get(PrimitiveType.TIMESTAMP))
        .ifPresent(pattern -> patterns.putIfAbsent(PrimitiveType.TIMESTAMP_NTZ, pattern));
  }

  static boolean isTime(DataType type) {
    return OPTIONS.containsKey(type);
  }

  /** Returns the epoch day or microseconds, or null if the text is not exactly such a value. */
  @Nullable Object parse(DataType type, String text) {
    String pattern = patterns.get(type);
    try {
      ZonedDateTime time = pattern == null ? standard(type, text) : patterned(type, text, pattern);
      if (time == null) {
        return null;
      } else if (type != PrimitiveType.DATE) {
        return Timestamps.micros(time.toInstant());
      }
      return time.toLocalTime().equals(LocalTime.MIDNIGHT)
          ? Math.toIntExact(time.toLocalDate().toEpochDay())
          : null;
    } catch (DateTimeException | ArithmeticException e) {
      return null;
    }
  }

  /** Returns the remedy for text that {@link #parse} refused. */
  String advice(DataType type, String text) {
    String pattern = patterns.get(type);
    String limit = "";
    if (type == PrimitiveType.DATE && text.contains(":")) {
      limit = "A date has no time of day. ";
    } else if (type == PrimitiveType.TIMESTAMP_NTZ && text.matches(".*:[\\d.]+ ?[-+Z].*")) {
      limit = "Only TIMESTAMP_LTZ takes a time zone. ";
    }
    return limit
        + (pattern == null
            ? "Put the year first, or give the form, such as FORMAT_OPTIONS ('%s' = '%s')."
                .formatted(option(type), example(type))
            : "Correct it, or the pattern '%s'.".formatted(pattern));
  }

  private @Nullable ZonedDateTime standard(DataType type, String text) {
    String dashed = YEAR_FIRST.matcher(text).replaceFirst("$1-$3-");
    if (type == PrimitiveType.TIMESTAMP) {
      return Timestamps.parse(dashed, zone).atZone(zone);
    }
    Instant inUtc = Timestamps.parse(dashed, ZoneOffset.UTC);
    boolean namesZone = inUtc.equals(Timestamps.parse(dashed, ZoneOffset.MAX));
    return namesZone ? null : inUtc.atZone(ZoneOffset.UTC);
  }

  private @Nullable ZonedDateTime patterned(DataType type, String text, String pattern) {
    if (compiled == null) {
      compiled = new HashMap<>();
    }
    TemporalAccessor fields = compiled.computeIfAbsent(pattern, this::compile).parse(text);
    LocalTime time = fields.query(TemporalQueries.localTime());
    if (time == null
        && (fields.isSupported(ChronoField.HOUR_OF_AMPM)
            || fields.isSupported(ChronoField.MINUTE_OF_HOUR))) {
      // 'hh' without 'a' does not tell the hour.
      return null;
    }
    // Only the offset tells apart the two hours that share a name when summer time ends.
    ZoneOffset offset = fields.query(TemporalQueries.offset());
    ZoneId named = offset == null ? fields.query(TemporalQueries.zone()) : offset;
    if (named != null && type == PrimitiveType.TIMESTAMP_NTZ) {
      return null;
    }
    return LocalDate.from(fields)
        .atTime(time == null ? LocalTime.MIDNIGHT : time)
        .atZone(type != PrimitiveType.TIMESTAMP ? ZoneOffset.UTC : named == null ? zone : named);
  }

  private DateTimeFormatter compile(String pattern) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        // A strict formatter reads 'yyyy' only together with an era.
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(locale)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  private static String option(DataType type) {
    return Objects.requireNonNull(OPTIONS.get(type));
  }

  private static String example(DataType type) {
    return type == PrimitiveType.DATE ? "d/M/yyyy" : "d/M/yyyy H:mm:ss";
  }
}
