package dev.flinkdelta.cli.internal.script;

import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.stream.Collectors;

/**
 * One statement of a script.
 *
 * @param place where it starts, such as {@code load.sql:12}
 */
public record ScriptStatement(String sql, String place) {
  private static final int EXCERPT_WORDS = 4;

  /** What the rows of a statement's result mean. */
  public enum Kind {
    /** They are what the user asked for. */
    QUERY,
    /** They say what a maintenance statement or a procedure did. */
    REPORT,
    /** They acknowledge a change, at most with a count of rows. */
    CHANGE
  }

  /** Returns the first words, which tell statements on one line apart and hold no secret. */
  public String excerpt() {
    return Lexer.tokenize(sql).stream()
        .limit(EXCERPT_WORDS)
        .takeWhile(token -> token.kind() == Token.Kind.WORD)
        .map(Token::value)
        .collect(Collectors.collectingAndThen(Collectors.joining(" "), words -> words + " ..."));
  }

  public Kind kind() {
    Tokens tokens = Tokens.of(sql);
    if (tokens.sees(
        "SELECT", "WITH", "VALUES", "TABLE", "(", "SHOW", "DESC", "DESCRIBE", "EXPLAIN")) {
      return Kind.QUERY;
    }
    if (tokens.sees("SET") && !tokens.sees("SET TIME ZONE")) {
      tokens.until("=");
      return tokens.atEnd() ? Kind.QUERY : Kind.CHANGE;
    }
    if (tokens.sees("VACUUM", "FSCK")) {
      tokens.until("DRY RUN");
      return tokens.atEnd() ? Kind.REPORT : Kind.QUERY;
    }
    boolean clones =
        tokens.sees("CREATE", "REPLACE") && tokens.fork().until("(", "AS").contains("CLONE");
    return clones || tokens.sees("OPTIMIZE", "REORG", "RESTORE", "CALL")
        ? Kind.REPORT
        : Kind.CHANGE;
  }
}
