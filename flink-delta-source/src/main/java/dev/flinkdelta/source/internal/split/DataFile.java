package dev.flinkdelta.source.internal.split;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file, with what the log says about it.
 *
 * @param path as the log spells it: a URI, relative to the table or absolute
 * @param partitionValues by physical column name
 * @param minEventTime no row is older, in epoch milliseconds; or {@link #UNKNOWN_TIME}
 */
public record DataFile(
    String path, long size, Map<String, @Nullable String> partitionValues, long minEventTime) {
  public static final long UNKNOWN_TIME = Long.MIN_VALUE;
}
