package dev.flinkdelta.rows.internal.merge;

import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.merge.Aggregator.Step;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.BinaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Makes the {@link Aggregator} of a function and a column. */
final class Aggregators {
  private Aggregators() {}

  static Aggregator of(
      AggregateFunction function, RowType.RowField column, MergeSettings settings) {
    LogicalType type = column.getType();
    boolean distinct = settings.flag(MergeProperties.DISTINCT, column.getName());
    Step add =
        switch (function) {
          case SUM -> skippingNulls(new ExactNumbers(column)::add);
          case PRODUCT -> skippingNulls(new ExactNumbers(column)::multiply);
          case MIN -> skippingNulls(BinaryOperator.minBy(order(type)));
          case MAX -> skippingNulls(BinaryOperator.maxBy(order(type)));
          case FIRST_VALUE -> (total, value) -> total;
          case FIRST_NON_NULL_VALUE -> (total, value) -> total == null ? value : total;
          case LAST_VALUE -> (total, value) -> value;
          case LAST_NON_NULL_VALUE -> (total, value) -> value == null ? total : value;
          case LISTAGG -> listagg(settings.delimiterOf(column.getName()), distinct);
          case BOOL_AND -> skippingNulls((total, value) -> (Boolean) total && (Boolean) value);
          case BOOL_OR -> skippingNulls((total, value) -> (Boolean) total || (Boolean) value);
          case COLLECT -> CollectionSteps.collect(type, distinct);
          case MERGE_MAP -> skippingNulls(CollectionSteps.mergeMaps(type));
        };
    Aggregator aggregator = new Aggregator(function, add, retraction(function, column));
    return settings.flag(MergeProperties.IGNORE_RETRACT, column.getName())
        ? aggregator.ignoringRetractions()
        : aggregator;
  }

  private static @Nullable Step retraction(AggregateFunction function, RowType.RowField column) {
    return switch (function) {
      case SUM -> {
        ExactNumbers numbers = new ExactNumbers(column);
        yield (total, value) ->
            value == null ? total : numbers.subtract(total == null ? numbers.zero() : total, value);
      }
      case PRODUCT -> ifBothGiven(new ExactNumbers(column)::divide);
      case LAST_VALUE -> (total, value) -> null;
      case LAST_NON_NULL_VALUE -> (total, value) -> value == null ? total : null;
      case COLLECT -> ifBothGiven(CollectionSteps.removeElements(column.getType()));
      case MERGE_MAP -> ifBothGiven(CollectionSteps.removeKeys(column.getType()));
      default -> null;
    };
  }

  static boolean isComparable(LogicalType type) {
    return !type.is(LogicalTypeFamily.CONSTRUCTED) && !FlinkTypes.isVariant(type);
  }

  /** Orders values as Spark does: text by code points, and NaN above all numbers. */
  static Comparator<Object> order(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR ->
          (a, b) -> Arrays.compareUnsigned(((StringData) a).toBytes(), ((StringData) b).toBytes());
      case DECIMAL -> (a, b) -> ((DecimalData) a).compareTo((DecimalData) b);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE, TIMESTAMP_WITHOUT_TIME_ZONE ->
          (a, b) -> ((TimestampData) a).compareTo((TimestampData) b);
      default -> Values::compare;
    };
  }

  private static Step listagg(String delimiter, boolean distinct) {
    return (total, value) -> {
      if (value == null || value.toString().isBlank()) {
        return total;
      } else if (total == null || total.toString().isBlank()) {
        return distinct ? distinctItems(value.toString(), delimiter) : value;
      }
      String joined = total + delimiter + value;
      return distinct ? distinctItems(joined, delimiter) : StringData.fromString(joined);
    };
  }

  private static StringData distinctItems(String list, String delimiter) {
    return StringData.fromString(
        Arrays.stream(list.split(Pattern.quote(delimiter), -1))
            .filter(item -> !item.isBlank())
            .distinct()
            .collect(Collectors.joining(delimiter)));
  }

  private static Step skippingNulls(BinaryOperator<Object> step) {
    return (total, value) ->
        total == null ? value : value == null ? total : step.apply(total, value);
  }

  private static Step ifBothGiven(BinaryOperator<Object> step) {
    return (total, value) -> total == null || value == null ? total : step.apply(total, value);
  }
}
