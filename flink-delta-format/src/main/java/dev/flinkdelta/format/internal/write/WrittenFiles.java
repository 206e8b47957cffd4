package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The files that a {@link TableFileWriter} finished, and where each row went. */
public final class WrittenFiles {
  private static final int ORDINAL_BITS = 40;

  private final List<AddFile> files = new ArrayList<>();

  // Ascending: a partition's files are adjacent, and hold its rows in the order they were written.
  private final long[] firstRowIds;

  /** Gathers the files of partitions, which are listed by their number. */
  WrittenFiles(List<Partition> partitions) {
    firstRowIds = new long[partitions.stream().mapToInt(p -> p.files().finished().size()).sum()];
    for (Partition partition : partitions) {
      long ordinal = 0;
      for (PartitionFiles.Finished file : partition.files().finished()) {
        firstRowIds[files.size()] = rowId(partition.number(), ordinal);
        files.add(file.action());
        ordinal += file.rows();
      }
    }
  }

  static long rowId(int partition, long ordinal) {
    return ((long) partition << ORDINAL_BITS) | ordinal;
  }

  /** Returns the number of a row's partition. They count from 0 after each finish. */
  public static int partitionOf(long rowId) {
    return (int) (rowId >>> ORDINAL_BITS);
  }

  /** Returns how many rows were written to a row's partition before it. */
  public static long ordinalOf(long rowId) {
    return rowId & ((1L << ORDINAL_BITS) - 1);
  }

  /** Returns the id of a file's first row. The others follow it. */
  public long firstRowId(int fileIndex) {
    return firstRowIds[fileIndex];
  }

  public List<AddFile> addFiles(boolean dataChange) {
    return files.stream().map(file -> file.withDataChange(dataChange)).toList();
  }

  /** Returns the actions for the files of a writer of change data. */
  public List<ChangeFile> changeFiles() {
    return files.stream()
        .map(file -> new ChangeFile(file.path(), file.partitionValues(), file.size()))
        .toList();
  }

  /** Returns which of the files holds the row that {@link TableFileWriter#write} gave an id. */
  public int fileIndex(long rowId) {
    int found = Arrays.binarySearch(firstRowIds, rowId);
    return found >= 0 ? found : -found - 2;
  }

  /** Returns a row's position in its file, from 0. */
  public long position(long rowId) {
    return rowId - firstRowIds[fileIndex(rowId)];
  }
}
