package dev.flinkdelta.table.internal.sql;

import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts SQL into tokens by Flink's rules. It never fails: judging the text is the parser's job. */
public final class Lexer {
  private static final char BYTE_ORDER_MARK = 0xFEFF;
  private static final char ZERO_WIDTH_SPACE = 0x200B;
  private static final Pattern NUMBER =
      Pattern.compile("(?:\\d+(?:\\.(?![\\p{L}_`*&&[^eE]])\\d*)?|\\.\\d+)(?:[eE][+-]\\d)?");

  private final String sql;
  private final List<Token> tokens = new ArrayList<>();
  private final Matcher number;
  private int at;

  private Lexer(String sql) {
    this.sql = sql;
    this.number = NUMBER.matcher(sql);
  }

  /** Returns the tokens of the text, without white space and comments. */
  public static List<Token> tokenize(String sql) {
    Lexer lexer = new Lexer(sql);
    while (lexer.at < sql.length()) {
      lexer.step();
    }
    return lexer.tokens;
  }

  /**
   * Replaces the spaces that Flink's parser does not know, such as no-break ones, between tokens.
   */
  public static String withPlainSpaces(String sql) {
    char[] text = sql.toCharArray();
    int from = 0;
    for (Token token : tokenize(sql)) {
      flattenSpaces(text, from, token.start());
      from = token.end();
    }
    flattenSpaces(text, from, text.length);
    return new String(text);
  }

  private static void flattenSpaces(char[] text, int from, int to) {
    for (int i = from; i < to; i++) {
      text[i] = isSpace(text[i]) && "\t\r\n".indexOf(text[i]) < 0 ? ' ' : text[i];
    }
  }

  private static boolean isSpace(char c) {
    return Character.isWhitespace(c)
        || Character.isSpaceChar(c)
        || c == BYTE_ORDER_MARK
        || c == ZERO_WIDTH_SPACE;
  }

  private boolean followsName() {
    return at > 0 && (isWordPart(sql.charAt(at - 1)) || sql.charAt(at - 1) == '`');
  }

  private void step() {
    char c = sql.charAt(at);
    if (isSpace(c)) {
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
    } else if (number.region(at, sql.length()).lookingAt() && !(c == '.' && followsName())) {
      emit(Kind.NUMBER, endOfWord(number.end()));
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
