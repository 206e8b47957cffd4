package dev.flinkdelta.table.internal.dialect;

import dev.flinkdelta.table.internal.sql.ErrorPositions;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;

/**
 * Puts backticks around names such as {@code value} and {@code date}, which Flink reserves and
 * Spark does not. Flink's own parser says which: a word is quoted only where the parser stops
 * without the quotes and gets further with them. So text that parses is never changed.
 */
final class ReservedWords {
  /** The words that give a statement its shape. Quoting one would only hide a typing error. */
  private static final Set<String> STRUCTURE =
      Set.of(
          ("SELECT FROM WHERE AND OR NOT AS ON JOIN INNER CROSS UNION INTERSECT EXCEPT HAVING BY IN"
                  + " IS NULL TRUE FALSE CASE WHEN THEN ELSE CAST BETWEEN LIKE DISTINCT INTO INSERT"
                  + " CREATE WITH USING")
              .split(" ", -1));

  /** Where to look from the token that the parser names, which may be one before the culprit. */
  private static final int[] NEAR = {0, 1, -1, 2, 3};

  private static final int PARSES = Integer.MAX_VALUE;

  private final TableEnvironment env;

  ReservedWords(TableEnvironment env) {
    this.env = env;
  }

  /** Quotes what needs it in text that is a statement if it comes after {@code opening}. */
  String quote(String opening, String text) {
    String sql = opening + text;
    List<Token> tokens = Lexer.tokenize(sql);
    // From the end, so that adding quotes does not move the tokens that are still to be checked.
    for (int i = tokens.size() - 1; i > 0; i--) {
      sql = isMisread(tokens, i) ? quoted(sql, tokens.get(i)) : sql;
    }
    int stop = stop(sql);
    while (stop != PARSES) {
      tokens = Lexer.tokenize(sql);
      String best = sql;
      int reached = stop;
      for (int i = 0; i < NEAR.length && reached == stop; i++) {
        int index = stop + NEAR[i];
        if (index > 0 && index < tokens.size() && mayBeName(tokens, index)) {
          best = quoted(sql, tokens.get(index));
          int further = stop(best);
          reached = Math.max(stop, further);
        }
      }
      if (reached == stop) {
        break;
      }
      sql = best;
      stop = reached;
    }
    return sql.substring(opening.length());
  }

  /**
   * The parser gives no place for these. It reads USER as a function that Flink lacks, and VALUE
   * after a parenthesis as a form of VALUES that Flink refuses.
   */
  private static boolean isMisread(List<Token> tokens, int index) {
    Token token = tokens.get(index);
    return token.is("VALUE")
        ? tokens.get(index - 1).is("(")
        : token.is("USER") && !tokens.get(index - 1).is("SHOW");
  }

  private static boolean mayBeName(List<Token> tokens, int index) {
    Token token = tokens.get(index);
    boolean beforeJoin =
        index + 1 < tokens.size()
            && Stream.of("JOIN", "SEMI", "ANTI", "OUTER", "BY").anyMatch(tokens.get(index + 1)::is);
    return token.kind() == Kind.WORD
        && (tokens.get(index - 1).is(".")
            || !(STRUCTURE.contains(token.value().toUpperCase(Locale.ROOT))
                || (beforeJoin
                    && Stream.of("LEFT", "RIGHT", "FULL", "SEMI", "ANTI", "ORDER", "GROUP")
                        .anyMatch(token::is))));
  }

  private static String quoted(String sql, Token word) {
    return sql.substring(0, word.start()) + SqlText.name(word.value()) + sql.substring(word.end());
  }

  /** Returns the index of the token at which the parser stops. */
  private int stop(String sql) {
    try {
      // Flink parses a list of statements and then refuses it, before it looks anything up.
      env.sqlQuery(sql + "\n;SELECT 1");
    } catch (SqlParserException e) {
      int offset = ErrorPositions.offsetIn(sql, e).orElse(0);
      return (int) Lexer.tokenize(sql).stream().filter(token -> token.end() <= offset).count();
    } catch (IllegalArgumentException | ValidationException | TableException severalStatements) {
      return PARSES;
    }
    return PARSES;
  }
}
