package dev.flinkdelta.format.internal.decode;

import dev.flinkdelta.format.internal.decode.FileBytes.Range;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.RowGroup;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows to read from one row group.
 *
 * @param start the position in the file of the group's first row
 * @param wanted positions in the file
 */
public record RowGroupRead(RowGroup group, int start, RoaringBitmap wanted) {
  /** Returns the position after the group's last row. */
  public int end() {
    return start + (int) group.getNum_rows();
  }

  /** Returns the bytes that a column's reader will ask for, in order. */
  List<Range> ranges(ParquetFile file, ParquetField column) throws IOException {
    ColumnChunk chunk = ParquetFile.chunk(group, column);
    Range whole = ParquetFile.range(chunk);
    boolean sparse =
        whole.length() > FetchPlan.SMALL_BYTES
            && wanted.getLongCardinality() < group.getNum_rows() / 2;
    List<PageLocation> pages = sparse ? file.pages(chunk) : List.of();
    if (pages.isEmpty()) {
      return List.of(whole);
    }
    // The dictionary comes before the first page.
    List<Range> ranges =
        new ArrayList<>(List.of(new Range(whole.start(), pages.get(0).getOffset())));
    // A reader of lists looks into the next page, to see whether its last row goes on.
    int lookBack = column.repetition() > 0 ? 1 : 0;
    for (int page = 0; page < pages.size(); page++) {
      boolean isLast = page == pages.size() - 1;
      long firstRow = start + pages.get(Math.max(0, page - lookBack)).getFirst_row_index();
      long endRow = isLast ? end() : start + pages.get(page + 1).getFirst_row_index();
      if (wanted.intersects(firstRow, endRow)) {
        long from = pages.get(page).getOffset();
        if (from - ranges.get(ranges.size() - 1).end() <= FetchPlan.SMALL_BYTES) {
          from = ranges.remove(ranges.size() - 1).start();
        }
        ranges.add(new Range(from, isLast ? whole.end() : pages.get(page + 1).getOffset()));
      }
    }
    return ranges;
  }
}
