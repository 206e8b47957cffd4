package dev.flinkdelta.format.internal.encode;

import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** Temporary buffers that the columns of a row group share, one column at a time. */
final class PageWorkspace {
  /** The page being put together. */
  final ByteSink page = new ByteSink();

  final Codec codec;

  private final ByteSink compressed = new ByteSink();
  private final ByteSink header = new ByteSink();
  private long[] numbers = {};
  private int[] starts = FieldEntries.NO_ADDRESSES;
  private int[] lengths = FieldEntries.NO_ADDRESSES;

  PageWorkspace(Codec codec) {
    this.codec = codec;
  }

  long[] numbers(int count) {
    if (numbers.length < count) {
      numbers = new long[count + (count >>> 2)];
    }
    return numbers;
  }

  int[] starts(int count) {
    starts = FieldEntries.atLeast(starts, count);
    return starts;
  }

  int[] lengths(int count) {
    lengths = FieldEntries.atLeast(lengths, count);
    return lengths;
  }

  long memory() {
    return 8L * numbers.length
        + 4L * starts.length
        + 4L * lengths.length
        + page.data.length
        + compressed.data.length;
  }

  /** Returns compressed bytes, which are valid until the next call. */
  ByteSink compress(ByteSink bytes, Codec.Effort effort) throws IOException {
    codec.compress(bytes, effort, compressed);
    return compressed;
  }

  /** Compresses and empties {@link #page}, and returns it after its completed header. */
  byte[] seal(PageHeader pageHeader, Codec.Effort effort) throws IOException {
    compress(page, effort);
    CRC32 checksum = new CRC32();
    checksum.update(compressed.data, 0, compressed.size);
    pageHeader
        .setUncompressed_page_size(page.size)
        .setCompressed_page_size(compressed.size)
        .setCrc((int) checksum.getValue());
    page.size = 0;
    header.size = 0;
    Util.writePageHeader(pageHeader, header);
    byte[] sealed = new byte[header.size + compressed.size];
    System.arraycopy(header.data, 0, sealed, 0, header.size);
    System.arraycopy(compressed.data, 0, sealed, header.size, compressed.size);
    return sealed;
  }
}
