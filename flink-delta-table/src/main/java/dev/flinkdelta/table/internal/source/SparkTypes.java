package dev.flinkdelta.table.internal.source;

import java.math.BigDecimal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Spells Flink's types and constants in Spark SQL, and says where the two engines treat them alike.
 */
final class SparkTypes {
  private SparkTypes() {}

  static boolean areAlike(LogicalType a, LogicalType b, boolean forArithmetic) {
    if (forArithmetic) {
      return a.is(LogicalTypeFamily.INTEGER_NUMERIC) && b.is(LogicalTypeFamily.INTEGER_NUMERIC);
    }
    return a.is(b.getTypeRoot())
        || (a.is(LogicalTypeFamily.EXACT_NUMERIC) && b.is(LogicalTypeFamily.EXACT_NUMERIC))
        || ((isText(a) || a.is(LogicalTypeRoot.DATE)) && (isText(b) || b.is(LogicalTypeRoot.DATE)));
  }

  /** Leaves out the casts that round, cut or format differently. */
  static boolean keepsMeaning(LogicalType from, LogicalType to) {
    boolean isPlain =
        isText(from) || from.is(LogicalTypeRoot.DATE) || from.is(LogicalTypeFamily.INTEGER_NUMERIC);
    if (isText(to)) {
      return isPlain && LogicalTypeChecks.getLength(to) == Integer.MAX_VALUE;
    } else if (to.is(LogicalTypeFamily.TIMESTAMP)) {
      return from.is(LogicalTypeRoot.DATE)
          || (from.is(LogicalTypeFamily.TIMESTAMP)
              && LogicalTypeChecks.getPrecision(from) <= LogicalTypeChecks.getPrecision(to));
    } else if (to.is(LogicalTypeRoot.DATE)) {
      return isText(from) || from.is(LogicalTypeRoot.DATE) || from.is(LogicalTypeFamily.TIMESTAMP);
    }
    return to.is(LogicalTypeFamily.EXACT_NUMERIC)
        && (from.is(LogicalTypeFamily.INTEGER_NUMERIC)
            || (isText(from) && to.is(LogicalTypeFamily.INTEGER_NUMERIC)));
  }

  static @Nullable String typeName(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> "STRING";
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          LogicalTypeChecks.getPrecision(type) > 6 ? null : "TIMESTAMP_NTZ";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          LogicalTypeChecks.getPrecision(type) > 6 ? null : "TIMESTAMP";
      case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL, DATE ->
          type.copy(true).asSerializableString();
      default -> null;
    };
  }

  static String literal(@Nullable Object value, LogicalType type) {
    String text =
        value instanceof BigDecimal number ? number.toPlainString() : String.valueOf(value);
    String quoted =
        value == null ? "NULL" : "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'";
    return "CAST(" + quoted + " AS " + typeName(type) + ")";
  }

  static boolean isText(LogicalType type) {
    return type.is(LogicalTypeFamily.CHARACTER_STRING);
  }

  static boolean isZoned(LogicalType type) {
    return type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  }
}
