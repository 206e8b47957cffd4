package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.format.internal.vector.Vector;
import java.io.IOException;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** Reads ranges of rows, in ascending order, from one primitive column of a file. */
public final class LeafReader {
  private static final int SKIP_STEP = 2048;

  private final ParquetFile file;
  private final ParquetField column;
  private final ChunkInput input;
  private final Page page;
  private final Levels levels;
  private ColumnChunk chunk = new ColumnChunk();
  private @Nullable List<PageLocation> pageIndex;
  private int indexedPage;
  private @Nullable Vector dictionary;
  private int nextRow;

  public LeafReader(ParquetFile file, ParquetField column) {
    this.file = file;
    this.column = column;
    this.input = new ChunkInput(file.bytes());
    this.page = new Page(column);
    this.levels = new Levels(column);
  }

  public ParquetField column() {
    return column;
  }

  /** Returns the levels of the last read. */
  public Levels levels() {
    return levels;
  }

  void open(RowGroup group) {
    chunk = ParquetFile.chunk(group, column);
    check(
        chunk.getMeta_data().getType() == column.physicalType(),
        "a column's type differs from the schema's");
    check(
        column.repetition() > 0 || chunk.getMeta_data().getNum_values() == group.getNum_rows(),
        "a column has a different number of rows than its row group");
    input.open(ParquetFile.range(chunk));
    page.discard();
    pageIndex = null;
    indexedPage = 0;
    dictionary = null;
    nextRow = 0;
  }

  /**
   * Returns the values that are not NULL, {@link Levels#present} of them, in their physical type.
   *
   * @param firstRow counted from the start of the row group
   */
  public Vector read(int firstRow, int rows) throws IOException {
    if (firstRow > nextRow) {
      skipTo(firstRow);
    }
    return decode(rows);
  }

  private Vector decode(int rows) {
    Vector values = new Vector(column.shape(), rows);
    levels.clear();
    int left = rows;
    while (true) {
      if (page.remaining() == 0) {
        // The last row of a list may go on in the next page.
        if (left == 0 && (column.repetition() == 0 || !input.hasPages())) {
          break;
        }
        load(input.readHeader());
      } else {
        int entries = page.measure(left);
        if (entries == 0) {
          break;
        }
        page.read(entries, levels, values);
        left -= page.rowsMeasured();
      }
    }
    nextRow += rows;
    return values;
  }

  private void skipTo(int row) throws IOException {
    if (row - nextRow >= page.remaining() || column.repetition() > 0) {
      jumpTowards(row);
    }
    while (nextRow < row) {
      int gap = row - nextRow;
      if (column.repetition() > 0) {
        decode(Math.min(gap, SKIP_STEP));
      } else if (page.remaining() == 0) {
        PageHeader header = input.readHeader();
        if (isData(header) && entries(header) <= gap) {
          input.skipBody(header);
          nextRow += entries(header);
        } else {
          load(header);
        }
      } else if (page.remaining() <= gap) {
        nextRow += page.remaining();
        page.discard();
      } else {
        decode(Math.min(gap, SKIP_STEP));
      }
    }
  }

  /** Moves to the page that holds a row, if the file has an index that says where it is. */
  private void jumpTowards(int row) throws IOException {
    if (pageIndex == null) {
      pageIndex = file.pages(chunk);
    }
    List<PageLocation> pages = pageIndex;
    while (indexedPage + 1 < pages.size()
        && pages.get(indexedPage + 1).getFirst_row_index() <= row) {
      indexedPage++;
    }
    if (pages.isEmpty() || pages.get(indexedPage).getFirst_row_index() <= nextRow) {
      return;
    }
    if (input.position() < pages.get(0).getOffset()) {
      load(input.readHeader());
    }
    page.discard();
    input.jumpTo(pages.get(indexedPage).getOffset());
    nextRow = (int) pages.get(indexedPage).getFirst_row_index();
  }

  private void load(PageHeader header) {
    CompressionCodec codec = chunk.getMeta_data().getCodec();
    if (isData(header)) {
      page.load(header, entries(header), input.readBody(header), codec, dictionary);
    } else if (header.getType() == PageType.DICTIONARY_PAGE) {
      int length = header.getUncompressed_page_size();
      int count = header.getDictionary_page_header().getNum_values();
      check(count >= 0 && count <= 8L * length, "a dictionary has more values than bytes");
      byte[] bytes = new byte[Math.addExact(length, PageBytes.PADDING)];
      Decompressor.decompress(codec, input.readBody(header), bytes, 0, length);
      dictionary = new Vector(column.shape(), count);
      new PlainDecoder(column, new PageBytes(bytes, 0, length)).read(dictionary, 0, count);
    } else {
      input.skipBody(header);
    }
  }

  private static boolean isData(PageHeader header) {
    return header.getType() == PageType.DATA_PAGE || header.getType() == PageType.DATA_PAGE_V2;
  }

  /** Returns how many values, NULLs and empty lists a data page has. */
  private int entries(PageHeader header) {
    int entries =
        header.getType() == PageType.DATA_PAGE_V2
            ? header.getData_page_header_v2().getNum_values()
            : header.getData_page_header().getNum_values();
    check(
        entries >= 0 && entries <= chunk.getMeta_data().getNum_values(),
        "a page has more values than its column");
    return entries;
  }

  /** Decodes a minimum or maximum, or returns null if the bytes are not one whole value. */
  public static @Nullable Vector decodeBound(ParquetField column, byte[] bytes) {
    Vector value = new Vector(column.shape(), 1);
    if (column.width() > 0 && bytes.length != column.width()) {
      return null;
    } else if (column.shape() == Vector.Shape.BYTES) {
      value.longs()[0] = Vector.slice(0, bytes.length);
      value.assign(Vector.buffer(bytes), 0, 1);
    } else {
      new PlainDecoder(column, new PageBytes(bytes, 0, bytes.length)).read(value, 0, 1);
    }
    return value;
  }
}
