package dev.flinkdelta.table.internal.dialect;

import static dev.flinkdelta.table.internal.dialect.Piece.at;

import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the comparisons in text that Flink parses, and respells those that it would get wrong. */
record ComparisonSyntax(Coercions coercions, InLists lists) {
  /** New text for a left operand and the pieces after it, up to an index. */
  private record Change(String text, int end) {}

  List<Piece> respell(List<Piece> typed) {
    List<Piece> in = new ArrayList<>();
    for (Piece piece : typed) {
      // Their = and IN are not comparisons.
      boolean isSyntax = at(in, in.size() - 1).is("PARTITION", "POSITION", "PIVOT", "UNPIVOT");
      in.add(piece.isBrackets() && !isSyntax ? piece.withInner(respell(piece.inner())) : piece);
    }
    List<Piece> out = new ArrayList<>();
    Deque<Integer> outerStarts = new ArrayDeque<>();
    int start = 0;
    boolean assigning = false;
    int i = 0;
    while (i < in.size()) {
      Piece piece = in.get(i);
      assigning = piece.is("SET") || (assigning && !piece.is("WHERE"));
      boolean isAssignment = assigning && piece.is("=") && at(out, start - 1).is(",");
      List<Piece> left = out.subList(start, out.size());
      Change change = left.isEmpty() || isAssignment ? null : change(left, in, i);
      if (change != null) {
        List<Piece> replacement = left.get(0).replacedBy(change.text);
        left.clear();
        out.addAll(replacement);
        i = change.end;
        continue;
      }
      out.add(piece);
      if (piece.is("CASE")) {
        outerStarts.push(start);
      }
      if (piece.is("END") && !outerStarts.isEmpty()) {
        start = outerStarts.pop();
      } else if (Operands.OPENERS.contains(piece.word()) || piece.kind() == Kind.HINT) {
        start = out.size();
      }
      i++;
    }
    return out;
  }

  private @Nullable Change change(List<Piece> left, List<Piece> in, int from) {
    String not = in.get(from).is("NOT") ? "NOT " : "";
    int i = not.isEmpty() ? from : from + 1;
    Piece operator = at(in, i);
    if (operator.is("IN")) {
      Piece list = at(in, i + 1);
      return list.is("(") && !isSubquery(list)
          ? lists
              .respell(left, list)
              .map(test -> new Change(negated(not, test), i + 2))
              .orElse(null)
          : null;
    }
    String word = operator.word();
    int start = i + 1;
    if (operator.is("IS")) {
      start += at(in, start).is("NOT") ? 3 : 2;
      if (!at(in, start - 2).is("DISTINCT") || start > in.size()) {
        return null;
      }
      word = Piece.join(in.subList(i, start));
    } else if (!operator.is("=", "<>", "<", "<=", ">", ">=", "BETWEEN", "ILIKE", "RLIKE")) {
      return null;
    }
    int end = Operands.end(in, start);
    if (end == start || at(in, end).is("OVER", "FILTER", "ESCAPE", "IN")) {
      return null;
    }
    List<Piece> right = in.subList(start, end);
    if (operator.is("ILIKE", "RLIKE")) {
      String form = operator.is("ILIKE") ? "(LOWER(%s) LIKE LOWER(%s))" : "REGEXP(%s, %s)";
      return new Change(negated(not, form.formatted(Piece.join(left), Piece.join(right))), end);
    }
    Coercions.Sides sides = coercions.align(left, right);
    if (!operator.is("BETWEEN")) {
      return isAsTyped(sides, left, right) ? null : new Change(sides.with(word), end);
    }
    int last = at(in, end).is("AND") ? Operands.end(in, end + 1) : end;
    if (last <= end + 1) {
      return null;
    }
    List<Piece> high = in.subList(end + 1, last);
    Coercions.Sides upper = coercions.align(left, high);
    return isAsTyped(sides, left, right) && isAsTyped(upper, left, high)
        ? null
        : new Change(negated(not, "(" + sides.with(">=") + " AND " + upper.with("<=") + ")"), last);
  }

  private static boolean isSubquery(Piece list) {
    return list.isQuery() && !(at(list.inner(), 0).is("(") && at(list.inner(), 1).is(","));
  }

  private static boolean isAsTyped(Coercions.Sides sides, List<Piece> left, List<Piece> right) {
    return sides.equals(new Coercions.Sides(Piece.join(left), Piece.join(right)));
  }

  private static String negated(String not, String test) {
    return not.isEmpty() ? test : "(NOT " + test + ")";
  }
}
