package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.storage.FileInput;
import dev.flinkdelta.core.internal.storage.Location;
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
            FileInput.owning(storage.open(location)), (int) Math.min(size + 1, REQUEST_BYTES));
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
}
