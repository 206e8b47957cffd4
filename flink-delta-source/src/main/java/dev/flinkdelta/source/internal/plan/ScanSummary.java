package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.util.OptionalLong;

/**
 * What a scan reads of its snapshot, and what it skips.
 *
 * @param rows in the files to read, or -1 if the log does not tell
 */
public record ScanSummary(
    long files, long bytes, long rows, long skippedByPartition, long skippedByStatistics) {

  public static ScanSummary of(ScanSpec spec) {
    FileFilter filter = spec.fileFilter();
    long files = 0;
    long bytes = 0;
    long rows = 0;
    long byPartition = 0;
    long byStatistics = 0;
    try (CloseableIterator<AddFile> all = spec.files()) {
      while (all.hasNext()) {
        AddFile file = all.next();
        switch (filter.judge(file)) {
          case SKIP_BY_PARTITION -> byPartition++;
          case SKIP_BY_STATISTICS -> byStatistics++;
          case READ -> {
            OptionalLong count = file.numRecords();
            files++;
            bytes += file.size();
            rows =
                rows < 0 || count.isEmpty() ? -1 : rows + count.getAsLong() - file.deletedRecords();
          }
        }
      }
    }
    return new ScanSummary(files, bytes, rows, byPartition, byStatistics);
  }

  /** Returns the number of splits, but at least 1 and at most {@code most}. */
  public static int countSplits(ScanSpec spec, int most) {
    FileFilter filter = spec.fileFilter();
    long splits = 0;
    try (CloseableIterator<AddFile> all = spec.files()) {
      while (splits < most && all.hasNext()) {
        AddFile file = all.next();
        if (filter.mightMatch(file)) {
          splits += VersionSplits.count(file.size(), spec.options().splitSize());
        }
      }
    }
    return (int) Math.max(1, Math.min(splits, most));
  }

  @Override
  public String toString() {
    return "reads "
        + files
        + " of "
        + (files + skippedByPartition + skippedByStatistics)
        + " files ("
        + bytes
        + " bytes); skips "
        + skippedByPartition
        + " by partition and "
        + skippedByStatistics
        + " by statistics";
  }
}
