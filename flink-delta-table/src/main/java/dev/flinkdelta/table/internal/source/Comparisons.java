package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.expr.Predicate.Op;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/** Restates Flink's comparison of a column with a literal in the type that the table stores. */
final class Comparisons {

  /**
   * A column as the table stores it and as the query sees it.
   *
   * @param declared may be wider than the stored type, or a timestamp of lower precision
   * @param zone the session's
   * @param shifted whether it is cast between an instant and the time on that zone's wall clock
   */
  record Column(
      ColumnPath path, DataType stored, LogicalType declared, ZoneId zone, boolean shifted) {}

  private Comparisons() {}

  /** Reads text that is compared with a date or a timestamp, where Flink's cast leaves no doubt. */
  static @Nullable Object readText(Column column, @Nullable Object literal) {
    LogicalType type = column.declared();
    if (!(literal instanceof String text) || !type.is(LogicalTypeFamily.DATETIME)) {
      return literal;
    } else if (column.shifted() || !text.matches("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d)?")) {
      return null;
    }
    try {
      LocalDateTime time =
          LocalDateTime.ofInstant(Timestamps.parse(text, ZoneOffset.UTC), ZoneOffset.UTC);
      if (type.is(LogicalTypeRoot.DATE)) {
        return time.toLocalDate();
      }
      return type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)
          ? time.atZone(column.zone()).toInstant()
          : time;
    } catch (DateTimeException noSuchDay) {
      return null;
    }
  }

  static Condition compare(Column column, Op op, Object literal) {
    DataType stored = column.stored();
    LogicalType declared = column.declared();
    if (declared.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return literal instanceof Number number ? floating(column, op, number) : Condition.UNKNOWN;
    } else if (declared.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return literal instanceof Number && !(literal instanceof Float || literal instanceof Double)
          ? number(column, op, new BigDecimal(literal.toString()))
          : Condition.UNKNOWN;
    } else if (stored == PrimitiveType.TIMESTAMP || stored == PrimitiveType.TIMESTAMP_NTZ) {
      return timestamp(column, op, literal);
    } else if (declared.is(LogicalTypeRoot.DATE) && literal instanceof LocalDate date) {
      return exact(column, op, Math.toIntExact(date.toEpochDay()));
    } else if ((stored == PrimitiveType.STRING && literal instanceof String)
        || (stored == PrimitiveType.BOOLEAN && literal instanceof Boolean)) {
      return exact(column, op, literal);
    }
    return Condition.UNKNOWN;
  }

  /** Leaves a step of room, as Flink rounds and orders zeros differently for each literal type. */
  private static Condition floating(Column column, Op op, Number literal) {
    if (column.stored() == PrimitiveType.FLOAT) {
      float value = literal.floatValue();
      return around(column, op, Math.nextDown(value), Math.nextUp(value));
    } else if (column.stored() == PrimitiveType.DOUBLE) {
      double value = literal.doubleValue();
      return around(column, op, Math.nextDown(value), Math.nextUp(value));
    }
    return Condition.UNKNOWN;
  }

  private static Condition number(Column column, Op op, BigDecimal literal) {
    int scale = column.stored() instanceof DecimalType decimal ? decimal.scale() : 0;
    return stepped(column, op, literal, scale, BigDecimal.ONE.movePointLeft(scale));
  }

  private static Condition timestamp(Column column, Op op, Object literal) {
    Instant time;
    if (literal instanceof Instant instant) {
      time = instant;
    } else if (literal instanceof LocalDateTime local) {
      time = local.toInstant(ZoneOffset.UTC);
    } else {
      return Condition.UNKNOWN;
    }
    boolean zoned = column.declared().is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    if (zoned != (literal instanceof Instant)) {
      // Without a cast Flink compares the two as if the session were in UTC.
      List<Instant> readings = new ArrayList<>(column.shifted() ? List.of() : List.of(time));
      for (int days = -1; days <= 1; days++) {
        int offset =
            column.zone().getRules().getOffset(time.plus(Duration.ofDays(days))).getTotalSeconds();
        readings.add(time.plusSeconds(zoned ? -offset : offset));
      }
      // The query may see the column rounded down to a second.
      return around(
          column,
          op,
          micros(Collections.min(readings)).longValue() - 1,
          micros(Collections.max(readings).plusSeconds(1)).longValue());
    } else if (column.shifted()) {
      return Condition.UNKNOWN;
    }
    int precision = Math.min(6, LogicalTypeChecks.getPrecision(column.declared()));
    return stepped(column, op, micros(time), precision - 6, BigDecimal.TEN.pow(6 - precision));
  }

  private static BigDecimal micros(Instant time) {
    return BigDecimal.valueOf(time.getEpochSecond(), -6).add(BigDecimal.valueOf(time.getNano(), 3));
  }

  /** Compares a column whose values the query sees rounded down to a multiple of {@code step}. */
  private static Condition stepped(
      Column column, Op op, BigDecimal literal, int scale, BigDecimal step) {
    BigDecimal atLeast = literal.setScale(scale, RoundingMode.CEILING);
    BigDecimal above = literal.setScale(scale, RoundingMode.FLOOR).add(step);
    try {
      Object from = stored(column, atLeast);
      if (scale >= 0 && atLeast.compareTo(literal) == 0) {
        return exact(column, op, from);
      }
      Object to = stored(column, above);
      return switch (op) {
        case LT -> exact(column, Op.LT, from);
        case GE -> exact(column, Op.GE, from);
        case LE -> exact(column, Op.LT, to);
        case GT -> exact(column, Op.GE, to);
        case EQ -> Condition.and(List.of(exact(column, Op.GE, from), exact(column, Op.LT, to)));
        case NE -> Condition.or(List.of(exact(column, Op.LT, from), exact(column, Op.GE, to)));
      };
    } catch (ArithmeticException outOfRange) {
      // No stored integer equals a number that is beyond them or has a fraction.
      return op == Op.EQ && column.declared().is(LogicalTypeFamily.EXACT_NUMERIC)
          ? new Condition(Predicate.FALSE, false)
          : Condition.UNKNOWN;
    }
  }

  private static Object stored(Column column, BigDecimal value) {
    if (!(column.stored() instanceof PrimitiveType type)) {
      return value;
    } else if (List.of(PrimitiveType.BYTE, PrimitiveType.SHORT, PrimitiveType.INTEGER)
        .contains(type)) {
      return value.intValueExact();
    }
    return value.longValueExact();
  }

  /** Compares with a literal that is only known to lie between two values. */
  private static Condition around(Column column, Op op, Object low, Object high) {
    Predicate atLeast = new Predicate.Compare(column.path(), Op.GE, low);
    Predicate atMost = new Predicate.Compare(column.path(), Op.LE, high);
    return switch (op) {
      case GT, GE -> new Condition(atLeast, false);
      case LT, LE -> new Condition(atMost, false);
      case EQ -> new Condition(Predicate.and(List.of(atLeast, atMost)), false);
      case NE -> Condition.UNKNOWN;
    };
  }

  private static Condition exact(Column column, Op op, Object value) {
    return new Condition(new Predicate.Compare(column.path(), op, value), true);
  }
}
