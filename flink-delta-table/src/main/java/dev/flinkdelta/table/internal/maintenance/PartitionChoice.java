package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The WHERE clause of OPTIMIZE, as a test on files. */
final class PartitionChoice {
  private PartitionChoice() {}

  static Predicate<AddFile> of(Snapshot snapshot, @Nullable String where, ZoneId zone) {
    if (where == null) {
      return file -> true;
    }
    Metadata metadata = snapshot.metadata();
    SparkExpression condition = SparkExpression.condition(where, metadata.schema(), zone);
    List<StructField> columns = new ArrayList<>();
    for (ColumnPath column : condition.columns()) {
      columns.add(
          metadata
              .partitionSchema()
              .find(column)
              .orElseThrow(
                  () ->
                      new DeltaException(
                          "Cannot optimize "
                              + snapshot.table()
                              + " by a condition on "
                              + column
                              + ": WHERE takes only its partition columns, "
                              + metadata.partitionColumns()
                              + ".")));
    }
    return file ->
        Boolean.TRUE.equals(
            condition.evaluate(i -> FileFilter.partitionValue(file, columns.get(i), zone)));
  }
}
