package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;

/** Puts the text of a query's views in place of their names, so that it can get guards too. */
final class InlinedViews {
  private static final String[] AFTER_FROM = {
    "WHERE", "GROUP", "HAVING", "QUALIFY", "WINDOW", "ORDER", "UNION", "EXCEPT", "INTERSECT"
  };

  private enum Clause {
    SELECT,
    FROM,
    OTHER
  }

  private InlinedViews() {}

  static String in(TableEnvironment env, String text) {
    Tokens sql = Tokens.of(text);
    StringBuilder out = new StringBuilder();
    int copied = 0;
    Set<String> defined = namesAfterWith(sql.fork());
    Deque<Clause> outer = new ArrayDeque<>();
    Clause clause = Clause.OTHER;
    while (!sql.atEnd()) {
      Token token = sql.next();
      if (token.is("(")) {
        outer.push(clause);
        clause = Clause.OTHER;
      } else if (token.is(")") && !outer.isEmpty()) {
        clause = outer.pop();
      } else if (token.is("SELECT")) {
        clause = Clause.SELECT;
      } else if (token.is("FROM") && clause == Clause.SELECT && !sql.peek(-2).is("DISTINCT")) {
        clause = Clause.FROM;
      } else if (Stream.of(AFTER_FROM).anyMatch(token::is)) {
        clause = Clause.OTHER;
      }
      boolean startsTable =
          clause == Clause.FROM && Stream.of("FROM", "JOIN", ",").anyMatch(token::is);
      if (!startsTable || !sql.peek().isName() || sql.sees("LATERAL", "TABLE", "UNNEST")) {
        continue;
      }
      int start = sql.peek().start();
      List<String> name = sql.qualifiedName();
      Optional<String> query =
          name.size() > 3 || defined.contains(name.get(0)) || sql.sees("(", "FOR")
              ? Optional.empty()
              : subquery(env, name);
      if (query.isPresent()) {
        String alias = sql.seesAlias() ? "" : " AS " + SqlText.name(name.get(name.size() - 1));
        out.append(text, copied, start).append(query.get()).append(alias);
        copied = sql.peek(-1).end();
      }
    }
    return out.append(text, copied, text.length()).toString();
  }

  /** A name that WITH defines hides a view. This takes any name before {@code AS (}. */
  private static Set<String> namesAfterWith(Tokens sql) {
    Set<String> names = new HashSet<>();
    while (!sql.atEnd()) {
      Token token = sql.next();
      Tokens ahead = sql.fork();
      if (token.isName() && ahead.sees("(")) {
        ahead.parenthesized();
      }
      if (token.isName() && ahead.sees("AS (")) {
        names.add(token.value());
      }
    }
    return names;
  }

  private static Optional<String> subquery(TableEnvironment env, List<String> name) {
    return FlinkTables.sqlView(env, name)
        .flatMap(
            view -> {
              String query = in(env, view.getExpandedQuery());
              // A subquery would lose the order that a view gives the files.
              Tokens order = Tokens.of(query);
              order.until("ORDER BY");
              if (SiteFinder.find(new QueryText(query)).isEmpty()
                  || (!order.atEnd() && !order.contains("FETCH", "LIMIT"))) {
                return Optional.empty();
              }
              String columns =
                  view.getResolvedSchema().getColumnNames().stream()
                      .map(SqlText::name)
                      .collect(Collectors.joining(", "));
              return Optional.of("(SELECT * FROM (" + query + "\n) AS v (" + columns + "))");
            });
  }
}
