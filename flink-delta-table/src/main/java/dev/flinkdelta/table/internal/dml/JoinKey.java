package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;

/** A column of the target that a MERGE's condition requires to equal one of the source. */
record JoinKey(String target, String source) {
  private static final int TOKENS_WITH_AND = 8;

  /** Finds the terms {@code t.a = s.b} that are joined to the whole condition by AND. */
  static List<JoinKey> find(String condition, String targetAlias, String sourceAlias) {
    List<JoinKey> keys = new ArrayList<>();
    collect(Tokens.of(condition), targetAlias, sourceAlias, keys);
    return keys;
  }

  /** Tells whether a condition consists of the terms that were found in it, and nothing else. */
  static boolean isAllOf(String condition, List<JoinKey> found) {
    long tokens = Lexer.tokenize(condition).stream().filter(t -> !t.is("(") && !t.is(")")).count();
    return tokens + 1 == (long) found.size() * TOKENS_WITH_AND;
  }

  /** Tells whether an expression is just the source's column, with or without its table. */
  boolean isSource(Tokens value, String sourceAlias) {
    if (!value.peek().isName() || value.peek(1).is("(")) {
      return false;
    }
    List<String> name = value.qualifiedName();
    return value.atEnd()
        && (name.equals(List.of(source)) || name.equals(List.of(sourceAlias, source)));
  }

  private static void collect(Tokens sql, String target, String source, List<JoinKey> keys) {
    if (contains(sql, "OR") || sql.sees("SELECT", "WITH", "VALUES")) {
      return;
    }
    do {
      Tokens term = sql.until("AND");
      if (contains(term, "BETWEEN")) {
        sql.accept("AND");
        sql.until("AND");
      } else if (term.sees("(")) {
        Tokens inner = term.parenthesized();
        if (term.atEnd()) {
          collect(inner, target, source, keys);
        }
      } else if (isColumn(term, 0)
          && term.peek(3).is("=")
          && isColumn(term, 4)
          && term.peek(7).kind() == Token.Kind.END) {
        List<String> tables = List.of(term.peek(0).value(), term.peek(4).value());
        if (tables.equals(List.of(target, source))) {
          keys.add(new JoinKey(term.peek(2).value(), term.peek(6).value()));
        } else if (tables.equals(List.of(source, target))) {
          keys.add(new JoinKey(term.peek(6).value(), term.peek(2).value()));
        }
      }
    } while (sql.accept("AND"));
  }

  private static boolean contains(Tokens sql, String keyword) {
    Tokens ahead = sql.fork();
    ahead.until(keyword);
    return !ahead.atEnd();
  }

  private static boolean isColumn(Tokens term, int at) {
    return term.peek(at).isName() && term.peek(at + 1).is(".") && term.peek(at + 2).isName();
  }
}
