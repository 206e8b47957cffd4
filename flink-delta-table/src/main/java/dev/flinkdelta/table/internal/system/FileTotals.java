package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.action.AddFile;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Sums over data files. */
final class FileTotals {
  long files;
  long bytes;
  long deletedRows;
  long lastModified;
  private long storedRows;
  private boolean allCounted = true;

  void add(AddFile file) {
    files++;
    bytes += file.size();
    deletedRows += file.deletedRecords();
    lastModified = Math.max(lastModified, file.modificationTime());
    OptionalLong records = file.numRecords();
    storedRows += records.orElse(0);
    allCounted &= records.isPresent();
  }

  /** Returns the rows that are not deleted, or null if some file's statistics do not tell. */
  @Nullable Long liveRows() {
    return allCounted ? Long.valueOf(storedRows - deletedRows) : null;
  }
}
