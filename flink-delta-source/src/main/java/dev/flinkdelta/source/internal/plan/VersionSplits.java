package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.SplitKey;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The files of one version that are still to be read, given out in order as even splits. */
final class VersionSplits implements Closeable {
  private final SplitSorter files = new SplitSorter();
  private final long splitSize;
  private @Nullable FileSplit restOfFile;

  VersionSplits(long splitSize) {
    this.splitSize = splitSize;
  }

  /** Adds the part of a file from {@code from} on, and tells whether that is the whole file. */
  boolean add(FileSplit file, @Nullable SplitKey from) throws IOException {
    if (from != null && file.endKey().compareTo(from) <= 0) {
      return false;
    } else if (from != null && file.startKey().compareTo(from) < 0) {
      files.add(file.range(from.offset(), file.end()));
      return false;
    }
    files.add(file);
    return true;
  }

  @Nullable FileSplit poll() throws IOException {
    FileSplit file = restOfFile == null ? files.poll() : restOfFile;
    restOfFile = null;
    if (file == null || file.length() <= splitSize) {
      return file;
    }
    long cut = file.start() + file.length() / count(file.length(), splitSize);
    restOfFile = file.range(cut, file.end());
    return file.range(file.start(), cut);
  }

  long remainingFiles() {
    return files.size() + (restOfFile == null ? 0 : 1);
  }

  /** Returns the number of splits in a file of this size. */
  static long count(long size, long splitSize) {
    return (Math.max(1, size) - 1) / splitSize + 1;
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
