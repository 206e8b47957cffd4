package dev.flinkdelta.rows.internal.store;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.format.internal.encode.BinaryRows;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.types.logical.RowType;

/** A list of rows in a temporary file of its own. Unlike a {@link RowStore}, it drops none. */
public final class ScratchRows implements Closeable {
  private final Path directory;
  private final PagePool pool;
  private final StoredRows rows;
  private final BinaryRows binary;
  private final RowBuffer buffer;
  private int size;

  public ScratchRows(Path directory, RowType type) {
    this.directory = directory;
    this.pool = new PagePool(directory, Long.MAX_VALUE);
    this.rows = new StoredRows(pool);
    this.binary = new BinaryRows(type);
    this.buffer = new RowBuffer(type);
  }

  /** Copies a row, and returns its number. */
  public int add(RowData row) throws IOException {
    rows.put(size, binary.of(row), false);
    if (rows.hasLostRows()) {
      throw new IOException(
          "Cannot keep rows in %s. Free some space there, or point 'io.tmp.dirs' at a larger disk."
              .formatted(directory));
    }
    return size++;
  }

  /** Returns a row, which is valid until the next call. */
  public BinaryRowData get(int number) {
    return requireNonNull(buffer.read(rows, number));
  }

  @Override
  public void close() throws IOException {
    pool.close();
  }
}
