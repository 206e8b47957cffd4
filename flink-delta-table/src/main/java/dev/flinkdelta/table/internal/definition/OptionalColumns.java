package dev.flinkdelta.table.internal.definition;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;

/**
 * The NOT NULL columns that Flink is told are nullable, so that it lets an INSERT leave them out.
 *
 * <p>A column is marked so when it is declared here with a {@link ColumnClause}. Any other keeps
 * its type, because compiled plans and savepoints hold that type and Flink refuses them if it
 * changes.
 */
public final class OptionalColumns {
  private static final String MARK = "flink.optional";

  private OptionalColumns() {}

  public static boolean isMarked(StructField column) {
    return FilledColumns.isFilled(column) && column.metadata().containsKey(MARK);
  }

  /** Returns the metadata with every NOT NULL column that fills itself marked. */
  public static Metadata markAll(Metadata metadata) {
    return metadata.withSchema(
        new StructType(metadata.schema().fields().stream().map(OptionalColumns::mark).toList()));
  }

  static StructField mark(StructField column) {
    return FilledColumns.isFilled(column) && !column.nullable()
        ? column.withMetadataJson(MARK, "true")
        : column;
  }
}
