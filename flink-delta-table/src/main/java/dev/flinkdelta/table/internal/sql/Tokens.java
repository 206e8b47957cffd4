package dev.flinkdelta.table.internal.sql;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;

/**
 * A cursor over a statement or a part of one. It finds clauses, and hands out expressions as the
 * text the user typed. Keywords match in any case; a phrase is keywords or symbols with one space
 * between them, such as {@code "WHEN NOT MATCHED"}.
 */
public final class Tokens {
  /** The words that may follow a table without being its alias. */
  private static final String[] CLAUSES =
      ("WHERE GROUP ORDER HAVING WINDOW QUALIFY LIMIT OFFSET FETCH JOIN INNER LEFT RIGHT FULL CROSS"
              + " NATURAL ON USING UNION EXCEPT INTERSECT MINUS WHEN MATCH_RECOGNIZE TABLESAMPLE")
          .split(" ", -1);

  private static final int SHOWN_CHARACTERS = 40;

  private final String sql;
  private final List<Token> tokens;
  private int at;
  private String usage;

  private Tokens(String sql, List<Token> tokens, String usage) {
    this.sql = sql;
    this.tokens = tokens;
    this.usage = usage;
  }

  /** Returns a cursor at the start of the statement. Closing semicolons are left out. */
  public static Tokens of(String sql) {
    List<Token> tokens = Lexer.tokenize(sql);
    int size = tokens.size();
    while (size > 0 && tokens.get(size - 1).is(";")) {
      size--;
    }
    return new Tokens(sql, tokens.subList(0, size), "");
  }

  /** Sets the form of the statement, which every later syntax error shows. */
  public Tokens usage(String form) {
    this.usage = form;
    return this;
  }

  /** Returns a second cursor at the same place, to look ahead with. */
  public Tokens fork() {
    return slice(at, tokens.size());
  }

  /** Returns the offset after the last token. */
  public int end() {
    return peek(tokens.size()).end();
  }

  public boolean atEnd() {
    return at >= tokens.size();
  }

  public Token peek() {
    return peek(0);
  }

  /** Returns the token so many places ahead, or behind if negative; past either end, an END. */
  public Token peek(int ahead) {
    int index = at + ahead;
    if (index >= 0 && index < tokens.size()) {
      return tokens.get(index);
    }
    int end = tokens.isEmpty() ? 0 : tokens.get(tokens.size() - 1).end();
    return new Token(Kind.END, "", end, end);
  }

  public Token next() {
    Token token = peek();
    at = Math.min(at + 1, tokens.size());
    return token;
  }

  /** Whether one of the phrases comes next. */
  public boolean sees(String... phrases) {
    return lengthOfMatch(phrases) > 0;
  }

  /** Tells whether an alias is next, where a table's name has just ended. */
  public boolean seesAlias() {
    return peek().isName() && !sees(CLAUSES);
  }

  /** Whether one of the phrases is anywhere ahead, at any depth of brackets. */
  public boolean contains(String... phrases) {
    Tokens ahead = fork();
    while (!ahead.atEnd() && !ahead.sees(phrases)) {
      ahead.next();
    }
    return !ahead.atEnd();
  }

  /** Steps over the first of the phrases that comes next, if one does. */
  public boolean accept(String... phrases) {
    int length = lengthOfMatch(phrases);
    at += length;
    return length > 0;
  }

  /** Steps over one of the phrases, or fails. */
  public void expect(String... phrases) {
    if (!accept(phrases)) {
      throw expected(String.join(" or ", phrases));
    }
  }

  public void expectEnd() {
    if (!atEnd()) {
      throw expected("the end of the statement");
    }
  }

  /** Reads a name, with or without backticks. */
  public String name() {
    if (!peek().isName()) {
      throw expected("a name");
    }
    return next().value();
  }

  /** Reads names with dots between them. */
  public List<String> qualifiedName() {
    List<String> parts = new ArrayList<>();
    do {
      parts.add(name());
    } while (accept("."));
    return parts;
  }

