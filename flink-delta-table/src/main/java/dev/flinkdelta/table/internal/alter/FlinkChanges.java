package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.definition.OptionalColumns;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.TableChange;

/** Applies the changes of schema that Flink's own ALTER TABLE hands to a catalog. */
public final class FlinkChanges {
  private FlinkChanges() {}

  public static boolean touchesStoredColumn(TableChange change) {
    return (change instanceof TableChange.AddColumn add && add.getColumn().isPhysical())
        || (change instanceof TableChange.ModifyColumn modify && modify.getOldColumn().isPhysical())
        || change instanceof TableChange.DropColumn;
  }

  /** Applies the changes, which in Flink's eyes lead to the given schema. */
  public static void apply(TableEditor table, List<TableChange> changes, ResolvedSchema result) {
    // Flink has checked and updated the key, the watermark and the computed columns itself.
    table.update(FlinkDeclarations.store(table.metadata(), ResolvedSchema.of()));
    changes.forEach(change -> apply(table, change));
    List<Column> stored = result.getColumns().stream().filter(Column::isPhysical).toList();
    List<String> names = stored.stream().map(Column::getName).toList();
    if (!Set.copyOf(names).equals(Set.copyOf(table.metadata().schema().names()))) {
      throw new DeltaException("Another writer has just changed its columns. Try again.");
    }
    table.columns().reorder(List.of(), names);
    for (Column column : stored) {
      boolean nullable = column.getDataType().getLogicalType().isNullable();
      // Flink takes an optional column for nullable, whatever the table says.
      if (!nullable
          || table
              .metadata()
              .schema()
              .find(column.getName())
              .filter(OptionalColumns::isMarked)
              .isEmpty()) {
        table.columns().setNullable(ColumnPath.of(column.getName()), nullable);
      }
    }
    table.update(FlinkDeclarations.store(table.metadata(), result));
  }

  private static void apply(TableEditor table, TableChange change) {
    ColumnEditor columns = table.columns();
    Metadata metadata = table.metadata();
    if (change instanceof TableChange.AddColumn add && add.getColumn().isPhysical()) {
      columns.add(ColumnPath.of(add.getColumn().getName()), add.getColumn(), null);
    } else if (change instanceof TableChange.DropColumn drop
        && metadata.schema().names().contains(drop.getColumnName())) {
      columns.drop(ColumnPath.of(drop.getColumnName()), false);
    } else if (change instanceof TableChange.ModifyColumn modify) {
      modify(table, modify);
    } else if (change instanceof TableChange.AddUniqueConstraint
        || change instanceof TableChange.ModifyUniqueConstraint) {
      if (!TableProperties.DELETION_VECTORS.get(metadata)) {
        throw new DeltaException(
            "A table with a primary key needs deletion vectors, which its readers must support."
                + " Turn them on with ALTER TABLE ... SET ('delta.enableDeletionVectors' = 'true').");
      }
    } else if (change instanceof TableChange.AddDistribution) {
      throw new DeltaException("Delta tables have no buckets.");
    }
  }

  private static void modify(TableEditor table, TableChange.ModifyColumn change) {
    Column before = change.getOldColumn();
    Column after = change.getNewColumn();
    ColumnPath path = ColumnPath.of(before.getName());
    if (before.isPhysical() != after.isPhysical()) {
      throw new DeltaException(
          "`"
              + path
              + "` cannot turn from stored into computed, or back. Drop it and add it again.");
    } else if (!before.isPhysical()) {
      return;
    }
    if (change instanceof TableChange.ModifyColumnName) {
      table.columns().rename(path, after.getName());
    } else if (change instanceof TableChange.ModifyColumnComment comment) {
      table.columns().comment(path, comment.getNewComment());
    } else if (change instanceof TableChange.ModifyPhysicalColumnType) {
      table.columns().changeType(path, after);
    } else {
      table.note("CHANGE COLUMN", "column", before.getName());
    }
  }
}
