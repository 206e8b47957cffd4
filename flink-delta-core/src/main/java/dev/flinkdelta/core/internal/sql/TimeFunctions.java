package dev.flinkdelta.core.internal.sql;

import static dev.flinkdelta.core.internal.types.PrimitiveType.DATE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.INTEGER;
import static dev.flinkdelta.core.internal.types.PrimitiveType.STRING;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** The functions on dates and timestamps, in the session's zone. */
final class TimeFunctions {
  /** The pattern letters that mean the same to Spark and to Java. */
  private static final Pattern FORMAT =
      Pattern.compile("(?:(?:yyyy|yy|MM?|dd?|HH?|mm?|ss?|S{1,6})(?![yS])|'[^']*'|[-/:. _])*");

  private TimeFunctions() {}

  static Optional<Term> find(Call call) {
    Casts casts = call.casts();
    return Optional.ofNullable(
        switch (call.name()) {
          case "year" -> part(call, LocalDateTime::getYear);
          case "quarter" -> part(call, time -> time.get(IsoFields.QUARTER_OF_YEAR));
          case "month" -> part(call, LocalDateTime::getMonthValue);
          case "weekofyear", "week" ->
              part(call, time -> time.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
          case "day", "dayofmonth" -> part(call, LocalDateTime::getDayOfMonth);
          case "dayofyear" -> part(call, LocalDateTime::getDayOfYear);
          case "dayofweek" -> part(call, time -> time.getDayOfWeek().getValue() % 7 + 1);
          case "hour" -> part(call, LocalDateTime::getHour);
          case "minute" -> part(call, LocalDateTime::getMinute);
          case "second" -> part(call, LocalDateTime::getSecond);
          case "date" -> casts.cast(call.only(), DATE);
          case "to_date" ->
              call.arguments().size() == 2 ? parseDate(call) : casts.cast(call.only(), DATE);
          case "add_months" ->
              new TimeArithmetic(casts)
                  .add(call.takes(2, 2).as(0, DATE), call.as(1, INTEGER), new Interval(1, 0));
          case "timestampadd" ->
              new TimeArithmetic(casts)
                  .add(
                      call.takes(3, 3).arguments().get(2),
                      call.as(1, INTEGER),
                      TimeArithmetic.interval("1 " + call.constant(0, STRING)));
          case "unix_micros" ->
              call.takes(1, 1).as(0, TIMESTAMP).map(PrimitiveType.LONG, value -> value);
          case "timestamp_micros" ->
              call.takes(1, 1).as(0, PrimitiveType.LONG).map(TIMESTAMP, value -> value);
          case "datediff" -> days(call, DATE, INTEGER, Math::subtractExact);
          case "date_add" -> days(call, INTEGER, DATE, Math::addExact);
          case "date_sub" -> days(call, INTEGER, DATE, Math::subtractExact);
          case "date_format" -> format(call.takes(2, 2));
          case "date_trunc" ->
              truncate(call.takes(2, 2).as(1, TIMESTAMP), call.constant(0, STRING), casts);
          case "trunc" -> truncate(call.takes(2, 2).as(0, DATE), call.constant(1, STRING), casts);
          case "current_timestamp", "now" ->
              Term.clock(TIMESTAMP, () -> Timestamps.micros(Instant.now()));
          case "current_date" ->
              Term.clock(DATE, () -> casts.fromLocal(DATE, LocalDateTime.now(casts.zone())));
          default -> null;
        });
  }

  private static Term part(Call call, Function<LocalDateTime, Integer> part) {
    Term time = Casts.isTime(call.only().type()) ? call.only() : call.as(0, TIMESTAMP);
    return time.map(INTEGER, value -> part.apply(call.casts().toLocal(time.type(), value)));
  }

  private static Term days(
      Call call, DataType second, DataType result, BinaryOperator<Integer> operator) {
    return Term.strict(
        result,
        List.of(call.takes(2, 2).as(0, DATE), call.as(1, second)),
        a -> operator.apply((Integer) a[0], (Integer) a[1]));
  }

  private static Term parseDate(Call call) {
    String pattern = (String) call.constant(1, STRING);
    if (!pattern.matches("(?:yyyy|MM|dd)(?:[-/._]?(?:yyyy|MM|dd)){2}")) {
      throw new IllegalArgumentException(
          "the to_date() pattern '" + pattern + "' is not supported");
    }
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern(pattern.replace('y', 'u'), Locale.US)
            .withResolverStyle(ResolverStyle.STRICT);
    return call.text(0)
        .map(DATE, text -> Math.toIntExact(LocalDate.parse((String) text, format).toEpochDay()));
  }

  private static Term format(Call call) {
    String pattern = (String) call.constant(1, STRING);
    if (pattern.length() > 100 || !FORMAT.matcher(pattern).matches()) {
      throw new IllegalArgumentException(
          "the date_format() pattern '" + pattern + "' is not supported");
    }
    DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern, Locale.US);
    return call.as(0, TIMESTAMP)
        .map(STRING, value -> format.format(call.casts().toLocal(TIMESTAMP, value)));
  }

  private static Term truncate(Term time, Object unit, Casts casts) {
    String name = unit.toString().toUpperCase(Locale.ROOT);
    name = name.equals("DD") ? "DAY" : name;
    if (time.type() == TIMESTAMP && Set.of("DAY", "HOUR", "MINUTE", "SECOND").contains(name)) {
      // Zoned, so that the hour which a clock change repeats keeps its offset.
      ChronoUnit step = ChronoUnit.valueOf(name + "S");
      return time.map(
          TIMESTAMP,
          value ->
              Timestamps.micros(
                  ZonedDateTime.ofInstant(Timestamps.instant((Long) value), casts.zone())
                      .truncatedTo(step)
                      .toInstant()));
    }
    UnaryOperator<LocalDate> first =
        switch (name) {
          case "YEAR", "YYYY", "YY" -> date -> date.withDayOfYear(1);
          case "QUARTER" -> date -> date.with(IsoFields.DAY_OF_QUARTER, 1);
          case "MONTH", "MON", "MM" -> date -> date.withDayOfMonth(1);
          case "WEEK" -> date -> date.with(DayOfWeek.MONDAY);
          default ->
              throw new IllegalArgumentException(
                  "truncating a " + time.type() + " to '" + unit + "' is not supported");
        };
    return time.map(
        time.type(),
        value ->
            casts.fromLocal(
                time.type(),
                first.apply(casts.toLocal(time.type(), value).toLocalDate()).atStartOfDay()));
  }
}
