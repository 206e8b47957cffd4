package dev.flinkdelta.table.internal.dialect;

import static dev.flinkdelta.table.internal.dialect.Piece.at;

import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds where operands begin and end. A term is a constant, a column, a call or brackets; an
 * operand is terms with arithmetic between them.
 */
final class Operands {
  /** What an expression follows, and so where an operand starts. */
  static final Set<String> OPENERS =
      Set.of(
          ("SELECT DISTINCT ALL WHERE AND OR NOT ON WHEN THEN ELSE CASE HAVING QUALIFY BY AS"
                  + " , = <> < <= > >= =>")
              .split(" ", -1));

  private Operands() {}

  static boolean isArithmetic(Piece piece) {
    return piece.is("+", "-", "*", "/", "%", "||");
  }

  /** Returns the end of the operand that starts at an index, or the index if none does. */
  static int end(List<Piece> pieces, int start) {
    int end = endOfTerm(pieces, start);
    while (end > start && isArithmetic(at(pieces, end)) && endOfTerm(pieces, end + 1) > end + 1) {
      end = endOfTerm(pieces, end + 1);
    }
    return end;
  }

  static int endOfTerm(List<Piece> pieces, int start) {
    int i = at(pieces, start).is("-", "+") ? start + 1 : start;
    Piece first = at(pieces, i++);
    if (first.is("INTERVAL") && at(pieces, i).kind() == Kind.STRING) {
      i += at(pieces, i + 2).is("(") ? 3 : 2;
      i += at(pieces, i).is("TO") ? (at(pieces, i + 2).is("(") ? 3 : 2) : 0;
      return Math.min(i, pieces.size());
    } else if (first.is("CASE")) {
      for (int open = 1; open > 0 && i < pieces.size(); i++) {
        open += pieces.get(i).is("CASE") ? 1 : pieces.get(i).is("END") ? -1 : 0;
      }
      return i;
    } else if (first.kind() == Kind.WORD && at(pieces, i).kind() == Kind.STRING) {
      return OPENERS.contains(first.word()) ? start : i + 1;
    } else if (first.kind() == Kind.STRING || first.kind() == Kind.NUMBER) {
      return i;
    } else if (!(first.is("(") || isName(first))) {
      return start;
    }
    while (at(pieces, i).isBrackets()
        || (at(pieces, i).is(".") && at(pieces, i + 1).token().isName())) {
      i += at(pieces, i).is(".") ? 2 : 1;
    }
    return i;
  }

  /** Returns the start of the constant, column, call or brackets that the pieces end with. */
  static int startOfLastTerm(List<Piece> pieces) {
    int i = pieces.size() - 1;
    if (at(pieces, i).kind() == Kind.STRING && at(pieces, i - 1).is("DATE", "TIMESTAMP")) {
      return i - 1;
    } else if (at(pieces, i).isBrackets() && isName(at(pieces, i - 1))) {
      i--;
    }
    while (at(pieces, i - 1).is(".") && i >= 2) {
      i -= 2;
    }
    return Math.max(0, i);
  }

  /** Returns the names of a column such as {@code t.a}, and none for anything else. */
  static List<String> columnName(List<Piece> operand) {
    List<String> names = new ArrayList<>();
    for (int i = 0; i < operand.size(); i += 2) {
      if (!operand.get(i).token().isName() || (i > 0 && !operand.get(i - 1).is("."))) {
        return List.of();
      }
      names.add(operand.get(i).token().value());
    }
    return operand.size() % 2 == 1 ? names : List.of();
  }

  /** Returns the text of a number, if the operand is nothing else. */
  static Optional<String> number(List<Piece> operand) {
    int signs = at(operand, 0).is("-", "+") ? 1 : 0;
    return operand.size() == signs + 1 && operand.get(signs).kind() == Kind.NUMBER
        ? Optional.of((at(operand, 0).is("-") ? "-" : "") + operand.get(signs).token().value())
        : Optional.empty();
  }

  /** Returns the value of a string, if the operand is nothing else. */
  static Optional<String> string(List<Piece> operand) {
    return operand.size() == 1 && operand.get(0).kind() == Kind.STRING
        ? Optional.of(operand.get(0).token().value())
        : Optional.empty();
  }

  private static boolean isName(Piece piece) {
    return piece.token().isName()
        && !OPENERS.contains(piece.word())
        && !piece.is("IN", "BETWEEN", "LIKE", "FROM", "VALUES");
  }
}
