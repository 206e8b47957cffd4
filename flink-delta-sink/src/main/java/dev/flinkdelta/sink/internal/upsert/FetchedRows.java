package dev.flinkdelta.sink.internal.upsert;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.store.ScratchRows;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.roaringbitmap.RoaringBitmap;

/** Chosen rows of a table on local disk, for use in any order. Each file is read once. */
final class FetchedRows implements Closeable {
  private final RowSet positions;
  private final ScratchRows rows;

  /** The number of each file's first row. The others follow it in order. */
  private final Map<String, Integer> firsts = new HashMap<>();

  FetchedRows(FileRows reader, RowType type, RowSet positions, Function<String, LiveFile> files)
      throws IOException {
    this.positions = positions;
    this.rows = new ScratchRows(ProcessConfiguration.temporaryDirectory(), type);
    try {
      for (Map.Entry<String, RoaringBitmap> file : positions.byPath().entrySet()) {
        reader.only(
            files.apply(file.getKey()).add(),
            file.getValue(),
            (row, position) -> firsts.putIfAbsent(file.getKey(), rows.add(row)));
      }
    } catch (IOException | RuntimeException e) {
      rows.close();
      throw e;
    }
  }

  /** Returns a row, which is valid until the next call. */
  RowData get(String path, int position) {
    return rows.get(requireNonNull(firsts.get(path)) + positions.in(path).rank(position) - 1);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }
}