  /** Reads a table's name, or a path in quotes, which becomes {@code delta.`path`}. */
  public List<String> tableName() {
    if (peek().kind() == Kind.STRING) {
      return List.of("delta", string());
    }
    if (!peek().isName()) {
      throw expected("a table");
    }
    return qualifiedName();
  }

  public String string() {
    if (peek().kind() != Kind.STRING) {
      throw expected("text in quotes");
    }
    return next().value();
  }

  /** Reads a whole number that is not negative. */
  public long integer() {
    if (peek().kind() != Kind.NUMBER || !peek().value().matches("[0-9]{1,18}")) {
      throw expected("a whole number");
    }
    return Long.parseLong(next().value());
  }

  /** Reads up to the first of the phrases that is outside brackets and CASE, or to the end. */
  public Tokens until(String... phrases) {
    int from = at;
    int depth = 0;
    while (!atEnd() && (depth > 0 || peek(-1).is(".") || !sees(phrases))) {
      depth = Math.max(0, depth + (peek(-1).is(".") ? 0 : peek().nesting()));
      at++;
    }
    return slice(from, at);
  }

  /** Reads an expression as {@link #until} does and returns its text, which is not empty. */
  public String expression(String... stopPhrases) {
    Tokens expression = until(stopPhrases);
    if (expression.atEnd()) {
      throw expected("an expression");
    }
    return expression.rest();
  }

  /** Reads a part in parentheses and returns what is inside. */
  public Tokens parenthesized() {
    expect("(");
    int from = at;
    for (int depth = 1; !atEnd(); at++) {
      if (peek().is("(")) {
        depth++;
      } else if (peek().is(")") && --depth == 0) {
        at++;
        return slice(from, at - 1);
      }
    }
    throw expected(")");
  }

  /** Reads all that is left, cut at the commas outside brackets, CASE and the brackets of types. */
  public List<Tokens> commaSeparated() {
    List<Tokens> items = new ArrayList<>();
    int from = at;
    int depth = 0;
    int typeDepth = 0;
    for (; !atEnd(); at++) {
      if (sees("ROW <", "STRUCT <", "MAP <", "ARRAY <", "MULTISET <")) {
        typeDepth++;
      } else if (typeDepth > 0 && sees(">")) {
        typeDepth--;
      } else if (depth == 0 && typeDepth == 0 && sees(",")) {
        items.add(slice(from, at));
        from = at + 1;
      } else if (!peek(-1).is(".")) {
        depth = Math.max(0, depth + peek().nesting());
      }
    }
    items.add(slice(from, at));
    return items;
  }

  /** Reads all that is left and returns it as it was typed. */
  public String rest() {
    String text = atEnd() ? "" : sql.substring(peek().start(), tokens.get(tokens.size() - 1).end());
    at = tokens.size();
    return text;
  }

  /** Returns the syntax error for finding something else here than what is named. */
  public DeltaException expected(String what) {
    String found =
        switch (peek().kind()) {
          case END -> "nothing";
          // It may be a secret.
          case STRING -> "text in quotes";
          case UNCLOSED -> "a quote or comment that is not closed";
          case HINT -> "a hint";
          default ->
              "\""
                  + peek().value().substring(0, Math.min(peek().value().length(), SHOWN_CHARACTERS))
                  + "\"";
        };
    return new DeltaException(
        "Expected "
            + what
            + " but found "
            + found
            + "."
            + (usage.isEmpty() ? "" : " Use: " + usage));
  }

  private Tokens slice(int from, int to) {
    return new Tokens(sql, tokens.subList(from, to), usage);
  }

  private int lengthOfMatch(String... phrases) {
    for (String phrase : phrases) {
      String[] words = phrase.split(" ", -1);
      int matched = 0;
      while (matched < words.length && peek(matched).is(words[matched])) {
        matched++;
      }
      if (matched == words.length) {
        return matched;
      }
    }
    return 0;
  }
}
