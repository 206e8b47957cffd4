package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.guard.Span.Form;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** Decides which guard a {@link Site} needs, and writes it into the query. */
record SiteGuard(QueryText query, Guards guards) {

  /** Rules out what the text alone shows to be safe, so that most queries need no probing. */
  boolean mayBeNeeded(Site site, boolean batch) {
    if (site instanceof Site.Cast cast) {
      Span value = cast.value();
      return Ranges.isBounded(cast.type())
          && (value.needsProbe() || Ranges.misfit(constant(value), cast.type()) != null);
    }
    return batch || site instanceof Site.Arithmetic;
  }

  /** Adds the guard. Those of the sites inside this one must have been added. */
  void add(Site site, Function<Span, @Nullable LogicalType> types) {
    LogicalType type = types.apply(site.typed().get(0));
    if (site instanceof Site.Comparison comparison) {
      comparison(comparison, types);
    } else if (site instanceof Site.InQuery in && is(type, LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      asNumberKey(in.value(), type);
      query.wrap(in.query(), "SELECT " + guards.sortKey("n") + " FROM (", ") AS numbers (n)");
    } else if (site instanceof Site.Cast cast) {
      if (type == null || Ranges.mayOverflow(type, cast.type())) {
        checkRange(cast.value(), cast.type(), cast.lenient());
      }
    } else if (site instanceof Site.Arithmetic arithmetic && type != null) {
      arithmetic(arithmetic, type);
    } else if (site instanceof Site.Sum sum && type != null) {
      sum(sum, type);
    }
  }

  private void checkRange(Span value, LogicalType type, boolean lenient) {
    query.wrap(value, guards.rangeCheck(lenient) + "(", Guards.endOfRangeCheck(type, ""));
  }

  private void arithmetic(Site.Arithmetic site, LogicalType type) {
    // A decimal result has all the digits it may need, unless that would be too many.
    if (type.is(LogicalTypeFamily.INTEGER_NUMERIC)
        || (type instanceof DecimalType decimal
            && decimal.getPrecision() == DecimalType.MAX_PRECISION)) {
      Token operator = query.token(site.operator());
      String name = operator.is("ABS") ? "ABS" : operator.value();
      String left = site.operator() == site.whole().first() ? "0" : "";
      query.replace(site.operator(), left + ", " + SqlText.string(name) + ", ");
      query.wrap(site.whole(), guards.exactArithmetic() + "(", ", " + Guards.literal(type) + ")");
    }
  }

  /** Flink adds integers up in their own type. */
  private void sum(Site.Sum site, LogicalType type) {
    if (type.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      String wider = type.is(LogicalTypeRoot.BIGINT) ? "DECIMAL(38, 0)" : "BIGINT";
      query.wrap(site.value(), "CAST(", " AS " + wider + ")");
      checkRange(site.whole(), type, false);
      query.wrap(site.whole(), "CAST(", " AS " + type + ")");
    }
  }

  private void comparison(Site.Comparison site, Function<Span, @Nullable LogicalType> types) {
    List<Span> operands = site.operands().stream().filter(span -> !span.is(Form.NULL)).toList();
    if (operands.stream()
        .anyMatch(s -> is(types.apply(s), LogicalTypeFamily.APPROXIMATE_NUMERIC))) {
      operands.forEach(operand -> asNumberKey(operand, types.apply(operand)));
      keepSkipping(site, types.apply(operands.get(0)));
    } else if (operands.stream().allMatch(s -> isBinary(s, types.apply(s)))) {
      // Flink finds no byte string in a list of several.
      operands.forEach(operand -> query.wrap(operand, guards.sortKey() + "(", ")"));
    } else if (site.operator().matches("[<>]=?|BETWEEN")
        && operands.stream().anyMatch(this::sortsInTwoWays)
        && operands.stream()
            .allMatch(
                s -> s.is(Form.STRING) || is(types.apply(s), LogicalTypeFamily.CHARACTER_STRING))) {
      operands.forEach(operand -> query.wrap(operand, guards.sortKey() + "(", ")"));
    } else {
      hideRepeats(site.operands(), types);
    }
  }

  /**
   * Flink takes {@code x <= x} for true even if x is NULL, unless it cannot tell that both are x.
   */
  private void hideRepeats(List<Span> operands, Function<Span, @Nullable LogicalType> types) {
    Span first = operands.get(0);
    LogicalType type = types.apply(first);
    for (Span other : operands.subList(1, operands.size())) {
      if (type != null && first.is(Form.NAME) && query.text(other).equals(query.text(first))) {
        checkRange(other, type, false);
      }
    }
  }

  private boolean isBinary(Span operand, @Nullable LogicalType type) {
    return is(type, LogicalTypeFamily.BINARY_STRING)
        || (operand.is(Form.OTHER)
            && query.token(operand.first()).is("X")
            && query.token(operand.first() + 1).kind() == Token.Kind.STRING);
  }

  private void asNumberKey(Span operand, @Nullable LogicalType type) {
    if (operand.is(Form.NUMBER)) {
      for (int i = operand.first(); i <= operand.last(); i++) {
        query.replace(i, "");
      }
      long key = SortKey.of(Double.parseDouble(constant(operand)));
      query.wrap(operand, "CAST(" + key, " AS BIGINT)");
      return;
    } else if (operand.is(Form.STRING) || is(type, LogicalTypeFamily.CHARACTER_STRING)) {
      query.wrap(operand, "CAST(", " AS DOUBLE)");
    }
    query.wrap(operand, guards.sortKey() + "(", ")");
  }

  /** Repeats {@code column < 5} as it was typed, for the scan. NaN fails both, so NOT is right. */
  private void keepSkipping(Site.Comparison site, @Nullable LogicalType type) {
    Span left = site.operands().get(0);
    Span right = site.operands().get(1);
    if (site.operator().matches("<=?|=")
        && left.is(Form.NAME)
        && right.is(Form.NUMBER)
        && type != null
        && type.is(LogicalTypeRoot.DOUBLE)) {
      double bound = Double.parseDouble(constant(right));
      if (bound != 0 && Double.isFinite(bound)) {
        String literal = String.format(Locale.ROOT, "%.16E", bound);
        String plain = String.join(" ", query.text(left), site.operator(), literal);
        query.wrap(new Span(left.first(), right.last(), Form.OTHER), "(" + plain + " AND ", ")");
      }
    }
  }

  /**
   * From the surrogates on, the order of UTF-16 is not that of UTF-8, and Flink uses both. It also
   * trims a constant's last spaces where two bounds meet.
   */
  private boolean sortsInTwoWays(Span operand) {
    return operand.is(Form.STRING)
        && (constant(operand).endsWith(" ")
            || constant(operand).chars().anyMatch(c -> c >= Character.MIN_SURROGATE));
  }

  private String constant(Span literal) {
    StringBuilder text = new StringBuilder();
    for (int i = literal.first(); i <= literal.last(); i++) {
      text.append(query.token(i).is("+") ? "" : query.token(i).value());
    }
    return text.toString();
  }

  private static boolean is(@Nullable LogicalType type, LogicalTypeFamily family) {
    return type != null && type.is(family);
  }
}
