package dev.flinkdelta.sharing.internal.server.table;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import java.time.ZoneId;
import java.util.List;

/**
 * A condition on partition columns alone, which therefore holds for all rows of a file or for none.
 */
public final class PartitionPredicate {
  private final SparkExpression condition;
  private final List<StructField> columns;

  public PartitionPredicate(SparkExpression condition, StructType schema) {
    this.condition = condition;
    this.columns =
        condition.columns().stream().map(path -> schema.find(path).orElseThrow()).toList();
  }

  /** Compiles a table's filter for one version, or fails with its line. */
  static PartitionPredicate of(TableConfig.Filter filter, Metadata metadata) {
    SparkExpression condition = filter.compile(metadata.schema());
    for (ColumnPath column : condition.columns()) {
      if (!metadata.isPartitionColumn(column.names().get(0))) {
        throw new DeltaException(
            "%s: 'partitionFilter' reads %s, but the table is partitioned by %s. Use a 'view' with a 'rowFilter'."
                .formatted(filter.place(), column, metadata.partitionColumns()));
      }
    }
    return new PartitionPredicate(condition, metadata.schema());
  }

  public boolean holds(FileAction file) {
    if (file instanceof RemoveFile
        && !columns.stream()
            .map(StructField::physicalName)
            .allMatch(
                name ->
                    file.partitionValues().keySet().stream().anyMatch(name::equalsIgnoreCase))) {
      // The file was written before the table had these partition columns, so it may hold hidden
      // rows.
      return false;
    }
    return Boolean.TRUE.equals(
        condition.evaluate(
            slot -> FileFilter.partitionValue(file, columns.get(slot), ZoneId.systemDefault())));
  }
}
