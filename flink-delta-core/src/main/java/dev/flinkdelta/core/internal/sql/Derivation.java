package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A generation expression that is one function of one column, of a kind whose result says where the
 * column's value lies.
 *
 * @param argument the pattern of a FORMAT or FIELD, such as {@code yyyy} for {@code year()}, the
 *     unit of a TRUNCATE, or the length of a PREFIX
 * @param ofDate whether the function sees only the source's date
 */
public record Derivation(Kind kind, ColumnPath source, String argument, boolean ofDate) {
  private static final Map<String, String> FIELDS =
      Map.of("year", "yyyy", "month", "MM", "day", "dd", "dayofmonth", "dd", "hour", "HH");

  /** What is done to the source. */
  public enum Kind {
    COPY,
    FIELD,
    FORMAT,
    TRUNCATE,
    PREFIX
  }

  /** Returns empty for any other expression. */
  public static Optional<Derivation> of(String expression) {
    try {
      ExpressionScanner tokens = new ExpressionScanner(expression);
      return Optional.of(read(tokens, 0))
          .filter(found -> tokens.peek().kind() == ExpressionScanner.Kind.END);
    } catch (IllegalArgumentException anotherForm) {
      return Optional.empty();
    }
  }

  private static Derivation read(ExpressionScanner tokens, int depth) {
    require(depth < 10);
    Derivation found;
    if (tokens.accept("(")) {
      found = read(tokens, depth + 1);
    } else {
      String name = name(tokens);
      if (!tokens.accept("(")) {
        ColumnPath path = ColumnPath.of(name);
        while (tokens.accept(".")) {
          path = path.child(name(tokens));
        }
        return new Derivation(Kind.COPY, path, "", false);
      }
      found = call(name.toLowerCase(Locale.ROOT), tokens, depth + 1);
    }
    tokens.expect(")");
    return found;
  }

  private static Derivation call(String function, ExpressionScanner tokens, int depth) {
    if (function.equals("extract")) {
      String field = name(tokens).toLowerCase(Locale.ROOT);
      tokens.expect("FROM");
      return read(tokens, depth).field(field);
    } else if (function.equals("date_trunc")) {
      String unit = literal(tokens, ExpressionScanner.Kind.STRING);
      tokens.expect(",");
      return read(tokens, depth).then(Kind.TRUNCATE, unit);
    }
    Derivation inner = read(tokens, depth);
    switch (function) {
      case "cast", "date", "to_date" -> {
        require(
            inner.kind == Kind.COPY && (!function.equals("cast") || tokens.accept("AS", "DATE")));
        return new Derivation(Kind.COPY, inner.source, "", true);
      }
      case "date_format", "trunc" -> {
        tokens.expect(",");
        return inner.then(
            function.equals("trunc") ? Kind.TRUNCATE : Kind.FORMAT,
            literal(tokens, ExpressionScanner.Kind.STRING));
      }
      case "substring", "substr", "left" -> {
        if (!function.equals("left")) {
          require(
              tokens.acceptAny(",", "FROM") != null
                  && literal(tokens, ExpressionScanner.Kind.NUMBER).matches("[01]"));
        }
        require(tokens.acceptAny(",", "FOR") != null && !inner.ofDate);
        return inner.then(
            Kind.PREFIX,
            String.valueOf(Integer.parseInt(literal(tokens, ExpressionScanner.Kind.NUMBER))));
      }
      default -> {
        return inner.field(function);
      }
    }
  }

  private Derivation field(String name) {
    require(FIELDS.containsKey(name));
    return then(Kind.FIELD, FIELDS.getOrDefault(name, ""));
  }

  private Derivation then(Kind function, String parameter) {
    require(kind == Kind.COPY);
    return new Derivation(function, source, parameter, ofDate);
  }

  private static String name(ExpressionScanner tokens) {
    boolean quoted = tokens.peek().kind() == ExpressionScanner.Kind.QUOTED_NAME;
    return literal(
        tokens, quoted ? ExpressionScanner.Kind.QUOTED_NAME : ExpressionScanner.Kind.WORD);
  }

  private static String literal(ExpressionScanner tokens, ExpressionScanner.Kind kind) {
    require(tokens.peek().kind() == kind);
    return tokens.take().text();
  }

  private static void require(boolean understood) {
    if (!understood) {
      throw new IllegalArgumentException("not a known form");
    }
  }
}
