package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.Optional;

/**
 * Moves the WITH that Spark allows before INSERT, MERGE, UPDATE and DELETE to the statement's
 * queries, which is where Flink allows it.
 */
final class LeadingWith {
  private LeadingWith() {}

  static Optional<String> distribute(Tokens sql) {
    if (!sql.sees("WITH")) {
      return Optional.empty();
    }
    String with =
        sql.until(
                "SELECT", "INSERT INTO", "INSERT OVERWRITE", "MERGE INTO", "DELETE FROM", "UPDATE")
            .rest();
    if (!sql.peek(-1).is(")") || sql.atEnd() || sql.sees("SELECT")) {
      return Optional.empty();
    } else if (sql.sees("INSERT")) {
      return Optional.of(sql.until("SELECT", "VALUES").rest() + " " + with + " " + sql.rest());
    } else if (!sql.sees("MERGE")) {
      return Optional.of(inSubqueries(with, sql));
    }
    String target = sql.until("USING").rest();
    sql.expect("USING");
    String alias = SqlText.name(DmlStatement.lastName(sql.fork().until("ON")));
    return Optional.of(
        "%s USING (%s SELECT * FROM %s) AS %s %s"
            .formatted(target, with, sql.expression("ON"), alias, inSubqueries(with, sql)));
  }

  private static String inSubqueries(String with, Tokens sql) {
    StringBuilder out = new StringBuilder(sql.until("(").rest());
    while (!sql.atEnd()) {
      Tokens inner = sql.parenthesized();
      out.append('(');
      if (inner.sees("SELECT")) {
        out.append(with).append(' ').append(inner.rest());
      } else if (inner.sees("WITH")) {
        out.append(with).append(" SELECT * FROM (").append(inner.rest()).append(')');
      } else {
        out.append(inSubqueries(with, inner));
      }
      out.append(") ").append(sql.until("(").rest());
    }
    return out.toString();
  }
}
