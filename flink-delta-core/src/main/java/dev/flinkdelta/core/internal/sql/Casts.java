package dev.flinkdelta.core.internal.sql;

import static dev.flinkdelta.core.internal.types.PrimitiveType.BOOLEAN;
import static dev.flinkdelta.core.internal.types.PrimitiveType.BYTE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.DATE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.DOUBLE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.FLOAT;
import static dev.flinkdelta.core.internal.types.PrimitiveType.INTEGER;
import static dev.flinkdelta.core.internal.types.PrimitiveType.LONG;
import static dev.flinkdelta.core.internal.types.PrimitiveType.SHORT;
import static dev.flinkdelta.core.internal.types.PrimitiveType.STRING;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP_NTZ;
import static dev.flinkdelta.core.internal.types.PrimitiveType.VOID;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Explicit casts, and the implicit ones that bring operands to one type. */
record Casts(ZoneId zone) {
  private static final List<DataType> INTEGERS = List.of(BYTE, SHORT, INTEGER, LONG);
  private static final List<Integer> DIGITS = List.of(3, 5, 10, 20);
  private static final List<DataType> TIMES = List.of(DATE, TIMESTAMP_NTZ, TIMESTAMP);
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  static boolean isInteger(DataType type) {
    return INTEGERS.contains(type);
  }

  static boolean isNumber(DataType type) {
    return isInteger(type) || type == FLOAT || type == DOUBLE || type instanceof DecimalType;
  }

  static boolean isTime(DataType type) {
    return TIMES.contains(type);
  }

  static DecimalType asDecimal(DataType type) {
    return type instanceof DecimalType decimal
        ? decimal
        : new DecimalType(DIGITS.get(INTEGERS.indexOf(type)), 0);
  }

  List<Term> unify(List<Term> terms) {
    DataType common = terms.stream().map(Term::type).reduce(VOID, Casts::common);
    if (common != VOID && !Types.isScalar(common)) {
      throw new IllegalArgumentException(
          "values of type " + common + " can only be tested for NULL");
    }
    return terms.stream().map(term -> cast(term, common)).toList();
  }

  static DataType common(DataType a, DataType b) {
    if (a.equals(b) || b == VOID) {
      return a;
    } else if (a == VOID) {
      return b;
    } else if (a == STRING || b == STRING) {
      DataType other = a == STRING ? b : a;
      return isInteger(other) ? LONG : isNumber(other) ? DOUBLE : other;
    } else if (isInteger(a) && isInteger(b)) {
      return INTEGERS.indexOf(a) > INTEGERS.indexOf(b) ? a : b;
    } else if (isTime(a) && isTime(b)) {
      return TIMES.indexOf(a) > TIMES.indexOf(b) ? a : b;
    } else if (!isNumber(a) || !isNumber(b)) {
      throw new IllegalArgumentException(a + " and " + b + " have no common type");
    } else if (a == FLOAT || a == DOUBLE || b == FLOAT || b == DOUBLE) {
      return DOUBLE;
    }
    DecimalType x = asDecimal(a);
    DecimalType y = asDecimal(b);
    int whole = Math.max(x.precision() - x.scale(), y.precision() - y.scale());
    int scale = Math.min(Math.max(x.scale(), y.scale()), DecimalType.MAX_PRECISION - whole);
    return new DecimalType(whole + scale, scale);
  }

  Term cast(Term term, DataType to) {
    DataType from = term.type();
    if (from.equals(to)) {
      return term;
    }
    Term cast = from == VOID ? Term.literal(to, null) : term.map(to, conversion(from, to));
    return cast.constant() ? Term.literal(to, cast.value()) : cast;
  }

  private Function<Object, @Nullable Object> conversion(DataType from, DataType to) {
    if (from == STRING && Types.isScalar(to)) {
      return value -> parse((String) value, to);
    } else if (to == STRING && isTime(from)) {
      return value -> formatTime(from, value);
    } else if (to == STRING && (isNumber(from) || from == BOOLEAN)) {
      return value ->
          value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    } else if (isNumber(from) && to == BOOLEAN) {
      return value -> ((Number) value).doubleValue() != 0;
    } else if (from == BOOLEAN && isNumber(to)) {
      return value -> number((Boolean) value ? 1 : 0, to);
    } else if (isNumber(from) && isNumber(to)) {
      return value -> number((Number) value, to);
    } else if (isTime(from) && isTime(to)) {
      return value -> fromLocal(to, toLocal(from, value));
    }
    throw new IllegalArgumentException("a cast from " + from + " to " + to + " is not supported");
  }

  private Object parse(String text, DataType to) {
    if (to == PrimitiveType.BINARY) {
      return text.getBytes(UTF_8);
    }
    String trimmed = text.trim();
    if (to == BOOLEAN && trimmed.matches("(?i)[tfyn01]|yes|no")) {
      return "tTyY1".indexOf(trimmed.charAt(0)) >= 0;
    }
    Object value = Values.parse(to, trimmed, zone);
    return value instanceof BigDecimal number ? number(number, to) : value;
  }

  static BigDecimal decimal(Object number) {
    return number instanceof BigDecimal exact
        ? exact
        : Values.isFloating(number)
            ? BigDecimal.valueOf(((Number) number).doubleValue())
            : BigDecimal.valueOf(((Number) number).longValue());
  }

  /** Converts a number, and fails where it does not fit. */
  static Object number(Number value, DataType to) {
    if (to == DOUBLE) {
      return value.doubleValue();
    } else if (to == FLOAT) {
      return value.floatValue();
    } else if (to instanceof DecimalType type) {
      BigDecimal rounded = decimal(value).setScale(type.scale(), RoundingMode.HALF_UP);
      if (rounded.precision() > type.precision()) {
        throw new ArithmeticException(value + " does not fit " + to);
      }
      return rounded;
    }
    BigInteger whole =
        (Values.isFloating(value) ? new BigDecimal(value.doubleValue()) : decimal(value))
            .toBigInteger();
    if (whole.bitLength() >= (8 << INTEGERS.indexOf(to))) {
      throw new ArithmeticException(value + " does not fit " + to);
    } else if (to == LONG) {
      return whole.longValue();
    }
    return whole.intValue();
  }

  LocalDateTime toLocal(DataType type, Object value) {
    if (type == DATE) {
      return LocalDate.ofEpochDay((Integer) value).atStartOfDay();
    }
    return LocalDateTime.ofInstant(
        Timestamps.instant((Long) value), type == TIMESTAMP ? zone : ZoneOffset.UTC);
  }

  Object fromLocal(DataType type, LocalDateTime time) {
    if (type == DATE) {
      return Math.toIntExact(time.toLocalDate().toEpochDay());
    }
    return Timestamps.micros(time.atZone(type == TIMESTAMP ? zone : ZoneOffset.UTC).toInstant());
  }

  private String formatTime(DataType type, Object value) {
    LocalDateTime time = toLocal(type, value);
    String fraction =
        BigDecimal.valueOf(time.get(ChronoField.NANO_OF_SECOND), 9)
            .stripTrailingZeros()
            .toPlainString()
            .substring(1);
    return type == DATE ? time.toLocalDate().toString() : SECONDS.format(time) + fraction;
  }
}
