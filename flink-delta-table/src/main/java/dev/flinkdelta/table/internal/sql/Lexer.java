package dev.flinkdelta.table.internal.sql;

import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;

/** Cuts SQL into tokens by Flink's rules. It never fails: judging the text is the parser's job. */
public final class Lexer {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final String sql;
  private final List<Token> tokens = new ArrayList<>();
  private int at;

  private Lexer(String sql) {
    this.sql = sql;
  }

  /** Returns the tokens of the text, without white space and comments. */
  public static List<Token> tokenize(String sql) {
    Lexer lexer = new Lexer(sql);
    while (lexer.at < sql.length()) {
      lexer.step();
    }
    return lexer.tokens;
  }

  private void step() {
    char c = sql.charAt(at);
    if (Character.isWhitespace(c) || c == BYTE_ORDER_MARK) {
      at++;
    } else if (sql.startsWith("--", at) || sql.startsWith("//", at)) {
      while (at < sql.length() && sql.charAt(at) != '\n' && sql.charAt(at) != '\r') {
        at++;
      }
    } else if (sql.startsWith("/*", at)) {
      blockComment();
    } else if (c == '`') {
      quoted(Kind.QUOTED_NAME, c);
    } else if (c == '\'' || c == '"') {
      quoted(Kind.STRING, c);
    } else if (c >= '0' && c <= '9') {
      int end = endOfWord(at);
      boolean fraction =
          end + 1 < sql.length()
              && sql.charAt(end) == '.'
              && Character.isDigit(sql.charAt(end + 1));
      emit(Kind.NUMBER, fraction ? endOfWord(end + 1) : end);
    } else if (isWordPart(c)) {
      emit(Kind.WORD, endOfWord(at));
    } else {
      emit(Kind.SYMBOL, at + 1);
    }
  }

  private void blockComment() {
    boolean hint = sql.startsWith("/*+", at);
    int close = hint ? closeOfHint() : sql.indexOf("*/", at + 2);
    if (close < 0) {
      emit(Kind.UNCLOSED, sql.length());
    } else if (hint) {
      emit(Kind.HINT, close + 2);
    } else {
      at = close + 2;
    }
  }

  /** Text in a hint, such as a path with a wildcard, does not close it. */
  private int closeOfHint() {
    boolean inText = false;
    for (int i = at + 2; i < sql.length(); i++) {
      if (sql.charAt(i) == '\'') {
        inText = !inText;
      } else if (!inText && sql.startsWith("*/", i)) {
        return i;
      }
    }
    return -1;
  }

  private void quoted(Kind kind, char quote) {
    StringBuilder value = new StringBuilder();
    for (int i = at + 1; i < sql.length(); i++) {
      char c = sql.charAt(i);
      if (c == quote) {
        i++;
        if (i == sql.length() || sql.charAt(i) != quote) {
          tokens.add(new Token(kind, value.toString(), at, i));
          at = i;
          return;
        }
      }
      value.append(c);
    }
    emit(Kind.UNCLOSED, sql.length());
  }

  private int endOfWord(int from) {
    int end = from;
    while (end < sql.length() && isWordPart(sql.charAt(end))) {
      end++;
    }
    return end;
  }

  private static boolean isWordPart(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '$';
  }

  private void emit(Kind kind, int end) {
    tokens.add(new Token(kind, sql.substring(at, end), at, end));
    at = end;
  }
}
