package dev.flinkdelta.format.internal.write;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Temporary files that only their owner can read. On POSIX systems each loses its name as it is
 * opened, so even a killed process leaves nothing behind.
 */
public final class ScratchFiles {
  private ScratchFiles() {}

  public static FileChannel open(Path directory, String use) throws IOException {
    Path path = Files.createTempFile(directory, "flink-delta-", "." + use);
    return FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
  }

  /** Fills a buffer, whose position 0 stands for {@code offset} in the file. */
  public static void read(FileChannel file, long offset, ByteBuffer target) throws IOException {
    while (target.hasRemaining()) {
      if (file.read(target, offset + target.position()) < 0) {
        throw new EOFException("A temporary file was cut short. Check the local disk.");
      }
    }
  }

  /** Writes a buffer, whose position 0 stands for {@code offset} in the file. */
  public static void write(FileChannel file, long offset, ByteBuffer source) throws IOException {
    while (source.hasRemaining()) {
      file.write(source, offset + source.position());
    }
  }
}
