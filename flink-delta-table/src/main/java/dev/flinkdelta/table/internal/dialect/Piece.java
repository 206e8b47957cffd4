package dev.flinkdelta.table.internal.dialect;

import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A token, or a pair of brackets with all that is between them. Pieces keep their white space and
 * comments, so that joining them gives the text back.
 *
 * @param gap what stands between the piece before and this one
 * @param token the token itself, or the opening bracket
 * @param inner what the brackets hold; empty for a token
 * @param closing the closing bracket with its gap; empty for a token
 */
record Piece(String gap, String text, Token token, List<Piece> inner, String closing) {
  /** Cuts text into pieces. A comment at its end is left out. */
  static List<Piece> parse(String sql) {
    return new Reader(sql).level();
  }

  /** Joins pieces, without the gap before the first. */
  static String join(List<Piece> pieces) {
    return pieces.isEmpty() ? "" : withGaps(pieces).substring(pieces.get(0).gap.length());
  }

  private static String withGaps(List<Piece> pieces) {
    StringBuilder out = new StringBuilder();
    pieces.forEach(piece -> out.append(piece.gap).append(piece.text));
    return out.toString();
  }

  /** Returns the piece at an index, and past either end one that is nothing. */
  static Piece at(List<Piece> pieces, int index) {
    return index >= 0 && index < pieces.size()
        ? pieces.get(index)
        : new Piece("", "", new Token(Kind.END, "", 0, 0), List.of(), "");
  }

  /** Returns the pieces of other text, to stand where this piece stood. */
  List<Piece> replacedBy(String sql) {
    List<Piece> pieces = parse(sql);
    Piece first = pieces.get(0);
    // The spaces keep the new text from running into a neighbour that had none.
    pieces.set(
        0,
        new Piece(gap.isEmpty() ? " " : gap, first.text, first.token, first.inner, first.closing));
    Piece last = pieces.get(pieces.size() - 1);
    if (last.kind() == Kind.WORD || last.kind() == Kind.NUMBER) {
      pieces.set(
          pieces.size() - 1, new Piece(last.gap, last.text + " ", last.token, List.of(), ""));
    }
    return pieces;
  }

  Piece withInner(List<Piece> pieces) {
    return new Piece(gap, token.value() + withGaps(pieces) + closing, token, pieces, closing);
  }

  Kind kind() {
    return token.kind();
  }

  /** Whether this is one of the keywords or symbols. Brackets go by the opening one. */
  boolean is(String... choices) {
    for (String choice : choices) {
      if (token.is(choice)) {
        return true;
      }
    }
    return false;
  }

  /** Returns a keyword or symbol in capitals, and nothing for a name in quotes or a constant. */
  String word() {
    return kind() == Kind.WORD || kind() == Kind.SYMBOL
        ? token.value().toUpperCase(Locale.ROOT)
        : "";
  }

  boolean isBrackets() {
    return is("(", "[");
  }

  boolean isQuery() {
    return is("(")
        && (at(inner, 0).is("SELECT", "WITH", "VALUES", "TABLE") || at(inner, 0).isQuery());
  }

  /** Returns what the brackets hold, cut at the commas. */
  List<List<Piece>> items() {
    List<List<Piece>> items = new ArrayList<>();
    int from = 0;
    for (int i = 0; i <= inner.size() && !inner.isEmpty(); i++) {
      if (i == inner.size() || inner.get(i).is(",")) {
        items.add(inner.subList(from, i));
        from = i + 1;
      }
    }
    return items;
  }

  /** Builds the pieces from tokens. Brackets that do not pair up are left for Flink to report. */
  private static final class Reader {
    private static final List<String> OPERATORS =
        List.of("<=>", "<=", ">=", "<>", "!=", "==", "=>", "||", "::");

    private final String sql;
    private final List<Token> tokens;
    private int next;
    private int end;
    private int depth;

    Reader(String sql) {
      this.sql = sql;
      this.tokens = Lexer.tokenize(sql);
    }

    List<Piece> level() {
      List<Piece> pieces = new ArrayList<>();
      while (next < tokens.size()
          && !(depth > 0 && (tokens.get(next).is(")") || tokens.get(next).is("]")))) {
        Piece piece = take();
        if (piece.isBrackets()) {
          depth++;
          List<Piece> inner = level();
          depth--;
          String closing = next < tokens.size() ? withGaps(List.of(take())) : "";
          piece = new Piece(piece.gap, "", piece.token, inner, closing).withInner(inner);
        }
        pieces.add(piece);
      }
      return pieces;
    }

    private Piece take() {
      Token token = tokens.get(next++);
      int start = token.start();
      for (int i = 0; token.kind() == Kind.SYMBOL && i < OPERATORS.size(); i++) {
        String operator = OPERATORS.get(i);
        if (sql.startsWith(operator, start)) {
          token = new Token(Kind.SYMBOL, operator, start, start + operator.length());
          next += operator.length() - 1;
          break;
        }
      }
      String gap = sql.substring(end, start);
      end = token.end();
      return new Piece(gap, sql.substring(start, end), token, List.of(), "");
    }
  }
}
