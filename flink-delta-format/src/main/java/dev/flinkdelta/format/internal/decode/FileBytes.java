package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.LongConsumer;

/** Reads ranges of a file: from its tail, from what was fetched ahead, or else from the store. */
final class FileBytes implements Closeable {
  private static final int KIB = 1024;
  private static final int LOCAL_TAIL = 16 * KIB;
  private static final int REMOTE_TAIL = 256 * KIB;
  private static final int MAX_TAIL = 8 * KIB * KIB;

  /** A remote file of up to this size is fetched whole, which takes less than a second request. */
  private static final long WHOLE_FILE = 2 * FetchPlan.SMALL_BYTES;

  /** The footer and indexes seldom take more than one byte in so many. */
  private static final int BYTES_PER_TAIL_BYTE = 512;

  /** The bytes from {@code start} up to, and without, {@code end}. */
  record Range(long start, long end) {
    long length() {
      return end - start;
    }
  }

  private final ReadableFile file;
  private final LongConsumer bytesRead;
  private final ReadAhead ahead;
  private byte[] tail = {};

  FileBytes(ReadableFile file, LongConsumer bytesRead) throws IOException {
    this.file = file;
    this.bytesRead = bytesRead;
    this.ahead = new ReadAhead(file, bytesRead);
    holdFrom(Math.max(0, size() - firstRead()));
  }

  private long firstRead() {
    if (!isRemote()) {
      return LOCAL_TAIL;
    }
    return size() <= WHOLE_FILE
        ? size()
        : Math.min(WHOLE_FILE, REMOTE_TAIL + size() / BYTES_PER_TAIL_BYTE);
  }

  long size() {
    return file.size();
  }

  boolean isRemote() {
    return !file.location().isLocal();
  }

  /** Returns the offset from which the file is in memory. */
  long tailStart() {
    return size() - tail.length;
  }

  /** Loads the file from an offset to its end in one read, unless that is too much to keep. */
  void holdFrom(long offset) throws IOException {
    if (offset >= 0 && offset < tailStart() && size() - offset <= MAX_TAIL) {
      byte[] longer = new byte[(int) (size() - offset)];
      int missing = longer.length - tail.length;
      file.readFully(offset, longer, 0, missing);
      bytesRead.accept(missing);
      System.arraycopy(tail, 0, longer, missing, tail.length);
      tail = longer;
    }
  }

  void fetchAhead(FetchPlan plan) {
    ahead.start(plan.fetches());
  }

  /** Notes that a column's reader will not read a range again. */
  void passed(Range range) {
    if (isRemote() && range.length() > 0) {
      ahead.passed(range);
    }
  }

  byte[] read(long position, int length) throws IOException {
    checkRange(position, length);
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length, length);
    return bytes;
  }

  /**
   * Reads between {@code least} and {@code most} bytes, and returns how many. It never makes a
   * request only for bytes beyond the least.
   */
  int read(long position, byte[] target, int offset, int least, int most) throws IOException {
    checkRange(position, most);
    int done = 0;
    while (done < least) {
      done += readSome(position + done, target, offset + done, most - done);
    }
    return done;
  }

  private int readSome(long position, byte[] target, int offset, int length) throws IOException {
    if (position >= tailStart()) {
      System.arraycopy(tail, (int) (position - tailStart()), target, offset, length);
      return length;
    }
    int copied = ahead.read(position, target, offset, length);
    if (copied > 0) {
      return copied;
    }
    file.readFully(position, target, offset, length);
    bytesRead.accept(length);
    return length;
  }

  private void checkRange(long position, long length) {
    check(
        position >= 0 && length >= 0 && position <= file.size() - length,
        "it refers to bytes outside itself");
  }

  @Override
  public void close() throws IOException {
    ahead.close();
    file.close();
  }
}
