package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Locale;

/** Number literals and type names, as Spark reads them. */
final class Literals {
  private Literals() {}

  static Term number(String text) {
    String digits = text.replaceFirst("[A-Za-z]+$", "");
    String suffix = text.substring(digits.length()).toUpperCase(Locale.ROOT);
    BigDecimal value = new BigDecimal(digits);
    DataType type =
        switch (suffix) {
          case "Y" -> PrimitiveType.BYTE;
          case "S" -> PrimitiveType.SHORT;
          case "L" -> PrimitiveType.LONG;
          case "F" -> PrimitiveType.FLOAT;
          case "D" -> PrimitiveType.DOUBLE;
          case "BD" -> decimalOf(value);
          case "" -> unsuffixed(digits, value);
          default -> throw new IllegalArgumentException(text + " is not a number");
        };
    return Term.literal(type, Values.parse(type, digits, ZoneOffset.UTC));
  }

  private static DataType unsuffixed(String digits, BigDecimal value) {
    if (digits.contains("e") || digits.contains("E")) {
      return PrimitiveType.DOUBLE;
    }
    int bits = value.toBigInteger().bitLength();
    return digits.contains(".") || bits > 63
        ? decimalOf(value)
        : bits > 31 ? PrimitiveType.LONG : PrimitiveType.INTEGER;
  }

  static DecimalType decimalOf(BigDecimal value) {
    int scale = Math.max(0, value.scale());
    int precision = Math.max(scale, value.precision() + scale - value.scale());
    if (precision > DecimalType.MAX_PRECISION) {
      throw new IllegalArgumentException("a number has more than 38 digits");
    }
    return new DecimalType(precision, scale);
  }

  static DataType type(ExpressionScanner tokens) {
    if (tokens.acceptAny("DECIMAL", "DEC", "NUMERIC") == null) {
      return simpleType(tokens.take().text().toLowerCase(Locale.ROOT));
    } else if (!tokens.accept("(")) {
      return new DecimalType(10, 0);
    }
    int precision = Integer.parseInt(tokens.take().text());
    int scale = tokens.accept(",") ? Integer.parseInt(tokens.take().text()) : 0;
    tokens.expect(")");
    return new DecimalType(precision, scale);
  }

  static DataType simpleType(String name) {
    return switch (name) {
      case "boolean" -> PrimitiveType.BOOLEAN;
      case "tinyint", "byte" -> PrimitiveType.BYTE;
      case "smallint", "short" -> PrimitiveType.SHORT;
      case "int", "integer" -> PrimitiveType.INTEGER;
      case "bigint", "long" -> PrimitiveType.LONG;
      case "float", "real" -> PrimitiveType.FLOAT;
      case "double" -> PrimitiveType.DOUBLE;
      case "string", "varchar" -> PrimitiveType.STRING;
      case "date" -> PrimitiveType.DATE;
      case "timestamp", "timestamp_ltz" -> PrimitiveType.TIMESTAMP;
      case "timestamp_ntz" -> PrimitiveType.TIMESTAMP_NTZ;
      default ->
          throw new IllegalArgumentException(name.toUpperCase(Locale.ROOT) + " is not supported");
    };
  }
}
