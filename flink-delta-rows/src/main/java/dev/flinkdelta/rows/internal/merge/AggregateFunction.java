package dev.flinkdelta.rows.internal.merge;

import java.util.Locale;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** The functions that a column can be aggregated by. */
enum AggregateFunction {
  SUM,
  PRODUCT,
  MIN,
  MAX,
  FIRST_VALUE,
  FIRST_NON_NULL_VALUE,
  LAST_VALUE,
  LAST_NON_NULL_VALUE,
  LISTAGG,
  BOOL_AND,
  BOOL_OR,
  COLLECT,
  MERGE_MAP;

  /** Returns the types that the function takes if this is not one of them. */
  @Nullable String needsOtherThan(LogicalType type) {
    return switch (this) {
      case SUM, PRODUCT -> type.is(LogicalTypeFamily.NUMERIC) ? null : "a number";
      case MIN, MAX ->
          Aggregators.isComparable(type)
              ? null
              : "a number, string, binary, boolean, date or timestamp";
      case LISTAGG -> type.is(LogicalTypeFamily.CHARACTER_STRING) ? null : "a STRING";
      case BOOL_AND, BOOL_OR -> type.is(LogicalTypeRoot.BOOLEAN) ? null : "a BOOLEAN";
      case COLLECT -> type.is(LogicalTypeRoot.ARRAY) ? null : "an ARRAY";
      case MERGE_MAP -> type.is(LogicalTypeRoot.MAP) ? null : "a MAP";
      case FIRST_VALUE, FIRST_NON_NULL_VALUE, LAST_VALUE, LAST_NON_NULL_VALUE -> null;
    };
  }

  /**
   * Tells whether a retraction clears whatever came last, and so must not apply when it is late.
   */
  boolean keepsTheLatest() {
    return this == LAST_VALUE || this == LAST_NON_NULL_VALUE || this == MERGE_MAP;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
