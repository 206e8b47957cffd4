package dev.flinkdelta.core.internal.sql;

import static dev.flinkdelta.core.internal.types.PrimitiveType.BOOLEAN;
import static dev.flinkdelta.core.internal.types.PrimitiveType.INTEGER;
import static dev.flinkdelta.core.internal.types.PrimitiveType.STRING;

import dev.flinkdelta.core.internal.types.DataType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The functions on strings. Lengths and positions count code points. */
final class TextFunctions {
  private static final int MAX_PADDED = 1000;

  private TextFunctions() {}

  static Optional<Term> find(Call call) {
    return Optional.ofNullable(
        switch (call.name()) {
          case "length", "len", "char_length", "character_length" ->
              unary(call, INTEGER, text -> text.codePointCount(0, text.length()));
          case "upper", "ucase" -> unary(call, STRING, text -> text.toUpperCase(Locale.ROOT));
          case "lower", "lcase" -> unary(call, STRING, text -> text.toLowerCase(Locale.ROOT));
          case "trim" -> unary(call, STRING, text -> trimEnd(trimStart(text)));
          case "ltrim" -> unary(call, STRING, TextFunctions::trimStart);
          case "rtrim" -> unary(call, STRING, TextFunctions::trimEnd);
          case "concat" ->
              Term.strict(
                  STRING,
                  call.texts(),
                  parts -> Stream.of(parts).map(String.class::cast).collect(Collectors.joining()));
          case "concat_ws" -> joined(call.takes(2, 100).texts());
          case "lpad", "rpad" -> padded(call.takes(3, 3));
          case "regexp_replace" -> {
            Pattern pattern = Pattern.compile((String) call.takes(3, 3).constant(1, STRING));
            String replacement = (String) call.constant(2, STRING);
            if (replacement.contains("$") || replacement.contains("\\")) {
              throw new IllegalArgumentException(
                  "regexp_replace() with a group or an escape in the replacement is not supported");
            }
            yield call.text(0)
                .map(STRING, text -> pattern.matcher((String) text).replaceAll(replacement));
          }
          case "startswith" -> binary(call, String::startsWith);
          case "endswith" -> binary(call, String::endsWith);
          case "contains" -> binary(call, String::contains);
          case "replace" ->
              Term.strict(
                  STRING,
                  call.takes(3, 3).texts(),
                  a ->
                      a[1].equals("")
                          ? a[0]
                          : ((String) a[0]).replace((String) a[1], (String) a[2]));
          case "substring", "substr" ->
              substring(
                  call.takes(2, 3).text(0),
                  call.as(1, INTEGER),
                  call.arguments().size() == 3
                      ? call.as(2, INTEGER)
                      : Term.literal(INTEGER, Integer.MAX_VALUE));
          case "left" ->
              substring(call.takes(2, 2).text(0), Term.literal(INTEGER, 1), call.as(1, INTEGER));
          case "right" ->
              Term.strict(
                  STRING,
                  List.of(call.takes(2, 2).text(0), call.as(1, INTEGER)),
                  a -> {
                    int[] points = ((String) a[0]).codePoints().toArray();
                    int length = Math.max(0, Math.min(points.length, (Integer) a[1]));
                    return new String(points, points.length - length, length);
                  });
          case "like", "ilike" -> like(call.takes(2, 2));
          case "rlike", "regexp", "regexp_like" -> {
            Pattern pattern = Pattern.compile((String) call.takes(2, 2).constant(1, STRING));
            yield call.text(0).map(BOOLEAN, text -> pattern.matcher((String) text).find());
          }
          default -> null;
        });
  }

  private static Term unary(Call call, DataType result, Function<String, Object> function) {
    return call.takes(1, 1).text(0).map(result, text -> function.apply((String) text));
  }

  private static Term binary(Call call, BiFunction<String, String, Boolean> test) {
    return Term.strict(
        BOOLEAN, call.takes(2, 2).texts(), a -> test.apply((String) a[0], (String) a[1]));
  }

  /** The first term is the separator. A NULL among the others is left out. */
  private static Term joined(List<Term> terms) {
    return Term.of(
        STRING,
        terms,
        row ->
            terms.get(0).eval().on(row) instanceof String separator
                ? terms.stream()
                    .skip(1)
                    .map(term -> (String) term.eval().on(row))
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining(separator))
                : null);
  }

  private static Term padded(Call call) {
    int length = (Integer) call.constant(1, INTEGER);
    String pad = (String) call.constant(2, STRING);
    if (length < 0 || length > MAX_PADDED || pad.isEmpty()) {
      throw new IllegalArgumentException(
          call.name() + "() needs a length from 0 to " + MAX_PADDED + ", and a text to pad with");
    }
    String filler = pad.repeat(length);
    return call.text(0)
        .map(
            STRING,
            value -> {
              String text = first((String) value, length);
              String fill = first(filler, length - text.codePointCount(0, text.length()));
              return call.name().equals("lpad") ? fill + text : text + fill;
            });
  }

  private static String first(String text, int count) {
    int[] points = text.codePoints().limit(count).toArray();
    return new String(points, 0, points.length);
  }

  // Spark trims spaces only, not tabs or line breaks.
  private static String trimStart(String text) {
    return text.substring((int) text.chars().takeWhile(c -> c == ' ').count());
  }

  private static String trimEnd(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static Term substring(Term text, Term position, Term length) {
    return Term.strict(
        STRING,
        List.of(text, position, length),
        a -> {
          int[] points = ((String) a[0]).codePoints().toArray();
          int from = (Integer) a[1];
          long start = from > 0 ? from - 1 : from < 0 ? points.length + from : 0;
          long end = Math.min(points.length, start + (Integer) a[2]);
          start = Math.max(0, start);
          return start >= end ? "" : new String(points, (int) start, (int) (end - start));
        });
  }

  private static Term like(Call call) {
    UnaryOperator<String> fold =
        text -> call.name().equals("ilike") ? text.toLowerCase(Locale.ROOT) : text;
    int[] points = fold.apply((String) call.constant(1, STRING)).codePoints().toArray();
    StringBuilder regex = new StringBuilder();
    // Each piece after a % takes its first match and keeps it, so matching never blows up.
    boolean inPiece = false;
    for (int i = 0; i < points.length; i++) {
      if (points[i] == '%') {
        regex.append(inPiece ? ")" : "").append("(?>.*?");
        inPiece = true;
      } else if (points[i] == '_') {
        regex.append('.');
      } else if (points[i] == '\\' && (++i == points.length || "%_\\".indexOf(points[i]) < 0)) {
        throw new IllegalArgumentException(
            "in LIKE, a backslash must come before %, _ or a backslash");
      } else {
        regex.append(Pattern.quote(Character.toString(points[i])));
      }
    }
    Pattern pattern = Pattern.compile(regex + (inPiece ? "\\z)" : ""), Pattern.DOTALL);
    return call.text(0).map(BOOLEAN, text -> pattern.matcher(fold.apply((String) text)).matches());
  }
}
