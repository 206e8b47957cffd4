package dev.flinkdelta.table.internal.sql;

/**
 * One token of a statement.
 *
 * @param value the text, without its quotes and escapes if it has any
 * @param start the offset of its first character in the statement
 * @param end the offset after its last character
 */
public record Token(Kind kind, String value, int start, int end) {

  /** What a token is. */
  public enum Kind {
    /** A keyword or a name without quotes. */
    WORD,
    /** A name in backticks. */
    QUOTED_NAME,
    /** Text in single quotes, or in double quotes as Spark allows. */
    STRING,
    NUMBER,
    /** A comment that starts with a plus sign. Its value is its whole text. */
    HINT,
    /** Any other single character. */
    SYMBOL,
    /** A quote or comment that is never closed, up to the end of the statement. */
    UNCLOSED,
    END
  }

  /** Whether this is the given keyword, in any case, or the given symbol. */
  public boolean is(String keywordOrSymbol) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && value.equalsIgnoreCase(keywordOrSymbol);
  }

  public boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  /** How this token changes the depth of brackets. CASE and END count as brackets. */
  int nesting() {
    if (is("(") || is("[") || is("CASE")) {
      return 1;
    }
    return is(")") || is("]") || is("END") ? -1 : 0;
  }
}
