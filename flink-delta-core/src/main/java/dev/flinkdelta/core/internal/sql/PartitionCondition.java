package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.expr.ComputedPredicate;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A condition on partition columns, in a form that travels with a job. */
final class PartitionCondition implements ComputedPredicate.Test {
  private static final long serialVersionUID = 1L;

  private final String text;
  private final StructType columns;
  private final ZoneId zone;
  private transient volatile @Nullable SparkExpression compiled;

  PartitionCondition(String text, StructType columns, ZoneId zone) {
    this.text = text;
    this.columns = columns;
    this.zone = zone;
  }

  @Override
  public Optional<Boolean> holds(IntFunction<@Nullable Object> values) {
    SparkExpression condition = compiled;
    if (condition == null) {
      condition = SparkExpression.condition(text, columns, zone);
      compiled = condition;
    }
    try {
      return Optional.of(Objects.equals(condition.evaluate(values), true));
    } catch (DeltaException invalidCastOrOverflow) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return text;
  }
}
