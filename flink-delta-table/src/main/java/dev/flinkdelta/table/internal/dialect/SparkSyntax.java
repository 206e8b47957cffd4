package dev.flinkdelta.table.internal.dialect;

import static dev.flinkdelta.table.internal.dialect.Piece.at;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.sql.Interval;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Respells Spark's operators, constants, types and calls, so that Flink's parser takes them. */
final class SparkSyntax {
  private static final Map<String, String> OPERATORS =
      Map.of("!=", "<>", "==", "=", "<=>", "IS NOT DISTINCT FROM", "!", "NOT");
  private static final Map<String, String> TYPES =
      Map.of(
          "LONG", "BIGINT", "SHORT", "SMALLINT", "BYTE", "TINYINT", "TIMESTAMP_NTZ", "TIMESTAMP");
  private static final Map<String, String> SUFFIXES =
      Map.of("L", "BIGINT", "S", "SMALLINT", "Y", "TINYINT", "D", "DOUBLE", "F", "FLOAT");
  private static final Pattern SUFFIXED =
      Pattern.compile("(?i)(\\d+)([LSY])|([\\d.]+(?:E[+-]?\\d+)?)([DF]|BD)");

  private final KnownColumns columns;
  private final SparkFunctions functions;
  private final ZoneId zone;

  SparkSyntax(KnownColumns columns, SparkFunctions functions, ZoneId zone) {
    this.columns = columns;
    this.functions = functions;
    this.zone = zone;
  }

  /** New text for the pieces up to an index. */
  private record Change(String text, int end) {}

  List<Piece> respell(List<Piece> typed) {
    List<Piece> in = new ArrayList<>();
    for (Piece piece : typed) {
      in.add(piece.isBrackets() ? piece.withInner(respell(piece.inner())) : piece);
    }
    List<Piece> out = new ArrayList<>();
    int i = 0;
    while (i < in.size()) {
      Piece piece = in.get(i);
      Change change = at(in, i - 1).is(".") ? null : change(in, i, out);
      if (change == null) {
        out.add(piece);
        i++;
        continue;
      } else if (piece.is("::")) {
        List<Piece> value = out.subList(Operands.startOfLastTerm(out), out.size());
        piece = value.get(0);
        change = new Change("CAST(" + Piece.join(value) + " AS " + change.text + ")", change.end);
        value.clear();
      }
      out.addAll(piece.replacedBy(change.text));
      i = change.end;
    }
    return out;
  }

  private @Nullable Change change(List<Piece> in, int i, List<Piece> before) {
    Piece piece = in.get(i);
    Piece next = at(in, i + 1);
    if (OPERATORS.containsKey(piece.word())) {
      return new Change(OPERATORS.getOrDefault(piece.word(), ""), i + 1);
    } else if (piece.kind() == Kind.STRING && piece.text().startsWith("\"")) {
      return new Change(doubleQuoted(piece.token().value()), i + 1);
    } else if (piece.kind() == Kind.NUMBER) {
      return number(in, i, before);
    } else if (piece.is("INTERVAL") && !at(in, i - 2).is("FRESHNESS")) {
      return interval(in, i + 1);
    } else if (piece.is("TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ")
        && next.kind() == Kind.STRING) {
      return timestamp(piece, next.token().value()).map(t -> new Change(t, i + 2)).orElse(null);
    } else if (piece.is("::") && !before.isEmpty() && next.kind() == Kind.WORD) {
      String size = at(in, i + 2).is("(") ? in.get(i + 2).text() : "";
      String type = TYPES.getOrDefault(next.word(), next.word());
      return new Change(type + size, i + (size.isEmpty() ? 2 : 3));
    } else if (piece.is("CAST", "TRY_CAST") && next.is("(") && next.inner().size() > 1) {
      List<Piece> inner = next.inner();
      String type = TYPES.get(inner.get(inner.size() - 1).word());
      return type == null
          ? null
          : new Change(
              "%s(%s %s)"
                  .formatted(piece.text(), Piece.join(inner.subList(0, inner.size() - 1)), type),
              i + 2);
    } else if (piece.kind() == Kind.WORD && next.is("(") && mayBeCall(in, i)) {
      return functions.respell(piece, next).map(call -> new Change(call, i + 2)).orElse(null);
    }
    return null;
  }

