package dev.flinkdelta.source.internal.reader;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Guards the columns that a job declares NOT NULL, as a primary key does, and the table does not.
 * Flink would read a NULL in them as a zero.
 */
final class NullCheck {
  private final ScanSpec spec;
  private final int[] guarded;

  NullCheck(ScanSpec spec) {
    this.spec = spec;
    List<ScanColumn> columns = spec.query().columns();
    this.guarded =
        IntStream.range(0, columns.size()).filter(i -> needsGuard(spec, columns.get(i))).toArray();
  }

  void check(RowBatch batch, FileSplit split) {
    for (int column : guarded) {
      for (int i = 0; i < batch.size(); i++) {
        if (batch.row(i).isNullAt(column)) {
          throw new DeltaException(
              "Cannot read "
                  + spec.table()
                  + ": column `"
                  + spec.query().columns().get(column).name()
                  + "` is declared NOT NULL or as a key, but is NULL in "
                  + split.file().path()
                  + ". Declare it as nullable, or delete those rows.");
        }
      }
    }
  }

  private static boolean needsGuard(ScanSpec spec, ScanColumn column) {
    return column instanceof ScanColumn.Data data
        && !data.type().isNullable()
        && spec.metadata().schema().find(data.path()).map(StructField::nullable).orElse(true);
  }
}
