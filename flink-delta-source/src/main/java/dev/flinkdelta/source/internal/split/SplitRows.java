package dev.flinkdelta.source.internal.split;

import java.io.Closeable;
import java.io.IOException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** The rows of one open split. */
public interface SplitRows extends Closeable {
  /** Returns the next rows, or null at the end of the split. */
  @Nullable Batch next() throws IOException;

  /** Rows that never change, and so may be kept or passed to another thread. */
  interface Batch {
    int size();

    RowData row(int index);

    /** Returns the row's position in its file. */
    long position(int index);
  }
}
