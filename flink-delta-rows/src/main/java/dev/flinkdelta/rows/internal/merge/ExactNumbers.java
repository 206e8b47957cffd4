package dev.flinkdelta.rows.internal.merge;

import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Arithmetic in one column's type. A result that does not fit is a bad row, and never wraps. */
final class ExactNumbers {
  private final String column;
  private final LogicalType type;

  ExactNumbers(RowType.RowField column) {
    this.column = column.getName();
    this.type = column.getType();
  }

  Object zero() {
    return switch (type.getTypeRoot()) {
      case DECIMAL -> decimal(BigDecimal.ZERO);
      case FLOAT, DOUBLE -> floating(0, false);
      default -> whole(0);
    };
  }

  Object add(Object a, Object b) {
    return apply(a, " + ", b, Math::addExact, Double::sum, BigDecimal::add);
  }

  Object subtract(Object a, Object b) {
    return apply(a, " - ", b, Math::subtractExact, (x, y) -> x - y, BigDecimal::subtract);
  }

  Object multiply(Object a, Object b) {
    return apply(a, " * ", b, Math::multiplyExact, (x, y) -> x * y, BigDecimal::multiply);
  }

  /** Takes a factor out of a product. What a zero has wiped out cannot be brought back. */
  Object divide(Object a, Object b) {
    double factor =
        b instanceof DecimalData decimal
            ? decimal.toBigDecimal().signum()
            : ((Number) b).doubleValue();
    if (factor == 0) {
      throw new BadRowException(
          "a factor of zero cannot be retracted from the product in `" + column + "`");
    }
    return apply(
        a,
        " / ",
        b,
        ExactNumbers::divideExactly,
        (x, y) -> x / y,
        (x, y) -> x.divide(y, x.scale(), RoundingMode.HALF_UP));
  }

  private static long divideExactly(long a, long b) {
    if (a % b != 0) {
      throw new ArithmeticException();
    }
    return b == -1 ? Math.negateExact(a) : a / b;
  }

  private Object apply(
      Object a,
      String sign,
      Object b,
      LongBinaryOperator onWhole,
      DoubleBinaryOperator onFloating,
      BinaryOperator<BigDecimal> onDecimals) {
    try {
      if (a instanceof DecimalData x && b instanceof DecimalData y) {
        return decimal(onDecimals.apply(x.toBigDecimal(), y.toBigDecimal()));
      } else if (Values.isFloating(a)) {
        double x = ((Number) a).doubleValue();
        double y = ((Number) b).doubleValue();
        return floating(onFloating.applyAsDouble(x, y), Double.isFinite(x) && Double.isFinite(y));
      }
      return whole(onWhole.applyAsLong(((Number) a).longValue(), ((Number) b).longValue()));
    } catch (ArithmeticException e) {
      throw new BadRowException(
          "`%s` would be %s, which does not fit its type %s"
              .formatted(column, a + sign + b, type.copy(true).asSummaryString()));
    }
  }

  private Object whole(long value) {
    Number narrow =
        switch (type.getTypeRoot()) {
          case TINYINT -> Byte.valueOf((byte) value);
          case SMALLINT -> Short.valueOf((short) value);
          case INTEGER -> Integer.valueOf((int) value);
          default -> Long.valueOf(value);
        };
    if (narrow.longValue() != value) {
      throw new ArithmeticException();
    }
    return narrow;
  }

  private Object floating(double value, boolean mustBeFinite) {
    Number narrow = type.is(LogicalTypeRoot.FLOAT) ? (Number) (float) value : (Number) value;
    if (mustBeFinite && !Double.isFinite(narrow.doubleValue())) {
      throw new ArithmeticException();
    }
    return narrow;
  }

  private Object decimal(BigDecimal value) {
    DecimalData fitted =
        DecimalData.fromBigDecimal(
            value, LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
    if (fitted == null) {
      throw new ArithmeticException();
    }
    return fitted;
  }
}
