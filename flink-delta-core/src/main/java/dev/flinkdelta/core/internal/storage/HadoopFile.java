package dev.flinkdelta.core.internal.storage;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A file of a Hadoop file system. Each concurrent read has a stream, since a stream takes turns.
 */
final class HadoopFile implements ReadableFile {
  private final Location location;
  private final long size;
  private final Streams streams;
  private final Deque<FSDataInputStream> idle = new ArrayDeque<>();
  private boolean closed;

  /** Opens one more stream of the file. */
  interface Streams {
    FSDataInputStream open() throws IOException;
  }

  HadoopFile(Location location, long size, Streams streams) {
    this.location = location;
    this.size = size;
    this.streams = streams;
  }

  @Override
  public Location location() {
    return location;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void readFully(long position, byte[] target, int offset, int length) throws IOException {
    FSDataInputStream in = takeIdle();
    try {
      if (in == null) {
        in = streams.open();
      }
      in.readFully(position, target, offset, length);
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(location.toString());
    } finally {
      if (in != null && !keep(in)) {
        in.close();
      }
    }
  }

  private synchronized @Nullable FSDataInputStream takeIdle() throws IOException {
    if (closed) {
      throw new IOException(location + " is closed");
    }
    return idle.poll();
  }

  private synchronized boolean keep(FSDataInputStream in) {
    return !closed && idle.add(in);
  }

  /** Closes the idle streams. A read that is under way closes its own. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    while (!idle.isEmpty()) {
      idle.remove().close();
    }
  }
}
