package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A query's tokens, and the text that is to go around them or in their place. */
final class QueryText {
  private final String sql;
  private final List<Token> tokens;
  private final Map<Integer, String> before = new HashMap<>();
  private final Map<Integer, String> instead = new HashMap<>();
  private final Map<Integer, String> after = new HashMap<>();

  QueryText(String sql) {
    this.sql = sql;
    this.tokens = Lexer.tokenize(sql);
  }

  Token token(int index) {
    return index >= 0 && index < tokens.size()
        ? tokens.get(index)
        : new Token(Token.Kind.END, "", sql.length(), sql.length());
  }

  /** Returns the index of the parenthesis that closes the group which a token is in. */
  int closing(int from) {
    int at = from;
    for (int depth = 0; at < tokens.size() && (depth > 0 || !token(at).is(")")); at++) {
      depth += token(at).is("(") ? 1 : token(at).is(")") ? -1 : 0;
    }
    return at;
  }

  String text(Span span) {
    int start = token(span.first()).start();
    return sql.substring(start, Math.max(start, token(span.last()).end()));
  }

  /** Returns an expression without what GROUP BY overlooks: spaces, case and table names. */
  String normalized(Span span) {
    StringBuilder text = new StringBuilder();
    for (int i = span.first(); i <= span.last(); i++) {
      Token token = token(i);
      if (!token.is("(") && !token.is(")") && !token.is(".") && !token(i + 1).is(".")) {
        text.append(token.value().toLowerCase(Locale.ROOT)).append(' ');
      }
    }
    return text.toString();
  }

  /** Puts text around an expression, and around all that was put there before. */
  void wrap(Span span, String prefix, String suffix) {
    before.merge(span.first(), prefix, (inner, outer) -> outer + inner);
    after.merge(span.last(), suffix, String::concat);
  }

  void replace(int token, String text) {
    instead.put(token, text);
  }

  /** Returns the query with its edits, and forgets them. */
  String takeEdited() {
    StringBuilder out = new StringBuilder();
    int copied = 0;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      out.append(sql, copied, token.start());
      if (before.containsKey(i)) {
        out.append(' ').append(before.get(i));
      }
      out.append(instead.getOrDefault(i, sql.substring(token.start(), token.end())));
      out.append(after.getOrDefault(i, ""));
      copied = token.end();
    }
    List.of(before, instead, after).forEach(Map::clear);
    return out.append(sql, copied, sql.length()).toString();
  }
}
