package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Preconditions;

/** Writes rows of a {@link RewriteReader} in any order, and notes where each came from. */
public final class RewriteWriter implements Closeable {
  private final TableFileWriter files;
  private final RowOrigins origins;
  private long rowsWritten;

  public RewriteWriter(TableRef table, Metadata metadata, WriteOptions options) {
    this.files =
        new TableFileWriter(
            table.storage(),
            table.root(),
            metadata,
            RewriteReader.rowType(table, metadata),
            options.withExtraColumns(RewriteReader.trackingColumns(table, metadata)));
    this.origins = new RowOrigins(table);
  }

  /**
   * Copies a row.
   *
   * @param input the index in {@link Rewrite#inputs} of the row's file
   */
  public void write(RowData row, int input, long position) throws IOException {
    files.write(row);
    origins.add(input, position);
    rowsWritten++;
  }

  long rowsWritten() {
    return rowsWritten;
  }

  /** Closes the rows since the last call, which must be of one partition. Writing may go on. */
  public Rewrite.Output finish() throws IOException {
    List<AddFile> written = files.finish().addFiles(false);
    Preconditions.checkState(
        written.stream().map(AddFile::partitionValues).distinct().count() <= 1,
        "A rewrite mixed the rows of several partitions");
    return new Rewrite.Output(written, origins.finish());
  }

  @Override
  public void close() throws IOException {
    try {
      files.close();
    } finally {
      origins.close();
    }
  }
}
