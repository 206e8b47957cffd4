package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;

/** Finds a function by name, and holds those on numbers and nulls. */
record Functions(Casts casts, Logic logic, Arithmetic arithmetic) {
  Term call(String name, List<Term> arguments) {
    Call call = new Call(name.toLowerCase(Locale.ROOT), arguments, casts);
    return switch (call.name()) {
      case "isnull" -> Logic.isNull(call.only());
      case "isnotnull" -> Logic.not(Logic.isNull(call.only()));
      case "isnan" ->
          logic.same(
              Arithmetic.requireNumber(call.only()).map(PrimitiveType.BOOLEAN, Values::isNaN),
              Term.literal(PrimitiveType.BOOLEAN, true));
      case "if" ->
          logic.choose(call.takes(3, 3).arguments().subList(0, 1), arguments.subList(1, 3));
      case "nullif" ->
          logic.choose(
              List.of(
                  logic.compare(
                      call.takes(2, 2).arguments().get(0), Predicate.Op.EQ, arguments.get(1))),
              List.of(Term.NULL, arguments.get(0)));
      case "coalesce", "nvl", "ifnull" ->
          logic.choose(
              call.takes(1, 100).arguments().subList(0, arguments.size() - 1).stream()
                  .map(term -> Logic.not(Logic.isNull(term)))
                  .toList(),
              arguments);
      case "greatest", "least" ->
          extreme(
              casts.unify(call.takes(2, 100).arguments()), call.name().equals("greatest") ? 1 : -1);
      case "abs" ->
          Arithmetic.requireNumber(call.only())
              .map(
                  call.only().type(),
                  value ->
                      Casts.number(
                          Values.isFloating(value)
                              ? (Number) Math.abs(((Number) value).doubleValue())
                              : Casts.decimal(value).abs(),
                          call.only().type()));
      case "mod" -> arithmetic.apply('%', call.takes(2, 2).arguments().get(0), arguments.get(1));
      case "floor" -> whole(call.only(), RoundingMode.FLOOR);
      case "ceil", "ceiling" -> whole(call.only(), RoundingMode.CEILING);
      case "round" -> round(call.takes(1, 2));
      default ->
          TextFunctions.find(call)
              .or(() -> TimeFunctions.find(call))
              .orElseThrow(
                  () ->
                      new IllegalArgumentException("the function " + name + "() is not supported"));
    };
  }

  private static Term extreme(List<Term> terms, int direction) {
    return Term.of(
        terms.get(0).type(),
        terms,
        row -> {
          Object best = null;
          for (Term term : terms) {
            Object value = term.eval().on(row);
            if (value != null
                && (best == null || direction * Integer.signum(Values.compare(value, best)) > 0)) {
              best = value;
            }
          }
          return best;
        });
  }

  private static Term whole(Term term, RoundingMode mode) {
    if (Arithmetic.requireNumber(term).type() instanceof DecimalType type) {
      DecimalType result =
          type.scale() == 0 ? type : new DecimalType(type.precision() - type.scale() + 1, 0);
      return term.map(result, value -> ((BigDecimal) value).setScale(0, mode));
    }
    return term.map(
        PrimitiveType.LONG,
        value -> {
          double number = ((Number) value).doubleValue();
          return Values.isFloating(value)
              ? (long) (mode == RoundingMode.FLOOR ? Math.floor(number) : Math.ceil(number))
              : ((Number) value).longValue();
        });
  }

  private static Term round(Call call) {
    Term term = Arithmetic.requireNumber(call.arguments().get(0));
    int digits =
        call.arguments().size() == 1 ? 0 : (Integer) call.constant(1, PrimitiveType.INTEGER);
    if (digits < 0 || digits > DecimalType.MAX_PRECISION) {
      throw new IllegalArgumentException("round() to " + digits + " digits is not supported");
    }
    DataType result =
        term.type() instanceof DecimalType type
            ? new DecimalType(
                Math.min(
                    DecimalType.MAX_PRECISION,
                    type.precision() - type.scale() + 1 + Math.min(type.scale(), digits)),
                Math.min(type.scale(), digits))
            : term.type();
    return term.map(
        result,
        value ->
            Double.isFinite(((Number) value).doubleValue())
                ? Casts.number(Casts.decimal(value).setScale(digits, RoundingMode.HALF_UP), result)
                : value);
  }
}
