package dev.flinkdelta.core.internal.stats;

import org.jspecify.annotations.Nullable;

/**
 * One column's statistics in one file. A null bound is unknown.
 *
 * @param nullCount the rows where the column or a struct above it is null, or -1 if unknown
 */
public record ColumnStats(@Nullable Object min, @Nullable Object max, long nullCount) {}
