package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/**
 * Reads the pages of a column chunk through a buffer that grows while they are read in sequence. A
 * row group therefore never has to fit in memory, and skipped pages are not fetched.
 */
final class ChunkInput extends InputStream {
  /** A read of fewer bytes costs about the same. */
  private static final int FIRST_READ = 64 << 10;

  /** A read of more bytes gains little. */
  private static final int LARGEST_READ = 512 << 10;

  private final FileBytes file;
  private byte[] window = {};
  private long windowStart;
  private int windowLength;
  private int readAhead;
  private long position;
  private long end;

  /** The offset up to which the file knows that this reader is done with it. */
  private long passed;

  /**
   * How far a page may reach. Old versions of parquet-mr left the header of the dictionary page out
   * of a chunk's size, so this is past the declared end by the length of that header.
   */
  private long limit;

  ChunkInput(FileBytes file) {
    this.file = file;
  }

  void open(FileBytes.Range chunk) {
    pass(end);
    passed = chunk.start();
    position = chunk.start();
    end = chunk.end();
    limit = end;
    windowLength = 0;
    readAhead = FIRST_READ;
  }

  boolean hasPages() {
    return position < end;
  }

  long position() {
    return position;
  }

  void jumpTo(long offset) {
    position = offset;
    readAhead = FIRST_READ;
  }

  PageHeader readHeader() {
    check(position < limit, "a column has fewer values than its row group");
    long start = position;
    PageHeader header;
    try {
      header = Util.readPageHeader(this);
    } catch (IOException e) {
      // A failure of the store would be an UncheckedIOException, so this one means that the bytes
      // are bad.
      throw new MalformedFileException("a page header cannot be parsed", e);
    }
    check(
        header.getCompressed_page_size() >= 0 && header.getUncompressed_page_size() >= 0,
        "a page has a negative size");
    if (header.getType() == PageType.DICTIONARY_PAGE) {
      limit = end + (position - start);
    }
    return header;
  }

  /** Returns the body that follows a header. It is valid until the next read. */
  PageBytes readBody(PageHeader header) {
    int length = header.getCompressed_page_size();
    int start = take(length);
    if (header.isSetCrc()) {
      CRC32 crc = new CRC32();
      crc.update(window, start, length);
      check((int) crc.getValue() == header.getCrc(), "a page's checksum is wrong");
    }
    return new PageBytes(window, start, start + length);
  }

  void skipBody(PageHeader header) {
    position += header.getCompressed_page_size();
  }

  @Override
  public int read() {
    int index = take(1);
    return window[index] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    int index = take(length);
    System.arraycopy(window, index, target, offset, length);
    return length;
  }

  /** Consumes bytes, and returns where in the window they are. */
  private int take(int length) {
    check(length <= limit - position, "a page goes past the end of its column");
    if (position < windowStart || position + length > windowStart + windowLength) {
      slide(length);
    }
    int index = (int) (position - windowStart);
    position += length;
    return index;
  }

  private void slide(int needed) {
    int kept =
        position < windowStart ? 0 : (int) Math.max(0, windowStart + windowLength - position);
    long available = (position + needed <= end ? end : limit) - position;
    // The extra kilobyte usually holds the next header.
    int length = (int) Math.min(Math.max(needed + 1024L, readAhead), available);
    byte[] target = window.length < length ? new byte[length] : window;
    System.arraycopy(window, windowLength - kept, target, 0, kept);
    window = target;
    try {
      windowLength = kept + file.read(position + kept, window, kept, needed - kept, length - kept);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    windowStart = position;
    readAhead = Math.min(2 * readAhead, LARGEST_READ);
    pass(Math.min(end, windowStart + windowLength));
  }

  private void pass(long offset) {
    if (offset > passed) {
      file.passed(new FileBytes.Range(passed, offset));
      passed = offset;
    }
  }
}
