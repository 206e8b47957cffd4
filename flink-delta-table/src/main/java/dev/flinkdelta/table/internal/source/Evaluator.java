package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.jspecify.annotations.Nullable;

/**
 * Works out the parts of a filter that Flink's planner leaves for later: constants such as {@code
 * CURRENT_DATE - INTERVAL '1' DAY}, and conditions on functions of partition columns.
 *
 * @param now the time that the statement's clock functions give; null if they are read for each row
 */
public record Evaluator(Metadata metadata, ZoneId zone, @Nullable Instant now) {
  /** Returns the value of an expression that reads no column, as Flink's literals hold values. */
  @Nullable Object constant(ResolvedExpression expression) {
    String text = new SparkText(field -> Optional.empty(), now, zone).of(expression).orElse(null);
    if (text == null) {
      return null;
    }
    try {
      SparkExpression constant = SparkExpression.compile(text, new StructType(List.of()), zone);
      Object value = constant.evaluate(slot -> null);
      if (value instanceof Integer day && constant.type() == PrimitiveType.DATE) {
        return LocalDate.ofEpochDay(day);
      } else if (value instanceof Long micros && constant.type() == PrimitiveType.TIMESTAMP) {
        return Timestamps.instant(micros);
      } else if (value instanceof Long micros && constant.type() == PrimitiveType.TIMESTAMP_NTZ) {
        return Timestamps.dateTime(micros);
      }
      return value;
    } catch (DeltaException cannotBeEvaluated) {
      return null;
    }
  }

  /** Returns a test of partition values for a condition that reads nothing else. */
  Optional<Predicate> onPartitions(
      ResolvedExpression condition, boolean truth, List<ScanColumn> columns) {
    try {
      return new SparkText(field -> partitionColumn(columns.get(field.getFieldIndex())), now, zone)
          .of(condition)
          .map(
              text ->
                  SparkExpression.condition(truth ? text : "NOT " + text, metadata.schema(), zone))
          .flatMap(compiled -> compiled.onPartitions(metadata.partitionSchema()));
    } catch (DeltaException cannotBeEvaluated) {
      return Optional.empty();
    }
  }

  /** Returns the name of a partition column whose values the query sees as they are stored. */
  private Optional<String> partitionColumn(ScanColumn column) {
    if (!(column instanceof ScanColumn.Data data)) {
      return Optional.empty();
    }
    return metadata
        .partitionSchema()
        .find(data.path())
        .filter(field -> FlinkTypes.toFlink(field.type(), true).equals(data.type().copy(true)))
        .map(StructField::name);
  }
}
