package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;

/** Reads ranges of a file, and turns many small reads into few, since each may be a request. */
final class FileBytes {
  private static final int KIB = 1024;
  private static final int MAX_PREFETCHED = 32 * KIB * KIB;

  /** The bytes from {@code start} up to, and without, {@code end}. */
  record Range(long start, long end) {
    long length() {
      return end - start;
    }
  }

  private static final class Held {
    final long start;
    final byte[] bytes;

    Held(long start, byte[] bytes) {
      this.start = start;
      this.bytes = bytes;
    }
  }

  private final ReadableFile file;
  private final LongConsumer bytesRead;
  private final boolean local;
  private final Held tail;
  private final List<Held> prefetched = new ArrayList<>();

  FileBytes(ReadableFile file, LongConsumer bytesRead) throws IOException {
    this.file = file;
    this.bytesRead = bytesRead;
    this.local = file.location().isLocal();
    this.tail = hold(new Range(Math.max(0, file.size() - smallRead()), file.size()));
  }

  long size() {
    return file.size();
  }

  /** Returns the size below which a read costs about the same however short it is. */
  int smallRead() {
    return local ? 16 * KIB : 256 * KIB;
  }

  /** Returns the size above which a longer read gains little. */
  int largeRead() {
    return local ? 512 * KIB : 8 * KIB * KIB;
  }

  /** Loads runs of neighbouring small ranges, in place of those loaded before. */
  void prefetch(List<Range> ranges) throws IOException {
    prefetched.clear();
    List<Range> sorted = ranges.stream().sorted(Comparator.comparingLong(Range::start)).toList();
    long budget = MAX_PREFETCHED;
    for (int first = 0, next; first < sorted.size() && budget > 0; first = next) {
      Range run = sorted.get(first);
      for (next = first + 1; next < sorted.size(); next++) {
        Range wider = new Range(run.start, Math.max(run.end, sorted.get(next).end));
        if (sorted.get(next).start - run.end > smallRead() || wider.length() > largeRead()) {
          break;
        }
        run = wider;
      }
      if (next - first > 1 && run.start < tail.start) {
        prefetched.add(hold(run));
        budget -= run.length();
      }
    }
  }

  byte[] read(long position, int length) throws IOException {
    checkRange(position, length);
    byte[] bytes = new byte[length];
    read(position, bytes, 0, length);
    return bytes;
  }

  void read(long position, byte[] target, int offset, int length) throws IOException {
    checkRange(position, length);
    Held source = tail;
    for (Held held : prefetched) {
      if (held.start <= position && position + length <= held.start + held.bytes.length) {
        source = held;
      }
    }
    if (source.start <= position) {
      System.arraycopy(source.bytes, (int) (position - source.start), target, offset, length);
    } else {
      file.readFully(position, target, offset, length);
      bytesRead.accept(length);
    }
  }

  private Held hold(Range range) throws IOException {
    checkRange(range.start, range.length());
    bytesRead.accept(range.length());
    return new Held(range.start, file.read(range.start, (int) range.length()));
  }

  private void checkRange(long position, long length) {
    check(
        position >= 0 && length >= 0 && position <= file.size() - length,
        "it refers to bytes outside itself");
  }
}
