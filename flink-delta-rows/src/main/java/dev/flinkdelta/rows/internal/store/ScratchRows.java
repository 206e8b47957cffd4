package dev.flinkdelta.rows.internal.store;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.format.internal.encode.BinaryRows;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/** A {@link RowList} in a temporary file of its own. Unlike a {@link RowStore}, it drops none. */
public final class ScratchRows implements Closeable {
  private final Path directory;
  private final PagePool pool;
  private final RowList rows;
  private final BinaryRows binary;

  public ScratchRows(Path directory, RowType type) {
    this.directory = directory;
    this.pool = new PagePool(directory, Long.MAX_VALUE);
    this.rows = new RowList(pool, type.getFieldCount());
    this.binary = new BinaryRows(type);
  }

  /** Copies a row, and returns its number. */
  public int add(RowData row) throws IOException {
    if (!rows.add(binary.of(row))) {
      throw new IOException(
          "Cannot keep rows in %s. Free some space there, or point 'io.tmp.dirs' at a larger disk."
              .formatted(directory));
    }
    return rows.size() - 1;
  }

  /** Returns a copy of a row. */
  public BinaryRowData get(int number) {
    return requireNonNull(rows.get(number));
  }

  @Override
  public void close() throws IOException {
    pool.close();
  }
}
