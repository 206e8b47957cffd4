package dev.flinkdelta.core.internal.stats;

import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.Map;

/**
 * A data file's statistics.
 *
 * @param numRecords deleted rows too; -1 if unknown
 * @param columns by logical name, spelled as in the schema
 * @param tightBounds false if rows were deleted after the bounds were taken
 */
public record FileStats(
    long numRecords, Map<ColumnPath, ColumnStats> columns, boolean tightBounds) {
  public static final FileStats UNKNOWN = new FileStats(-1, Map.of(), false);

  public Bounds bounds(ColumnPath column) {
    ColumnStats stats = columns.get(column);
    if (stats == null) {
      return Bounds.UNKNOWN;
    }
    return new Bounds(
        stats.min(),
        stats.max(),
        stats.nullCount() != 0,
        numRecords < 0 || stats.nullCount() != numRecords);
  }
}
