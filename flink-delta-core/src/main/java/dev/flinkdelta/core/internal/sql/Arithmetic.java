package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** The five operators, with Spark's result types. An overflow or a zero divisor is an error. */
record Arithmetic(Casts casts) {
  private static final int LEAST_ADJUSTED_SCALE = 6;

  static Term requireNumber(Term term) {
    if (!Casts.isNumber(term.type())) {
      throw new IllegalArgumentException("arithmetic on " + term.type() + " is not supported");
    }
    return term;
  }

  static Term negate(Term term) {
    return requireNumber(term)
        .map(
            term.type(),
            value ->
                Casts.number(
                    Values.isFloating(value)
                        ? (Number) (-((Number) value).doubleValue())
                        : Casts.decimal(value).negate(),
                    term.type()));
  }

  Term apply(char operator, Term left, Term right) {
    DataType common = Casts.common(requireNumber(left).type(), requireNumber(right).type());
    if (common instanceof DecimalType || (Casts.isInteger(common) && operator != '/')) {
      DataType result =
          common instanceof DecimalType
              ? resultType(operator, operandType(left), operandType(right))
              : common;
      int scale = Casts.asDecimal(result).scale();
      return Term.strict(
          result,
          List.of(left, right),
          values ->
              Casts.number(
                  exact(operator, Casts.decimal(values[0]), Casts.decimal(values[1]), scale),
                  result));
    }
    DataType result = operator == '/' ? PrimitiveType.DOUBLE : common;
    return Term.strict(
        result,
        List.of(left, right),
        values ->
            Casts.number(
                approximate(
                    operator,
                    ((Number) values[0]).doubleValue(),
                    ((Number) values[1]).doubleValue()),
                result));
  }

  private static BigDecimal exact(char operator, BigDecimal a, BigDecimal b, int scale) {
    checkDivisor(operator, b.signum() == 0);
    return switch (operator) {
      case '+' -> a.add(b);
      case '-' -> a.subtract(b);
      case '*' -> a.multiply(b);
      case '/' -> a.divide(b, scale, RoundingMode.HALF_UP);
      default -> a.remainder(b);
    };
  }

  private static double approximate(char operator, double a, double b) {
    checkDivisor(operator, b == 0);
    return switch (operator) {
      case '+' -> a + b;
      case '-' -> a - b;
      case '*' -> a * b;
      case '/' -> a / b;
      default -> a % b;
    };
  }

  private static void checkDivisor(char operator, boolean zero) {
    if (zero && (operator == '/' || operator == '%')) {
      throw new ArithmeticException("division by zero");
    }
  }

  /** An integer literal counts with only the digits that it has. */
  private static DecimalType operandType(Term term) {
    Object value = Casts.isInteger(term.type()) ? term.value() : null;
    return value == null ? Casts.asDecimal(term.type()) : Literals.decimalOf(Casts.decimal(value));
  }

  private static DecimalType resultType(char operator, DecimalType a, DecimalType b) {
    int wholeA = a.precision() - a.scale();
    int wholeB = b.precision() - b.scale();
    int scale =
        switch (operator) {
          case '*' -> a.scale() + b.scale();
          case '/' -> Math.max(LEAST_ADJUSTED_SCALE, a.scale() + b.precision() + 1);
          default -> Math.max(a.scale(), b.scale());
        };
    int whole =
        switch (operator) {
          case '*' -> wholeA + wholeB + 1;
          case '/' -> wholeA + b.scale();
          case '%' -> Math.min(wholeA, wholeB);
          default -> Math.max(wholeA, wholeB) + 1;
        };
    if (whole + scale <= DecimalType.MAX_PRECISION) {
      return new DecimalType(whole + scale, scale);
    }
    return new DecimalType(
        DecimalType.MAX_PRECISION,
        Math.max(DecimalType.MAX_PRECISION - whole, Math.min(scale, LEAST_ADJUSTED_SCALE)));
  }
}
