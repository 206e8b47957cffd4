package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.stats.StatsReader;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes the split of a whole file, with the time of its oldest row where the log has it. */
final class SplitMaker {
  private final ScanSpec spec;
  private final @Nullable StructField time;
  private final StatsReader stats;

  SplitMaker(ScanSpec spec, String orderColumn) {
    this.spec = spec;
    this.time =
        spec.metadata().schema().fields().stream()
            .filter(field -> field.physicalName().equals(orderColumn))
            .findFirst()
            .orElse(null);
    this.stats =
        new StatsReader(
            spec.metadata().schema(),
            time == null ? List.of() : List.of(ColumnPath.of(time.name())));
  }

  FileSplit split(SplitOrigin origin, FileAction file, RowSelection rows) {
    return FileSplit.of(
        origin,
        new DataFile(file.path(), file.size(), file.partitionValues(), minEventTime(file)),
        rows);
  }

  long minEventTime(FileAction file) {
    if (time == null) {
      return DataFile.UNKNOWN_TIME;
    }
    Object min = null;
    if (spec.metadata().isPartitionColumn(time.name())) {
      min = FileFilter.partitionValue(file, time, spec.options().zone());
    } else if (file instanceof AddFile add) {
      min = stats.read(add.stats()).bounds(ColumnPath.of(time.name())).min();
    }
    if (!(min instanceof Long value)) {
      return DataFile.UNKNOWN_TIME;
    }
    return time.type() == PrimitiveType.LONG ? value : Math.floorDiv(value, 1000);
  }
}
