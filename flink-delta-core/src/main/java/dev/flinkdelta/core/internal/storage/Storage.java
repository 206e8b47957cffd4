package dev.flinkdelta.core.internal.storage;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/**
 * Files on any store. Implementations are thread-safe.
 *
 * <p>A file that is absent is always reported as {@link java.nio.file.NoSuchFileException}.
 */
public interface Storage extends Closeable {
  ReadableFile open(Location file) throws IOException;

  /**
   * Opens a file whose size is known, which saves asking the store. The result may then report that
   * size even if it is wrong, and may find only in a read that the file is absent.
   */
  default ReadableFile open(Location file, long size) throws IOException {
    return open(file);
  }

  default byte[] readAll(Location file) throws IOException {
    try (ReadableFile in = open(file)) {
      return in.read(0, Math.toIntExact(in.size()));
    }
  }

  /**
   * Reads a small file that a listing has reported. The bytes may be shared, and must not be
   * changed. A file that has been written again since may count as absent.
   */
  default byte[] readAll(FileInfo file) throws IOException {
    return readAll(file.location());
  }

  /** Creates a file with a new, unique name, and its folders. It is durable once closed. */
  OutputStream create(Location file) throws IOException;

  /**
   * Creates a file whole or not at all, with exactly one winner among racing writers.
   *
   * @throws java.nio.file.FileAlreadyExistsException if the name is taken, or another writer was
   *     taking it at that moment. That writer may yet fail, and leave the name free.
   * @throws NotWrittenException if the file was certainly not created
   * @throws IOException of any other kind if that is unknown
   */
  void putIfAbsent(Location file, Content content) throws IOException;

  /** Tells whether {@link #putIfAbsent} there rests on the user's word that it has no rival. */
  default boolean isSingleWriter(Location file) throws IOException {
    return false;
  }

  /** Creates or replaces a file so that no reader sees a part of it. */
  void put(Location file, Content content) throws IOException;

  Optional<FileInfo> stat(Location file) throws IOException;

  /** Lists, in name order, a folder's entries from a name on. An absent folder is empty. */
  List<FileInfo> list(Location folder, String fromName) throws IOException;

  default List<FileInfo> list(Location folder) throws IOException {
    return list(folder, "");
  }

  /**
   * Lists, in name order, the files after a name, without paying for those before it. Fewer files
   * than the limit mean that there are no more; more than the limit may come.
   *
   * @return empty if the store can only list a whole folder
   */
  default Optional<List<FileInfo>> listAfter(Location folder, String name, int limit)
      throws IOException {
    return Optional.empty();
  }

  /** Deletes a file or an empty folder, and tells whether it did. */
  boolean delete(Location file) throws IOException;

  /** Deletes a folder and all in it, without following links. */
  void deleteRecursively(Location folder) throws IOException;

  void createFolder(Location folder) throws IOException;

  /** Moves a file or folder to a name that is free. Object stores do not do that atomically. */
  void rename(Location from, Location to) throws IOException;

  /** Releases connections. */
  @Override
  default void close() throws IOException {}

  /** Writes a file's bytes to a stream, and leaves it open. */
  @FunctionalInterface
  interface Content {
    void writeTo(OutputStream out) throws IOException;

    static Content of(byte[] bytes) {
      return out -> out.write(bytes);
    }
  }
}
