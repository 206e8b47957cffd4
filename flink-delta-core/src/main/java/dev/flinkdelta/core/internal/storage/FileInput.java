package dev.flinkdelta.core.internal.storage;

import java.io.IOException;
import java.io.InputStream;

/** Reads a file as a stream that can seek. Closing it leaves the file open. */
public class FileInput extends InputStream {
  /** Thrift takes page indexes a byte at a time. */
  private static final int WINDOW = 8192;

  private final ReadableFile file;
  private long position;
  private byte[] window = new byte[0];
  private long windowStart;

  public FileInput(ReadableFile file) {
    this.file = file;
  }

  /** Returns a stream that closes the file too. */
  public static FileInput owning(ReadableFile file) {
    return new FileInput(file) {
      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }

  public long position() {
    return position;
  }

  public void seek(long offset) {
    position = offset;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int wanted) throws IOException {
    int length = Math.min(wanted, available());
    if (length == 0) {
      return wanted == 0 ? 0 : -1;
    }
    if (length >= WINDOW) {
      file.readFully(position, target, offset, length);
    } else {
      if (position < windowStart || position + length > windowStart + window.length) {
        window = file.read(position, Math.min(WINDOW, available()));
        windowStart = position;
      }
      System.arraycopy(window, (int) (position - windowStart), target, offset, length);
    }
    position += length;
    return length;
  }

  /** Gzip reads on after a file's first member only if this is not 0. */
  @Override
  public int available() {
    return (int) Math.max(0, Math.min(Integer.MAX_VALUE, file.size() - position));
  }
}
