package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Reads the files of one format as rows of a table. */
interface FileFormat extends Serializable {
  /** Takes a row with all of the table's columns, and the number of its line or row in the file. */
  @FunctionalInterface
  interface RowConsumer {
    void accept(RowData row, long number);
  }

  /** Returns the known columns, followed by those that only the file has. */
  StructType columns(Storage storage, SourceFile file, StructType known) throws IOException;

  /**
   * Reads a file, and throws a {@link BadFileException} at the first thing that does not fit.
   *
   * @param absent each column's value in a row that leaves it out
   */
  void read(
      Storage storage,
      SourceFile file,
      StructType table,
      @Nullable Object[] absent,
      RowConsumer rows)
      throws IOException;

  /** Returns the file with only the values of its folders that count, under the table's names. */
  default SourceFile withSelectedFolders(SourceFile file) {
    return file;
  }

  /** Returns the word for what the numbers of rows count. */
  default String unit() {
    return "line";
  }
}
