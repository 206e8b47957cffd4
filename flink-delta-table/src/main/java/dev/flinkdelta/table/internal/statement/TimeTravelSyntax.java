package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;

/** {@code VERSION AS OF n} and {@code TIMESTAMP AS OF 'time'}, in all of Spark's spellings. */
final class TimeTravelSyntax {
  private static final String[] VERSION = {
    "VERSION AS OF", "FOR VERSION AS OF", "SYSTEM_VERSION AS OF", "FOR SYSTEM_VERSION AS OF"
  };
  private static final String[] TIMESTAMP = {
    "TIMESTAMP AS OF", "FOR TIMESTAMP AS OF", "SYSTEM_TIME AS OF", "FOR SYSTEM_TIME AS OF"
  };

  private TimeTravelSyntax() {}

  static boolean isNext(Tokens sql) {
    return sql.sees(VERSION) || sql.sees(TIMESTAMP);
  }

  static PointInTime read(Tokens sql, Session session) {
    if (sql.accept(VERSION)) {
      Tokens number = sql.peek().kind() == Token.Kind.STRING ? Tokens.of(sql.string()) : sql;
      PointInTime version = new PointInTime.Version(number.integer());
      requireNoArithmetic(number, "a plain version");
      return version;
    }
    if (!sql.accept(TIMESTAMP)) {
      throw sql.expected("VERSION AS OF or TIMESTAMP AS OF");
    }
    ZonedDateTime time = base(sql, session).atZone(session.zone());
    while (sql.accept("+ INTERVAL", "- INTERVAL")) {
      long sign = sql.peek(-2).is("-") ? -1 : 1;
      // Flink quotes the number; Spark may quote nothing, or the unit too.
      Tokens amount = sql.peek().kind() == Token.Kind.STRING ? Tokens.of(sql.string()) : sql;
      long count = amount.integer();
      try {
        time = time.plus(sign * count, unit(amount.atEnd() ? sql : amount));
      } catch (DateTimeException | ArithmeticException e) {
        throw new DeltaException("An interval of " + count + " leads out of the calendar.");
      }
    }
    requireNoArithmetic(sql, "a time or an INTERVAL");
    return new PointInTime.Time(time.toInstant());
  }

  private static Instant base(Tokens sql, Session session) {
    if (sql.accept("CURRENT_TIMESTAMP ( )", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP", "NOW ( )")) {
      return Instant.now();
    }
    sql.accept("TIMESTAMP", "DATE");
    if (sql.peek().kind() != Token.Kind.STRING) {
      throw sql.expected("a time such as '2024-01-15 10:00:00' or NOW() - INTERVAL '1' HOUR");
    }
    return PointInTime.parse(sql.string(), session.zone()).instant();
  }

  private static ChronoUnit unit(Tokens sql) {
    for (ChronoUnit unit : EnumSet.range(ChronoUnit.SECONDS, ChronoUnit.YEARS)) {
      if (sql.accept(unit.name(), unit.name().substring(0, unit.name().length() - 1))) {
        if (sql.sees("(")) {
          sql.parenthesized(); // Flink's precision, as in DAY(3)
        }
        return unit;
      }
    }
    throw sql.expected("SECOND, MINUTE, HOUR, DAY, WEEK, MONTH or YEAR");
  }

  private static void requireNoArithmetic(Tokens sql, String what) {
    if (sql.sees("+", "-", "*", "/")) {
      throw sql.expected(what + " with no arithmetic");
    }
  }
}
