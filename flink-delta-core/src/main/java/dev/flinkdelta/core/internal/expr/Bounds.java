package dev.flinkdelta.core.internal.expr;

import org.jspecify.annotations.Nullable;

/**
 * What is known of one column in a file, row group or page. A null bound is unknown.
 *
 * @param mayHaveValues false only if every row is null
 */
public record Bounds(
    @Nullable Object min, @Nullable Object max, boolean mayHaveNulls, boolean mayHaveValues) {
  public static final Bounds UNKNOWN = new Bounds(null, null, true, true);
  public static final Bounds ALL_NULL = new Bounds(null, null, true, false);

  /** Returns the bounds of a column with one value in every row, such as a partition column. */
  public static Bounds exactly(@Nullable Object value) {
    return value == null ? ALL_NULL : new Bounds(value, value, false, true);
  }
}
