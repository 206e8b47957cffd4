package dev.flinkdelta.core.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The tokens of a Spark SQL expression, with a cursor. */
final class ExpressionScanner {
  private static final int MAX_TOKENS = 500_000;
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<skip>[\\s\\p{Z}\\u200B\\uFEFF]+|--[^\\n]*|/\\*.*?\\*/)"
              + "|(?<number>(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d{1,3})?[A-Za-z]{0,2})"
              + "|(?<word>[\\p{L}_][\\p{L}\\p{N}_]*)"
              + "|<=>|<>|<=|>=|!=|==|\\|\\||::|[-+*/%=<>(),.!]",
          Pattern.DOTALL);

  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    SYMBOL,
    END
  }

  /** A token, with the offset at which it starts. */
  record Token(Kind kind, String text, int start) {}

  private final String source;

  private final List<Token> tokens = new ArrayList<>();
  private int position;

  ExpressionScanner(String text) {
    source = text;
    Matcher matcher = TOKEN.matcher(text);
    int at = 0;
    while (at < text.length()) {
      if (tokens.size() > MAX_TOKENS) {
        throw new IllegalArgumentException("it has more than " + MAX_TOKENS + " tokens");
      } else if ("'\"`".indexOf(text.charAt(at)) >= 0) {
        at = quoted(text, at);
      } else if (matcher.region(at, text.length()).lookingAt()) {
        if (matcher.group("skip") == null) {
          tokens.add(
              new Token(
                  matcher.group("number") != null
                      ? Kind.NUMBER
                      : matcher.group("word") != null ? Kind.WORD : Kind.SYMBOL,
                  matcher.group(),
                  at));
        }
        at = matcher.end();
      } else {
        throw new IllegalArgumentException("the operator " + text.charAt(at) + " is not supported");
      }
    }
    tokens.add(new Token(Kind.END, "the end", text.length()));
  }

  private int quoted(String text, int start) {
    char quote = text.charAt(start);
    StringBuilder value = new StringBuilder();
    int at = start + 1;
    while (at < text.length()) {
      char c = text.charAt(at++);
      if (c == quote && (at == text.length() || text.charAt(at) != quote)) {
        tokens.add(
            new Token(quote == '`' ? Kind.QUOTED_NAME : Kind.STRING, value.toString(), start));
        return at;
      } else if (c == '\\' && quote != '`' && at < text.length()) {
        at = escape(text, at, value);
      } else {
        value.append(c);
        at += c == quote ? 1 : 0;
      }
    }
    throw new IllegalArgumentException("a " + quote + " is never closed");
  }

  private static int escape(String text, int at, StringBuilder value) {
    char c = text.charAt(at);
    String rest = text.substring(at, Math.min(text.length(), at + 9));
    if (rest.matches("(?s)u\\p{XDigit}{4}.*|U\\p{XDigit}{8}")) {
      int digits = c == 'u' ? 4 : 8;
      value.appendCodePoint(Integer.parseInt(rest, 1, 1 + digits, 16));
      return at + 1 + digits;
    } else if (rest.matches("(?s)[01][0-7]{2}.*")) {
      value.append((char) Integer.parseInt(rest, 0, 3, 8));
      return at + 3;
    }
    int named = "0bnrtZ".indexOf(c);
    // LIKE needs to see the backslash of its own escapes.
    value
        .append(c == '%' || c == '_' ? "\\" : "")
        .append(named < 0 ? c : "\0\b\n\r\t\032".charAt(named));
    return at + 1;
  }

  /** Returns the text with other text for calls without arguments, keyed by their names. */
  String replaceCalls(Map<String, String> calls) {
    StringBuilder out = new StringBuilder();
    int copied = 0;
    while (peek().kind != Kind.END) {
      boolean isField = accept(".");
      Token token = take();
      String replacement = calls.get(token.text.toLowerCase(Locale.ROOT));
      // Without its parentheses, "now" is a column.
      if (replacement != null
          && token.kind == Kind.WORD
          && !isField
          && (accept("(", ")") || !token.text.equalsIgnoreCase("now"))) {
        Token last = tokens.get(position - 1);
        out.append(source, copied, token.start).append(replacement);
        copied = last.start + last.text.length();
      }
    }
    return out.append(source, copied, source.length()).toString();
  }

  Token peek() {
    return tokens.get(position);
  }

  Token take() {
    Token token = peek();
    position += token.kind == Kind.END ? 0 : 1;
    return token;
  }

  /** Consumes keywords or symbols, if all of them come next. */
  boolean accept(String... words) {
    for (int i = 0; i < words.length; i++) {
      Token token = tokens.get(position + i);
      if ((token.kind != Kind.WORD && token.kind != Kind.SYMBOL)
          || !token.text.equalsIgnoreCase(words[i])) {
        return false;
      }
    }
    position += words.length;
    return true;
  }

  /** Consumes and returns whichever of the keywords or symbols comes next. */
  @Nullable String acceptAny(String... choices) {
    for (String choice : choices) {
      if (accept(choice)) {
        return choice;
      }
    }
    return null;
  }

  void expect(String word) {
    if (!accept(word)) {
      throw new IllegalArgumentException("expected " + word + " but found " + peek().text);
    }
  }
}
