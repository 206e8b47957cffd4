package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.OpenAhead;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.Iterator;
import java.util.List;

/** Opens log files in a given order. On a remote store, the next ones are already being fetched. */
final class LogReads implements AutoCloseable {
  /** Files up to this size are fetched in one request. Larger ones come in blocks of this size. */
  private static final int BLOCK = 4 << 20;

  /** Enough for a checkpoint's footer, or for its first rows. */
  private static final int STATE_BLOCK = 1 << 20;

  private static final int BLOCKS_AHEAD = 2;
  private static final long BYTES_AHEAD = 32 << 20;
  private static final int FILES_AHEAD = 32;

  private final TableRef table;
  private final Iterator<FileInfo> files;
  private final OpenAhead<ReadableFile> opened;

  /**
   * Prepares to read files.
   *
   * @param withFiles whether a checkpoint's file actions will be read, and not just its first rows
   */
  LogReads(TableRef table, List<FileInfo> files, boolean withFiles) {
    long largest = files.stream().mapToLong(FileInfo::size).max().orElse(0);
    long depth = Math.min(FILES_AHEAD, BYTES_AHEAD / Math.max(1, Math.min(2L * BLOCK, largest)));
    this.table = table;
    this.files = files.iterator();
    this.opened =
        new OpenAhead<>(
            files, table.root().isLocal() ? 0 : (int) depth, file -> fetch(table, file, withFiles));
  }

  /** Opens one file, which the caller closes. */
  static ReadableFile open(TableRef table, FileInfo file, boolean withFiles) {
    return LogIo.call(table, file.location(), () -> fetch(table, file, withFiles));
  }

  /** Opens the next file, which the caller closes. */
  ReadableFile next() {
    return LogIo.call(table, files.next().location(), opened::next);
  }

  /** Returns a sequence that closes these reads with itself. */
  <T> CloseableIterator<T> closedWith(CloseableIterator<T> items) {
    return CloseableIterator.pulling(
        () -> items.hasNext() ? items.next() : null,
        () -> {
          close();
          items.close();
        });
  }

  @Override
  public void close() {
    opened.close();
  }

  private static ReadableFile fetch(TableRef table, FileInfo file, boolean withFiles)
      throws IOException {
    Storage storage = table.storage();
    Location location = file.location();
    boolean json = file.name().endsWith(".json");
    if (location.isLocal()) {
      return storage.open(location);
    } else if (file.size() > BLOCK) {
      ReadableFile large = storage.open(location, file.size());
      return json || withFiles
          ? new BlockFile(large, BLOCK, BLOCKS_AHEAD)
          : new BlockFile(large, STATE_BLOCK, 0);
    }
    try {
      return new FetchedFile(location, storage.readAll(file));
    } catch (NoSuchFileException e) {
      if (file.name().contains(".checkpoint.") || file.name().contains(".compacted.")) {
        // Another writer may have put the same actions there again.
        return storage.open(location);
      }
      throw e;
    }
  }

  private static final class FetchedFile implements ReadableFile {
    private final Location location;
    private final byte[] content;

    FetchedFile(Location location, byte[] content) {
      this.location = location;
      this.content = content;
    }

    @Override
    public Location location() {
      return location;
    }

    @Override
    public long size() {
      return content.length;
    }

    @Override
    public void readFully(long position, byte[] target, int offset, int length) throws IOException {
      if (position < 0 || position + length > content.length) {
        throw new EOFException(location + " ends at byte " + content.length);
      }
      System.arraycopy(content, (int) position, target, offset, length);
    }

    @Override
    public void close() {}
  }
}
