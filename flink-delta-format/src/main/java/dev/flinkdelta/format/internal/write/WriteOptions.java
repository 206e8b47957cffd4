package dev.flinkdelta.format.internal.write;

import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link TableFileWriter} that are not properties of the table.
 *
 * @param targetFileSize 0 for the table's {@code delta.targetFileSize}
 * @param sharedBudget replaces {@code memoryBudget} where several writers share one
 * @param extraColumns input columns that files hold under their own names, though the table's
 *     schema lacks them
 * @param changeData whether the files are change data files, for input with a {@code _change_type}
 */
public record WriteOptions(
    long targetFileSize,
    long memoryBudget,
    @Nullable MemoryBudget sharedBudget,
    List<String> extraColumns,
    boolean changeData) {
  public static final WriteOptions DEFAULT = new WriteOptions(0, 128 << 20, null, List.of(), false);

  public WriteOptions withTargetFileSize(long bytes) {
    return new WriteOptions(bytes, memoryBudget, sharedBudget, extraColumns, changeData);
  }

  public WriteOptions withMemoryBudget(long bytes) {
    return new WriteOptions(targetFileSize, bytes, null, extraColumns, changeData);
  }

  public WriteOptions withMemoryBudget(MemoryBudget shared) {
    return new WriteOptions(targetFileSize, memoryBudget, shared, extraColumns, changeData);
  }

  public WriteOptions withExtraColumns(Collection<String> names) {
    return new WriteOptions(
        targetFileSize, memoryBudget, sharedBudget, List.copyOf(names), changeData);
  }

  public WriteOptions forChangeData() {
    return new WriteOptions(targetFileSize, memoryBudget, sharedBudget, extraColumns, true);
  }
}
