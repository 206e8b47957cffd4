package dev.flinkdelta.core.internal.sql;

import static dev.flinkdelta.core.internal.types.PrimitiveType.DATE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP;

import dev.flinkdelta.core.internal.sql.ExpressionScanner.Kind;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.util.List;

/** Adds intervals to dates and timestamps. Days and months follow the session's calendar. */
record TimeArithmetic(Casts casts) {
  /** Reads what follows INTERVAL, in Spark's or Flink's spelling. */
  static Interval readInterval(ExpressionScanner tokens) {
    StringBuilder text = new StringBuilder(tokens.accept("-") ? "-" : "");
    do {
      text.append(tokens.take().text()).append(' ');
      if (tokens.peek().kind() != Kind.WORD || !Interval.isUnit(tokens.peek().text())) {
        break;
      }
      text.append(tokens.take().text()).append(' ');
    } while (tokens.peek().kind() == Kind.NUMBER || tokens.peek().kind() == Kind.STRING);
    if (tokens.accept("(")) {
      tokens.take(); // Flink's precision, as in DAY(3).
      tokens.expect(")");
    }
    return interval(text.toString());
  }

  static Interval interval(String text) {
    return Interval.parse(text)
        .orElseThrow(
            () ->
                new IllegalArgumentException("the interval " + text.strip() + " is not supported"));
  }

  /** Returns a time plus so many times an interval. */
  Term add(Term time, Term count, Interval unit) {
    boolean staysDate = time.type() == DATE && unit.isWholeDays();
    DataType type =
        staysDate || time.type() == PrimitiveType.TIMESTAMP_NTZ ? time.type() : TIMESTAMP;
    if (!Casts.isTime(time.type()) && time.type() != PrimitiveType.STRING) {
      throw new IllegalArgumentException("an interval cannot be added to " + time.type());
    }
    return Term.strict(
        type,
        List.of(casts.cast(time, type), casts.cast(count, PrimitiveType.LONG)),
        values -> {
          long times = (Long) values[1];
          long months = Math.multiplyExact(times, unit.months());
          long micros = Math.multiplyExact(times, unit.micros());
          long days = micros / Timestamps.MICROS_PER_DAY;
          Object moved =
              months == 0 && days == 0
                  ? values[0]
                  : casts.fromLocal(
                      type, casts.toLocal(type, values[0]).plusMonths(months).plusDays(days));
          return staysDate
              ? moved
              : (Object) Math.addExact((Long) moved, micros % Timestamps.MICROS_PER_DAY);
        });
  }
}
