package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import org.jspecify.annotations.Nullable;

/** Changes how a column is filled: its default, or the mark of an identity column. */
public final class FillEditor {
  private final TableEditor table;
  private final ColumnEditor columns;

  FillEditor(TableEditor table, ColumnEditor columns) {
    this.table = table;
    this.columns = columns;
  }

  /** Sets the default of rows that are written from now on, or drops it for null. */
  public void setDefault(ColumnPath path, @Nullable String expression) {
    columns.change(
        path,
        field -> {
          if (path.names().size() > 1) {
            throw new DeltaException(
                "`" + path + "` is a nested field. Only a column can have a DEFAULT.");
          } else if (FilledColumns.isComputed(field)) {
            throw new DeltaException(
                "`"
                    + path
                    + "` is GENERATED, so it has no DEFAULT. To change that, use REPLACE TABLE.");
          }
          StructField changed = field.withMetadataText(StructField.CURRENT_DEFAULT, expression);
          FilledColumns.requireValid(table.metadata(), changed);
          return changed;
        });
  }

  /** Moves the mark past the values that rows have brought themselves. It never moves back. */
  public void syncIdentity(ColumnPath path) {
    columns.change(
        path,
        field -> {
          IdentityColumn identity =
              IdentityColumn.of(field)
                  .orElseThrow(
                      () ->
                          new DeltaException(
                              "`"
                                  + path
                                  + "` is not an identity column. SHOW CREATE TABLE shows which is."));
          Long last = table.existingRows().extreme(field.name(), identity.step() > 0);
          try {
            return identity.covering(last).applyTo(field);
          } catch (ArithmeticException e) {
            throw new DeltaException(
                "`%s` holds %s, and no identity value beyond that fits BIGINT. Delete that row first."
                    .formatted(path, last));
          }
        });
  }

  static void refuseAsProperty(String key) {
    if (ColumnClause.isKey(key)) {
      throw new DeltaException(
          "'" + key + "' follows the schema. Use ALTER COLUMN ... SET DEFAULT or DROP DEFAULT.");
    }
  }

  /** Refuses another type for a column whose values are computed in the type that it has. */
  static void requireTypeStays(StructType schema, ColumnPath path, DataType wanted) {
    if (schema
        .find(path)
        .filter(field -> FilledColumns.isComputed(field) && !field.type().equals(wanted))
        .isPresent()) {
      throw new DeltaException(
          "`" + path + "` is GENERATED, so its type cannot change. Use REPLACE TABLE.");
    }
  }
}
