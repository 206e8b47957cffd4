package dev.flinkdelta.core.internal.storage;

import java.io.Closeable;
import java.io.IOException;

/** An open file that is read by position. Several threads may read it at once. */
public interface ReadableFile extends Closeable {
  Location location();

  long size();

  /**
   * Reads exactly {@code length} bytes.
   *
   * @throws java.io.EOFException if the file ends first
   */
  void readFully(long position, byte[] target, int offset, int length) throws IOException;

  default byte[] read(long position, int length) throws IOException {
    byte[] bytes = new byte[length];
    readFully(position, bytes, 0, length);
    return bytes;
  }
}
