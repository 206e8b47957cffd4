package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.command.PointInTime;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;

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
    sql.accept("TIMESTAMP", "DATE");
    String literal = "a time in quotes, such as '2024-01-15 10:00:00',";
    if (sql.peek().kind() != Token.Kind.STRING) {
      throw sql.expected(literal);
    }
    PointInTime time = PointInTime.parse(sql.string(), session.zone());
    requireNoArithmetic(sql, literal);
    return time;
  }

  private static void requireNoArithmetic(Tokens sql, String what) {
    if (sql.sees("+", "-", "*", "/")) {
      throw sql.expected(what + " with no arithmetic");
    }
  }
}
