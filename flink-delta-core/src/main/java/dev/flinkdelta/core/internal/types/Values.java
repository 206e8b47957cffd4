package dev.flinkdelta.core.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;

/**
 * Single values, free of any engine.
 *
 * <p>They are Boolean, Integer (byte, short, int, and a date's epoch day), Long (long, and a
 * timestamp's epoch microseconds), Float, Double, BigDecimal, String and byte[].
 */
public final class Values {
  private Values() {}

  /** Orders two values of one type: strings by UTF-8 bytes, both zeros equal, NaN last. */
  public static int compare(Object left, Object right) {
    if (left instanceof String a) {
      return compareStrings(a, (String) right);
    } else if (left instanceof BigDecimal a) {
      return a.compareTo((BigDecimal) right);
    } else if (isFloating(left)) {
      // Adding zero turns -0.0 into 0.0.
      return Double.compare(
          ((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0);
    } else if (left instanceof Number a) {
      return Long.compare(a.longValue(), ((Number) right).longValue());
    } else if (left instanceof Boolean a) {
      return a.compareTo((Boolean) right);
    }
    return Arrays.compareUnsigned((byte[]) left, (byte[]) right);
  }

  public static boolean isFloating(Object value) {
    return value instanceof Double || value instanceof Float;
  }

  public static boolean isNaN(Object value) {
    return isFloating(value) && Double.isNaN(((Number) value).doubleValue());
  }

  private static int compareStrings(String a, String b) {
    int shared = Math.min(a.length(), b.length());
    for (int i = 0; i < shared; i++) {
      char x = a.charAt(i);
      char y = b.charAt(i);
      if (x != y) {
        // A surrogate stands for a code point above every other char.
        return Character.isSurrogate(x) == Character.isSurrogate(y)
            ? x - y
            : Character.isSurrogate(x) ? 1 : -1;
      }
    }
    return a.length() - b.length();
  }

  /**
   * Parses the text of a partition value or a statistic.
   *
   * @param zone the zone of a TIMESTAMP_LTZ whose text has none
   * @throws IllegalArgumentException if the text is not a value of the type
   */
  public static Object parse(DataType type, String text, ZoneId zone) {
    try {
      if (type instanceof DecimalType decimal) {
        return parseDecimal(decimal, text);
      }
      return switch ((PrimitiveType) type) {
        case STRING -> text;
        case BINARY -> text.getBytes(UTF_8);
        case BOOLEAN -> parseBoolean(text);
        case BYTE -> Integer.valueOf(Byte.parseByte(text));
        case SHORT -> Integer.valueOf(Short.parseShort(text));
        case INTEGER -> Integer.valueOf(text);
        case LONG -> Long.valueOf(text);
        case FLOAT -> Float.valueOf(spellInfinity(text));
        case DOUBLE -> Double.valueOf(spellInfinity(text));
        case DATE -> Integer.valueOf(Timestamps.parseDate(text));
        case TIMESTAMP -> Long.valueOf(Timestamps.micros(Timestamps.parse(text, zone)));
        case TIMESTAMP_NTZ ->
            Long.valueOf(Timestamps.micros(Timestamps.parse(text, ZoneOffset.UTC)));
        case VARIANT, VOID -> throw new IllegalArgumentException("no text form");
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
      throw new IllegalArgumentException("'" + text + "' is not a value of type " + type, e);
    }
  }

  private static BigDecimal parseDecimal(DecimalType type, String text) {
    BigDecimal value = new BigDecimal(text);
    // Rescaling 1E+999999999 would take minutes.
    if (Math.abs((long) value.scale()) > 400) {
      throw new ArithmeticException("exponent out of range");
    }
    return value.setScale(type.scale(), RoundingMode.HALF_UP);
  }

  private static Boolean parseBoolean(String text) {
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw new IllegalArgumentException("neither true nor false");
    }
    return Boolean.valueOf(text);
  }

  private static String spellInfinity(String text) {
    return text.endsWith("inf") ? text.replace("inf", "Infinity") : text;
  }
}
