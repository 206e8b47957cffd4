package dev.flinkdelta.table.internal.dialect;

import static dev.flinkdelta.table.internal.dialect.Piece.at;

import java.util.ArrayList;
import java.util.List;

/**
 * Respells {@code ||} and {@code TRIM} in conditions as calls that mean the same. Flink shows a
 * source no filter that has one of the two, so it would skip no partition.
 */
record FilterSyntax(KnownColumns columns) {
  /** Takes whether the pieces start inside a condition. GROUP BY needs the rest as it was typed. */
  List<Piece> respell(List<Piece> typed, boolean startsInCondition) {
    List<Piece> out = new ArrayList<>();
    boolean inCondition = startsInCondition;
    // For the current ||: where its left operand starts, and where its right operand ends.
    int left = -1;
    int endOfRight = -1;
    for (int i = 0; i < typed.size(); i++) {
      Piece piece = typed.get(i);
      if (piece.is("WHERE", "SELECT", "GROUP", "HAVING", "QUALIFY", "WINDOW", "ORDER")) {
        inCondition = piece.is("WHERE");
      } else if (inCondition && piece.is("||") && !out.isEmpty()) {
        left = Operands.startOfLastTerm(out);
        int end = Operands.endOfTerm(typed, i + 1);
        boolean joinsTexts =
            (left == 0 || Operands.OPENERS.contains(out.get(left - 1).word()))
                && isText(out.subList(left, out.size()))
                && isText(typed.subList(i + 1, end));
        endOfRight = joinsTexts ? end : -1;
      }
      out.add(piece.isBrackets() ? piece.withInner(respell(piece.inner(), inCondition)) : piece);
      if (inCondition && piece.is("(") && isPlainTrim(typed, i)) {
        replaceFrom(out, out.size() - 2, "LTRIM(RTRIM" + out.get(out.size() - 1).text() + ")");
      }
      if (i + 1 == endOfRight) {
        List<Piece> both = out.subList(left, out.size());
        int bars = both.stream().map(Piece::word).toList().indexOf("||");
        String first = Piece.join(both.subList(0, bars));
        String second = Piece.join(both.subList(bars + 1, both.size()));
        replaceFrom(out, left, "CONCAT(" + first + ", " + second + ")");
      }
    }
    return out;
  }

  private boolean isPlainTrim(List<Piece> pieces, int brackets) {
    return at(pieces, brackets - 1).is("TRIM")
        && !at(pieces, brackets - 2).is(".")
        && isText(pieces.get(brackets).inner());
  }

  private boolean isText(List<Piece> operand) {
    return Family.of(operand, columns) == Family.TEXT;
  }

  private static void replaceFrom(List<Piece> pieces, int start, String text) {
    Piece first = pieces.get(start);
    pieces.subList(start, pieces.size()).clear();
    pieces.addAll(first.replacedBy(text));
  }
}
