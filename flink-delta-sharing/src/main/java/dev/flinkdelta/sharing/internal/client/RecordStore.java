package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Records that are written once and read by their offset. Past a megabyte they go to a temporary
 * file, which is private and is unlinked at once, since the records hold signed URLs.
 */
final class RecordStore implements AutoCloseable {
  private static final int MAX_HELD = 1 << 20;

  private byte[] tail = new byte[1 << 12];
  private int held;
  private long written;
  // This is not a FileChannel, because interrupting one reader would close a channel for all of
  // them.
  private @Nullable RandomAccessFile file;

  /** Returns the offset of the next record. */
  long size() {
    return written + held;
  }

  void append(byte[] record) throws IOException {
    int needed = held + Integer.BYTES + record.length;
    if (needed > tail.length) {
      tail = Arrays.copyOf(tail, Math.max(needed, 2 * tail.length));
    }
    ByteBuffer.wrap(tail, held, needed - held).putInt(record.length).put(record);
    held = needed;
    if (held >= MAX_HELD) {
      if (file == null) {
        file = createFile();
      }
      file.seek(written);
      file.write(tail, 0, held);
      written += held;
      held = 0;
    }
  }

  byte[] read(long place) throws IOException {
    int length = ByteBuffer.wrap(bytes(place, Integer.BYTES)).getInt();
    return bytes(place + Integer.BYTES, length);
  }

  static long after(long place, byte[] record) {
    return place + Integer.BYTES + record.length;
  }

  /** Drops the records from an offset on. */
  void truncate(long place) {
    written = Math.min(written, place);
    held = (int) (place - written);
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(file);
  }

  private byte[] bytes(long from, int length) throws IOException {
    if (file == null || from >= written) {
      int start = (int) (from - written);
      return Arrays.copyOfRange(tail, start, start + length);
    }
    byte[] bytes = new byte[length];
    file.seek(from);
    file.readFully(bytes);
    return bytes;
  }

  private static RandomAccessFile createFile() throws IOException {
    File name =
        Files.createTempFile(ProcessConfiguration.temporaryDirectory(), "flink-delta-share", ".tmp")
            .toFile();
    try {
      return new RandomAccessFile(name, "rw");
    } finally {
      if (!name.delete()) {
        name.deleteOnExit();
      }
    }
  }
}
