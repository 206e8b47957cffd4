package dev.flinkdelta.format.internal.read;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Locale;
import java.util.Map;
import java.util.TimeZone;

/**
 * Converts old dates from the Julian calendar that Spark 2 used, and that later versions use on
 * request, so that they show the same year, month, day and time as they did there.
 *
 * @param dates whether the file's dates and INT64 instants need it
 * @param int96 whether its INT96 instants do
 */
record CalendarRebase(boolean dates, boolean int96, ZoneId zone) {
  private static final String PREFIX = "org.apache.spark.";
  private static final long MILLIS_PER_DAY = 86_400_000;
  private static final long GREGORIAN_START = LocalDate.of(1582, 10, 15).toEpochDay();
  // Before 1900 the two Java time libraries also disagree on time zones.
  private static final long YEAR_1900 = -2_208_988_800_000_000L;

  /** Reads the markers in a footer. {@code zone} stands in for a writer that named none. */
  static CalendarRebase of(Map<String, String> footer, ZoneId zone) {
    String version = footer.get(PREFIX + "version");
    if (version == null) {
      return new CalendarRebase(false, false, zone);
    }
    boolean spark2 = version.startsWith("1.") || version.startsWith("2.");
    String written = footer.get(PREFIX + "timeZone");
    return new CalendarRebase(
        spark2 || footer.containsKey(PREFIX + "legacyDateTime"),
        spark2 || version.startsWith("3.0.") || footer.containsKey(PREFIX + "legacyINT96"),
        written == null ? zone : ZoneId.of(written, ZoneId.SHORT_IDS));
  }

  static int day(int day) {
    return day >= GREGORIAN_START
        ? day
        : (int)
            fields(day * MILLIS_PER_DAY, TimeZone.getTimeZone("UTC")).toLocalDate().toEpochDay();
  }

  long micros(long micros) {
    if (micros >= YEAR_1900) {
      return micros;
    }
    LocalDateTime local = fields(Math.floorDiv(micros, 1000), TimeZone.getTimeZone(zone));
    return local.atZone(zone).toEpochSecond() * 1_000_000 + Math.floorMod(micros, 1_000_000);
  }

  private static LocalDateTime fields(long millis, TimeZone zone) {
    Calendar hybrid = new GregorianCalendar(zone, Locale.ROOT);
    hybrid.setTimeInMillis(millis);
    int year = hybrid.get(Calendar.YEAR);
    // The day is added and not set, since some Julian years have a 29 February that Gregorian ones
    // lack.
    return LocalDate.of(
            hybrid.get(Calendar.ERA) == GregorianCalendar.BC ? 1 - year : year,
            hybrid.get(Calendar.MONTH) + 1,
            1)
        .plusDays(hybrid.get(Calendar.DAY_OF_MONTH) - 1L)
        .atTime(
            hybrid.get(Calendar.HOUR_OF_DAY),
            hybrid.get(Calendar.MINUTE),
            hybrid.get(Calendar.SECOND));
  }
}
