package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.table.internal.change.ClauseEffect.Kind;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One {@code WHEN ... THEN ...} of a MERGE.
 *
 * @param values null for {@code *}; in an INSERT without a column list, their columns are empty
 */
public record Clause(
    When when, @Nullable String condition, Kind kind, @Nullable List<Assignment> values) {
  /** Which side of the join a row comes from, with its name in the history. */
  public enum When {
    MATCHED("matchedPredicates"),
    NOT_MATCHED("notMatchedPredicates"),
    NOT_MATCHED_BY_SOURCE("notMatchedBySourcePredicates");

    final String parameter;

    When(String parameter) {
      this.parameter = parameter;
    }

    @Override
    public String toString() {
      return "WHEN " + name().replace('_', ' ');
    }
  }

  /** Reads all that is left, as one or more clauses. */
  public static List<Clause> parseAll(Tokens sql) {
    List<Clause> clauses = new ArrayList<>();
    do {
      sql.expect("WHEN");
      clauses.add(parse(sql.until("WHEN")));
    } while (!sql.atEnd());
    return clauses;
  }

  Clause respell(Dialect dialect) {
    return new Clause(
        when,
        condition == null ? null : dialect.expression(condition),
        kind,
        values == null ? null : Assignment.respell(values, dialect));
  }

  private static Clause parse(Tokens sql) {
    When when;
    if (sql.accept("NOT MATCHED BY SOURCE")) {
      when = When.NOT_MATCHED_BY_SOURCE;
    } else if (sql.accept("NOT MATCHED BY TARGET", "NOT MATCHED")) {
      when = When.NOT_MATCHED;
    } else {
      sql.expect("MATCHED", "NOT MATCHED");
      when = When.MATCHED;
    }
    String condition = sql.accept("AND") ? sql.expression("THEN") : null;
    sql.expect("THEN");
    Clause clause;
    if (when == When.NOT_MATCHED) {
      sql.expect("INSERT");
      clause = new Clause(when, condition, Kind.INSERT, sql.accept("*") ? null : inserted(sql));
    } else if (sql.accept("DELETE")) {
      clause = new Clause(when, condition, Kind.DELETE, List.of());
    } else {
      sql.expect("UPDATE SET", "DELETE");
      boolean all = when == When.MATCHED && sql.accept("*");
      clause = new Clause(when, condition, Kind.UPDATE, all ? null : Assignment.parseAll(sql));
    }
    sql.expectEnd();
    return clause;
  }

  private static List<Assignment> inserted(Tokens sql) {
    List<Tokens> columns = sql.sees("(") ? sql.parenthesized().commaSeparated() : List.of();
    sql.expect("VALUES");
    Tokens list = sql.parenthesized();
    List<Tokens> values = list.fork().commaSeparated();
    if (!columns.isEmpty() && columns.size() != values.size()) {
      throw list.expected(columns.size() + " values, one for each column,");
    }
    List<Assignment> assignments = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      List<String> column = columns.isEmpty() ? List.of() : Assignment.column(columns.get(i));
      assignments.add(new Assignment(column, values.get(i).expression()));
    }
    return assignments;
  }
}
