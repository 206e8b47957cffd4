package dev.flinkdelta.table.internal.dialect;

import java.time.ZoneId;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Brings the two sides of a comparison to one type where Flink would refuse them, round one, or
 * compare a time on the wall clock with an instant as if the session were in UTC.
 */
record Coercions(KnownColumns columns, ZoneId zone) {
  static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");

  /** The text of both sides. */
  record Sides(String left, String right) {
    String with(String operator) {
      return left + " " + operator + " " + right;
    }
  }

  Family family(List<Piece> operand) {
    return Family.of(operand, columns);
  }

  /** Returns both sides, as they were typed if Flink compares those correctly. */
  Sides align(List<Piece> left, List<Piece> right) {
    List<Piece> a = constantFor(left, right);
    List<Piece> b = constantFor(right, left);
    return new Sides(cast(a, b), cast(b, a));
  }

  /** Reads text in quotes as the number or time that the other side asks for. */
  private List<Piece> constantFor(List<Piece> side, List<Piece> other) {
    boolean isTimestamp =
        side.size() == 2 && side.get(0).is("TIMESTAMP") && family(other) == Family.TIMESTAMP_LTZ;
    String text = Operands.string(isTimestamp ? side.subList(1, 2) : side).orElse(null);
    if (text == null) {
      return side;
    }
    return switch (family(other)) {
      case NUMBER -> {
        if (text.strip().matches("NaN|-?Infinity")) {
          yield Piece.parse("CAST('" + text.strip() + "' AS DOUBLE)");
        }
        yield NUMBER.matcher(text.strip()).matches() ? Piece.parse(text.strip()) : side;
      }
      case TIMESTAMP ->
          TimeLiterals.isPlain(text)
              ? side
              : TimeLiterals.wallClock(text).map(Piece::parse).orElse(side);
      case TIMESTAMP_LTZ -> TimeLiterals.timestamp(text, zone).map(Piece::parse).orElse(side);
      default -> side;
    };
  }

  private String cast(List<Piece> side, List<Piece> other) {
    String text = Piece.join(side);
    Family own = family(side);
    Family theirs = own == Family.UNKNOWN ? own : family(other);
    if (own == Family.TEXT && theirs == Family.NUMBER) {
      boolean whole = Operands.number(other).filter(n -> n.matches("-?\\d{1,18}")).isPresent();
      // Against a column, Flink chooses a type from the column's, or refuses.
      if (Operands.number(other).isPresent()) {
        return "CAST(" + text + (whole ? " AS BIGINT)" : " AS DOUBLE)");
      }
    } else if (own.isTime() && theirs.isTime() && own != theirs && own != Family.TIMESTAMP) {
      return "CAST(" + text + " AS TIMESTAMP(6))";
    }
    return text;
  }
}
