package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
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

  private enum QueryPart {
    SELECT,
    FROM,
    OTHER
  }

  /**
   * A name that WITH defines. It hides a view from the end of its definition to that of its query.
   */
  private record Definition(String name, int from, int to) {}

  private InlinedViews() {}

  static String in(TableEnvironment env, String text) {
    Tokens sql = Tokens.of(text);
    StringBuilder out = new StringBuilder();
    int copied = 0;
    List<Definition> defined = definitions(sql.fork());
    Set<List<String>> inlined = new HashSet<>();
    Deque<QueryPart> outer = new ArrayDeque<>();
    QueryPart clause = QueryPart.OTHER;
    boolean startsTable = false;
    while (!sql.atEnd()) {
      Token token = sql.next();
      if (token.is("(")) {
        outer.push(clause);
        // Where a table is due, brackets hold a join or a query.
        startsTable &= !sql.sees("SELECT", "WITH", "VALUES");
        clause = startsTable ? QueryPart.FROM : QueryPart.OTHER;
      } else {
        clause = token.is(")") && !outer.isEmpty() ? outer.pop() : after(clause, sql);
        startsTable =
            clause == QueryPart.FROM && Stream.of("FROM", "JOIN", ",").anyMatch(token::is);
      }
      boolean isQuery = token.is("TABLE");
      if (!(startsTable || isQuery)
          || !sql.peek().isName()
          || sql.sees("LATERAL", "TABLE", "UNNEST")) {
        continue;
      }
      startsTable = false;
      int start = isQuery ? token.start() : sql.peek().start();
      List<String> name = sql.qualifiedName();
      boolean hidden =
          defined.stream()
              .anyMatch(
                  with ->
                      name.equals(List.of(with.name()))
                          && with.from() <= start
                          && start < with.to());
      Optional<String> query =
          name.size() > 3 || hidden || sql.sees("(", "FOR")
              ? Optional.empty()
              : subquery(env, name);
      if (query.isPresent()) {
        out.append(text, copied, start).append(query.get());
        if (!isQuery && !sql.seesAlias()) {
          out.append(" AS ").append(SqlText.name(name.get(name.size() - 1)));
          inlined.add(
              name.size() == 1
                  ? List.of(String.valueOf(env.getCurrentDatabase()), name.get(0))
                  : name.subList(name.size() - 2, name.size()));
        }
        copied = sql.peek(-1).end();
      }
    }
    return withoutDatabases(out.append(text, copied, text.length()).toString(), inlined);
  }

  /** Returns the clause that the token just read leads to. */
  private static QueryPart after(QueryPart clause, Tokens sql) {
    Token token = sql.peek(-1);
    if (token.is("SELECT")) {
      return QueryPart.SELECT;
    } else if (token.is("FROM") && clause == QueryPart.SELECT && !sql.peek(-2).is("DISTINCT")) {
      return QueryPart.FROM;
    }
    return Stream.of(AFTER_FROM).anyMatch(token::is) ? QueryPart.OTHER : clause;
  }

  /** This takes any name before {@code AS (}. */
  private static List<Definition> definitions(Tokens sql) {
    List<Definition> found = new ArrayList<>();
    while (!sql.atEnd()) {
      Token token = sql.next();
      Tokens ahead = sql.fork();
      if (token.isName() && ahead.sees("(")) {
        ahead.parenthesized();
      }
      if (token.isName() && ahead.sees("AS (") && ahead.accept("AS")) {
        ahead.parenthesized();
        int from = ahead.peek(-1).end();
        ahead.until(")");
        found.add(new Definition(token.value(), from, ahead.peek(-1).end()));
      }
    }
    return found;
  }

  /** Shortens {@code db.v.column} to {@code v.column}, since a subquery is in no database. */
  private static String withoutDatabases(String text, Set<List<String>> views) {
    if (views.isEmpty()) {
      return text;
    }
    Tokens sql = Tokens.of(text);
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (int start = 0; !sql.atEnd(); sql.next()) {
      if (!sql.peek(-1).is(".") && !sql.peek().is(".")) {
        start = sql.peek().start();
      }
      if (sql.peek(1).is(".")
          && sql.peek(3).is(".")
          && start >= copied
          && views.contains(List.of(sql.peek().value(), sql.peek(2).value()))) {
        out.append(text, copied, start);
        copied = sql.peek(2).start();
      }
    }
    return out.append(text, copied, text.length()).toString();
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
