package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.core.internal.stats.ColumnStats;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes batches of rows to a stream as one Parquet file, and gathers its statistics. */
public final class ParquetWriter {
  private static final long MAX_ROW_GROUP_BYTES = 128 << 20;

  private static final long UNKNOWN = Long.MAX_VALUE;

  private final FileLayout layout;
  private final OutputStream out;
  private final Footer footer;
  private final Map<ColumnPath, long[]> nullCounts = new HashMap<>();
  private final Map<ColumnPath, @Nullable ValueRange> ranges = new HashMap<>();
  private @Nullable RowGroupWriter rowGroup;
  private long mostRows = UNKNOWN;
  private boolean rowsAreUnknown;
  private long position;
  private long writtenRows;

  /** Starts a file. The stream is never closed here. */
  public ParquetWriter(FileLayout layout, OutputStream out) throws IOException {
    this.layout = layout;
    this.out = out;
    footer = new Footer(layout.parquetSchema());
    layout.statsColumns().forEach(column -> nullCounts.put(column, new long[1]));
    out.write(Footer.MAGIC);
    position = Footer.MAGIC.length;
  }

  /** Tells that at most so many rows will follow, which helps to choose encodings. */
  public void expectAtMost(long rows) {
    mostRows = rows;
  }

  /** Adds rows, and writes the row group out if it now takes more memory than a limit. */
  public void write(RowBuffer batch, long memoryLimit) throws IOException {
    if (rowGroup == null) {
      rowsAreUnknown = mostRows == UNKNOWN;
      long fitting = RowGroupSizes.fitting(memoryLimit, layout.parquetSchema().columns.size());
      long expected =
          rowsAreUnknown ? layout.rowGroupSizes().next(fitting) : Math.min(mostRows, fitting);
      rowGroup = new RowGroupWriter(layout, expected, nullCounts);
    }
    rowGroup.write(batch, memoryLimit);
    limitMemory(Math.min(memoryLimit, MAX_ROW_GROUP_BYTES));
  }

  /** Writes the row group out if it takes more memory than a limit. */
  public void limitMemory(long limit) throws IOException {
    RowGroupWriter full = rowGroup;
    if (full == null || full.memory() <= limit) {
      return;
    }
    rowGroup = null;
    List<ColumnPages> columns = new ArrayList<>();
    long start = position;
    for (ColumnWriter column : full.columns()) {
      ColumnPages pages = column.finish();
      pages.writeTo(out);
      position += pages.size();
      columns.add(pages);
      ColumnPath path = column.field().path();
      PhysicalType type = layout.boundedColumns().get(path);
      if (type != null) {
        ranges.put(path, ValueRange.union(ranges.get(path), pages.range(), type));
      }
    }
    for (ColumnPages pages : columns) {
      out.write(pages.bloomFilter());
      position += pages.bloomFilter().length;
    }
    footer.add(columns, full.rows(), start);
    writtenRows += full.rows();
    if (rowsAreUnknown) {
      layout.rowGroupSizes().add(full.rows());
    }
  }

  public long rows() {
    return writtenRows + (rowGroup == null ? 0 : rowGroup.rows());
  }

  /** Tells whether the file has about reached a size. */
  public boolean hasReached(long size) throws IOException {
    RowGroupWriter open = rowGroup;
    if (open == null || position + open.size() < size) {
      return position >= size;
    }
    // Pending pages count as uncompressed, so compress them to know.
    for (ColumnWriter column : open.columns()) {
      column.endPage();
    }
    return position + open.size() >= size - size / 16;
  }

  /** Writes the rest of the file, and returns its size. */
  public long finish() throws IOException {
    limitMemory(0);
    byte[] end = footer.toBytes(position);
    out.write(end);
    return position + end.length;
  }

  /** Returns the statistics of the finished file, by logical names. */
  public FileStats stats() {
    Map<ColumnPath, ColumnStats> columns = new HashMap<>();
    nullCounts.forEach(
        (path, nulls) -> {
          ValueRange range = ranges.get(path);
          PhysicalType type = layout.boundedColumns().get(path);
          columns.put(
              path,
              range == null || type == null
                  ? new ColumnStats(null, null, nulls[0])
                  : new ColumnStats(type.toCore(range.min), type.toCore(range.max), nulls[0]));
        });
    return new FileStats(writtenRows, columns, true);
  }
}
