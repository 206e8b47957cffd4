package dev.flinkdelta.format.internal.decode;

import dev.flinkdelta.format.internal.vector.Vector;
import java.util.Arrays;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** The data page that a column is at: its levels, its values, and how far they have been read. */
final class Page {
  private final ParquetField column;
  private byte[] reusable = {};
  private int[] repetitions = {};
  private int[] definitions = {};
  private boolean allPresent;
  private int size;
  private int position;
  private int rowsMeasured;

  private Encoding encoding = Encoding.PLAIN;
  private PageBytes valueBytes = new PageBytes(reusable, 0, 0);
  private @Nullable Vector dictionary;
  private @Nullable ValueDecoder values;

  Page(ParquetField column) {
    this.column = column;
  }

  void load(
      PageHeader header,
      int entries,
      PageBytes body,
      CompressionCodec codec,
      @Nullable Vector dictionary) {
    this.dictionary = dictionary;
    size = entries;
    position = 0;
    values = null;
    int length = header.getUncompressed_page_size();
    encoding =
        header.getType() == PageType.DATA_PAGE_V2
            ? header.getData_page_header_v2().getEncoding()
            : header.getData_page_header().getEncoding();
    byte[] bytes = allocate(length);
    valueBytes = new PageBytes(bytes, 0, length);
    if (header.getType() == PageType.DATA_PAGE_V2) {
      DataPageHeaderV2 v2 = header.getData_page_header_v2();
      int repetitionBytes = v2.getRepetition_levels_byte_length();
      int levels = repetitionBytes + v2.getDefinition_levels_byte_length();
      System.arraycopy(body.array, body.take(levels), bytes, 0, levels);
      CompressionCodec used = v2.isIs_compressed() ? codec : CompressionCodec.UNCOMPRESSED;
      Decompressor.decompress(used, body, bytes, levels, length - levels);

      readLevels(valueBytes.section(repetitionBytes), valueBytes.section(levels - repetitionBytes));
    } else {
      DataPageHeader v1 = header.getData_page_header();
      Decompressor.decompress(codec, body, bytes, 0, length);

      readLevels(
          levelSection(v1.getRepetition_level_encoding(), column.repetition()),
          levelSection(v1.getDefinition_level_encoding(), column.definition()));
    }
  }

  /** Returns an array for a page. It is a new one if strings will keep pointing into it. */
  private byte[] allocate(int length) {
    int padded = Math.addExact(length, PageBytes.PADDING);
    if (column.shape() == Vector.Shape.BYTES
        && (encoding == Encoding.PLAIN || encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY)) {
      return new byte[padded];
    }
    if (reusable.length < padded) {
      reusable = new byte[padded];
    }
    return reusable;
  }

  private PageBytes levelSection(Encoding levelEncoding, int maximum) {
    if (maximum > 0 && levelEncoding != Encoding.RLE) {
      throw new UnreadableFileException(
          "its levels use the withdrawn encoding %s. Rewrite it with a current Parquet writer."
              .formatted(levelEncoding));
    }
    return valueBytes.section(maximum == 0 ? 0 : valueBytes.readInt());
  }

  private void readLevels(PageBytes repetitionBytes, PageBytes definitionBytes) {
    if (column.repetition() > 0) {
      repetitions = decode(levelDecoder(repetitionBytes, column.repetition()), repetitions);
    }
    RleDecoder decoder = levelDecoder(definitionBytes, column.definition());
    allPresent =
        column.definition() == 0 || size == 0 || decoder.startsWithRun(column.definition(), size);
    if (!allPresent) {
      definitions = decode(decoder, definitions);
    }
  }

  private static RleDecoder levelDecoder(PageBytes bytes, int maximum) {
    return new RleDecoder(bytes, Integer.SIZE - Integer.numberOfLeadingZeros(maximum));
  }

  private int[] decode(RleDecoder decoder, int[] reuse) {
    int[] levels = reuse.length < size ? new int[size] : reuse;
    decoder.read(levels, 0, size);
    return levels;
  }

  int remaining() {
    return size - position;
  }

  void discard() {
    position = size;
  }

  /**
   * Returns how many of the next entries finish the current row and make up at most {@code rows}
   * more. {@link #rowsMeasured} then gives the rows that start among them.
   */
  int measure(int rows) {
    if (column.repetition() == 0) {
      rowsMeasured = Math.min(rows, remaining());
      return rowsMeasured;
    }
    int started = 0;
    int end = position;
    for (; end < size; end++) {
      if (repetitions[end] == 0) {
        if (started == rows) {
          break;
        }
        started++;
      }
    }
    rowsMeasured = started;
    return end - position;
  }

  int rowsMeasured() {
    return rowsMeasured;
  }

  /** Appends the levels of the next entries, and their values to {@code out}. */
  void read(int entries, Levels levels, Vector out) {
    int at = levels.size;
    levels.reserve(entries);
    if (column.repetition() > 0) {
      System.arraycopy(repetitions, position, levels.repetitions, at, entries);
    }
    int present = entries;
    if (!allPresent) {
      int maximum = column.definition();
      if (levels.present == at) {
        Arrays.fill(levels.definitions, 0, at, maximum);
      }
      System.arraycopy(definitions, position, levels.definitions, at, entries);
      for (int i = position; i < position + entries; i++) {
        present -= definitions[i] == maximum ? 0 : 1;
      }
    } else if (levels.present < at) {
      Arrays.fill(levels.definitions, at, at + entries, column.definition());
    }
    if (present > 0) {
      // The decoder is made on first use, because a page of NULLs may have no bytes at all for its
      // values.
      if (values == null) {
        values = ValueDecoders.of(encoding, column, valueBytes, size, dictionary);
      }
      out.ensureCapacity(levels.present + present);
      values.read(out, levels.present, present);
    }
    levels.size += entries;
    levels.present += present;
    position += entries;
  }
}
