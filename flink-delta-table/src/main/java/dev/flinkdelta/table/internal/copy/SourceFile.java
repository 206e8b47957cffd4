package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.Serializable;
import java.nio.charset.Charset;
import java.util.Locale;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file to load.
 *
 * @param folderValues what the {@code column=value} folders on the way to it say
 */
record SourceFile(Location location, long size, Map<String, @Nullable String> folderValues)
    implements Serializable {
  private static final int REQUEST_BYTES = 4 << 20;
  private static final char BYTE_ORDER_MARK = '\uFEFF';

  /** Opens the file as text. Bytes that the encoding does not have fail a read. */
  Reader openText(Storage storage, Charset encoding) throws IOException {
    InputStream bytes =
        new BufferedInputStream(
            new FileInput(storage.open(location)), (int) Math.min(size + 1, REQUEST_BYTES));
    try {
      boolean packed = location.name().toLowerCase(Locale.ROOT).endsWith(".gz");
      PushbackReader text =
          new PushbackReader(
              new InputStreamReader(
                  packed ? new GZIPInputStream(bytes) : bytes, encoding.newDecoder()));
      int first = text.read();
      if (first >= 0 && first != BYTE_ORDER_MARK) {
        text.unread(first);
      }
      return text;
    } catch (IOException e) {
      bytes.close();
      throw e;
    }
  }

  /** Reads a file from its start to its end, and closes it. */
  private static final class FileInput extends InputStream {
    private final ReadableFile file;
    private long position;

    FileInput(ReadableFile file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      return position < file.size() ? file.read(position++, 1)[0] & 0xFF : -1;
    }

    @Override
    public int read(byte[] target, int offset, int wanted) throws IOException {
      int length = (int) Math.min(wanted, file.size() - position);
      if (length == 0) {
        return wanted == 0 ? 0 : -1;
      }
      file.readFully(position, target, offset, length);
      position += length;
      return length;
    }

    /** Gzip reads on after a file's first member only if this is not 0. */
    @Override
    public int available() {
      return (int) Math.min(Integer.MAX_VALUE, file.size() - position);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
