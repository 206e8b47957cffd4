package dev.flinkdelta.core.internal.types;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Dates and times, as logs hold them and as people type them. */
public final class Timestamps {
  public static final long MICROS_PER_DAY = 86_400_000_000L;

  private static final long JULIAN_DAY_OF_EPOCH = 2_440_588;
  private static final Pattern TEXT =
      Pattern.compile(
          "([+-]?\\d{4,6})-(\\d{1,2})-(\\d{1,2})"
              + "(?:[Tt ]\\s*(\\d{1,2}):(\\d{1,2})(?::(\\d{1,2})(?:[.,](\\d{1,9}))?)?"
              + "\\s*([Zz]|[+-][\\d:]{1,8}|[A-Za-z][\\w/+:-]+)?)?");

  private Timestamps() {}

  /**
   * Parses a date with an optional time, fraction and offset or zone.
   *
   * @param zone applies when the text names none
   * @throws DateTimeException if the text is no such thing
   */
  public static Instant parse(String text, ZoneId zone) {
    Matcher m = match(text);
    String fraction = m.group(7) == null ? "" : m.group(7);
    int nanos = Integer.parseInt(fraction + "0".repeat(9 - fraction.length()));
    String named = m.group(8);
    ZoneId applied = named == null ? zone : named.equals("z") ? ZoneOffset.UTC : ZoneId.of(named);
    return date(m)
        .atTime(number(m, 4), number(m, 5), number(m, 6), nanos)
        .atZone(applied)
        .toInstant();
  }

  /** Parses a date into its epoch day. */
  public static int parseDate(String text) {
    return Math.toIntExact(date(match(text)).toEpochDay());
  }

  public static long micros(Instant instant) {
    return Math.addExact(
        Math.multiplyExact(instant.getEpochSecond(), 1_000_000L), instant.getNano() / 1000);
  }

  /** Reads Parquet's INT96: the nanoseconds of the day, then the Julian day. */
  public static long microsOfInt96(ByteBuffer value) {
    long microsOfDay = Math.floorDiv(value.order(ByteOrder.LITTLE_ENDIAN).getLong(), 1000L);
    return (value.getInt() - JULIAN_DAY_OF_EPOCH) * MICROS_PER_DAY + microsOfDay;
  }

  public static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** Returns the wall-clock time in UTC, which is also the value of a timestamp without zone. */
  public static LocalDateTime dateTime(long micros) {
    return LocalDateTime.ofInstant(instant(micros), ZoneOffset.UTC);
  }

  private static Matcher match(String text) {
    Matcher matcher = TEXT.matcher(text.strip());
    if (!matcher.matches()) {
      throw new DateTimeException(
          "'" + text + "' is not like 2024-01-15, 2024-01-15 10:00:00 or 2024-01-15T10:00:00Z");
    }
    return matcher;
  }

  private static LocalDate date(Matcher m) {
    return LocalDate.of(number(m, 1), number(m, 2), number(m, 3));
  }

  private static int number(Matcher m, int group) {
    return m.group(group) == null ? 0 : Integer.parseInt(m.group(group));
  }
}
