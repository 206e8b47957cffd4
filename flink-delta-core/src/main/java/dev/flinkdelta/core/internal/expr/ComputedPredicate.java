package dev.flinkdelta.core.internal.expr;

import dev.flinkdelta.core.internal.types.ColumnPath;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Any condition on partition columns. It can be judged only where each has one value. */
public record ComputedPredicate(List<ColumnPath> arguments, Test test) implements Predicate {
  /** The condition itself. */
  public interface Test extends Serializable {
    /** Takes the arguments' values by position, and returns empty if it fails on them. */
    Optional<Boolean> holds(IntFunction<@Nullable Object> values);
  }

  @Override
  public boolean mightMatch(Function<ColumnPath, Bounds> bounds) {
    return evaluate(bounds).orElse(true);
  }

  @Override
  public boolean canEvaluate(Function<ColumnPath, Bounds> bounds) {
    return evaluate(bounds).isPresent();
  }

  private Optional<Boolean> evaluate(Function<ColumnPath, Bounds> bounds) {
    List<Bounds> values = arguments.stream().map(bounds).toList();
    return values.stream().allMatch(value -> value.equals(Bounds.exactly(value.min())))
        ? test.holds(i -> values.get(i).min())
        : Optional.empty();
  }

  @Override
  public Set<ColumnPath> columns() {
    return Set.copyOf(arguments);
  }

  @Override
  public String toString() {
    return test.toString();
  }
}
