package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** {@code exact(a, operator, b, type)} is Flink's own result, or an error where that overflows. */
public final class ExactArithmetic extends GuardFunction {
  private static final long serialVersionUID = 1L;
  private static final MathContext QUOTIENT =
      new MathContext(DecimalType.MAX_PRECISION, RoundingMode.HALF_UP);

  private final String refusal;

  ExactArithmetic(String refusal) {
    this.refusal = refusal;
  }

  public @Nullable Object eval(
      @Nullable Object left, String operator, @Nullable Object right, String type) {
    if (left == null || right == null) {
      return null;
    }
    Number a = (Number) left;
    Number b = (Number) right;
    if (operator.equals("/") && b.doubleValue() == 0) {
      throw new DeltaException(refusal + a + " is divided by zero. Use NULLIF on the divisor.");
    }
    LogicalType result = type(type);
    try {
      return result instanceof DecimalType decimal
          ? decimal(exact(a), operator, exact(b), decimal)
          : integer(a.longValue(), operator, b.longValue(), result);
    } catch (ArithmeticException e) {
      String term = operator.equals("ABS") ? "ABS(" + b + ")" : a + " " + operator + " " + b;
      throw new DeltaException(
          refusal + "%s overflows %s. Cast an operand to a wider type.".formatted(term, type));
    }
  }

  private static Object integer(long a, String operator, long b, LogicalType type) {
    long result =
        switch (operator) {
          case "+" -> Math.addExact(a, b);
          case "-" -> Math.subtractExact(a, b);
          case "*" -> Math.multiplyExact(a, b);
          case "/" -> b == -1 ? Math.negateExact(a) : a / b;
          default -> Math.absExact(b);
        };
    if (!Ranges.fits(result, type)) {
      throw new ArithmeticException();
    }
    return switch (type.getTypeRoot()) {
      case TINYINT -> (Object) (byte) result;
      case SMALLINT -> (Object) (short) result;
      case INTEGER -> (Object) (int) result;
      default -> (Object) result;
    };
  }

  private static BigDecimal decimal(BigDecimal a, String operator, BigDecimal b, DecimalType type) {
    BigDecimal result =
        switch (operator) {
          case "+" -> a.add(b);
          case "-" -> a.subtract(b);
          case "*" -> a.multiply(b);
          case "/" -> a.divide(b, QUOTIENT);
          default -> b.abs();
        };
    if (!Ranges.fits(result, type)) {
      throw new ArithmeticException();
    }
    return result.setScale(type.getScale(), RoundingMode.HALF_UP);
  }

  private static BigDecimal exact(Number number) {
    return number instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(number.longValue());
  }

  @Override
  DataType resultType(CallContext call) {
    return nullableAsArguments(
        call, TypeSyntax.parse(call.getArgumentValue(3, String.class).orElseThrow()));
  }
}