  /** Tells a call from a table with a list of columns, and from an interval's {@code DAY(3)}. */
  private static boolean mayBeCall(List<Piece> in, int i) {
    Piece before = at(in, i - 1);
    return before.kind() == Kind.END
        || before.kind() == Kind.HINT
        || (before.kind() == Kind.SYMBOL && !before.isBrackets())
        || before.is("BETWEEN", "LIKE", "FROM", "VALUES")
        || (Operands.OPENERS.contains(before.word()) && !before.is("AS"));
  }

  /** Other databases read a column here, and as text it would select all rows or none. */
  private String doubleQuoted(String text) {
    if (columns.has(text)) {
      throw new DeltaException(
          "\"%s\" in double quotes could be text or a column. Write %s for the text, or %s for the column."
              .formatted(text, SqlText.string(text), SqlText.name(text)));
    }
    return SqlText.string(text);
  }

  private @Nullable Change number(List<Piece> in, int i, List<Piece> before) {
    String text = in.get(i).token().value();
    Matcher suffixed = SUFFIXED.matcher(text);
    if (suffixed.matches()) {
      int group = suffixed.group(1) != null ? 1 : 3;
      String digits = suffixed.group(group);
      String suffix = suffixed.group(group + 1).toUpperCase(Locale.ROOT);
      int bits = Map.of("L", 63, "S", 15, "Y", 7).getOrDefault(suffix, 0);
      if (bits > 0 && new BigInteger(digits).bitLength() > bits) {
        throw new DeltaException(text + " does not fit its type. Leave out the letter.");
      }
      String type = SUFFIXES.get(suffix);
      return new Change(type == null ? digits : "CAST(" + digits + " AS " + type + ")", i + 1);
    } else if (at(in, i - 1).is("+", "-")
        && text.matches("\\d{1,6}")
        && !at(in, i + 1).is("*", "/", "%")) {
      List<Piece> left = before.subList(0, before.size() - 1);
      if (Family.of(left.subList(Operands.startOfLastTerm(left), left.size()), columns)
          == Family.DATE) {
        long micros = Long.parseLong(text) * Timestamps.MICROS_PER_DAY;
        return new Change(TimeLiterals.interval(new Interval(0, micros)), i + 1);
      }
    }
    return null;
  }

  private Optional<String> timestamp(Piece type, String text) {
    if (type.is("TIMESTAMP") && TimeLiterals.isPlain(text)) {
      return Optional.empty();
    }
    return (type.is("TIMESTAMP_NTZ")
            ? TimeLiterals.wallClock(text)
            : TimeLiterals.timestamp(text, zone))
        .map(time -> type.is("TIMESTAMP_LTZ") ? "CAST(" + time + " AS TIMESTAMP_LTZ(6))" : time);
  }

  /** Reads {@code 30 DAYS}, {@code '365' DAY}, {@code '1 week'} and {@code 1 DAY 12 HOURS}. */
  private static @Nullable Change interval(List<Piece> in, int start) {
    StringBuilder text = new StringBuilder();
    int end = start;
    while (true) {
      int amount = at(in, end).is("-", "+") ? end + 1 : end;
      Kind kind = at(in, amount).kind();
      if ((kind != Kind.NUMBER && kind != Kind.STRING)
          || !Interval.isUnit(at(in, amount + 1).word())) {
        break;
      }
      in.subList(end, amount + 2).forEach(part -> text.append(part.token().value()).append(' '));
      end = amount + 2;
    }
    if (end == start && at(in, start).kind() == Kind.STRING) {
      text.append(in.get(end++).token().value());
    }
    boolean isFlinks =
        at(in, end).is("(", "TO")
            || (at(in, start).text().startsWith("'")
                && text.toString()
                    .matches("(?i)-?\\d\\d?(\\.\\d+)? (YEAR|MONTH|DAY|HOUR|MINUTE|SECOND) "));
    Optional<Interval> interval = isFlinks ? Optional.empty() : Interval.parse(text.toString());
    return interval.isEmpty() ? null : new Change(TimeLiterals.interval(interval.get()), end);
  }
}
