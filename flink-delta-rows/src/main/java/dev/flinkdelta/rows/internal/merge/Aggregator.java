package dev.flinkdelta.rows.internal.merge;

import org.jspecify.annotations.Nullable;

/**
 * An {@link AggregateFunction} for one column, on Flink's internal values. A result that the column
 * cannot hold is a {@code BadRowException}.
 *
 * @param add takes the total so far, and a later value
 * @param retract null if the function cannot take a value back
 */
record Aggregator(AggregateFunction function, Step add, @Nullable Step retract) {
  /** Returns the next total. */
  @FunctionalInterface
  interface Step {
    @Nullable Object apply(@Nullable Object total, @Nullable Object value);
  }

  /** Returns the total of a single value. */
  @Nullable Object first(@Nullable Object value) {
    return function == AggregateFunction.FIRST_VALUE ? value : add.apply(null, value);
  }

  /** Adds a value that belongs before those of the total. An array stays in order of arrival. */
  @Nullable Object addBefore(@Nullable Object total, @Nullable Object value) {
    return function == AggregateFunction.COLLECT
        ? add.apply(total, value)
        : add.apply(first(value), total);
  }

  Aggregator ignoringRetractions() {
    return new Aggregator(function, add, (total, value) -> total);
  }
}
