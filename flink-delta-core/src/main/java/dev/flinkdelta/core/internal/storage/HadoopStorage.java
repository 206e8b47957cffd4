package dev.flinkdelta.core.internal.storage;

import dev.flinkdelta.core.DeltaException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;

/** Any Hadoop file system. Commits need one whose rename refuses to replace a file. */
final class HadoopStorage implements Storage {
  /** Declares that nothing else writes the table, for stores without an atomic create. */
  static final String SINGLE_WRITER = "fs.delta.single-writer";

  private static final Set<String> EXCLUSIVE_RENAME = Set.of("hdfs", "viewfs", "abfs", "abfss");

  private final Configuration configuration = new Configuration();
  private final Map<String, FileSystem> byAuthority = new HashMap<>();

  HadoopStorage(Map<String, String> options) {
    options.forEach(configuration::set);
  }

  // Hadoop's own cache ignores the configuration, and would mix up two tables' credentials.
  private synchronized FileSystem fs(Location location) throws IOException {
    FileSystem fs = byAuthority.get(location.authority());
    if (fs == null) {
      fs = FileSystem.newInstance(path(location).toUri(), configuration);
      byAuthority.put(location.authority(), fs);
    }
    return fs;
  }

  private static Path path(Location location) {
    return new Path(
        location.scheme(),
        location.authority().isEmpty() ? null : location.authority(),
        location.path().isEmpty() ? "/" : location.path());
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    try {
      long size = fs(file).getFileStatus(path(file)).getLen();
      return new RemoteFile(file, size, fs(file).open(path(file)));
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(file.toString());
    }
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return fs(file).create(path(file), true);
  }

  @Override
  public void putIfAbsent(Location file, Content content) throws IOException {
    if (!EXCLUSIVE_RENAME.contains(file.scheme())
        && !configuration.getBoolean(SINGLE_WRITER, false)) {
      throw new DeltaException(
          "Cannot write "
              + file
              + ": "
              + file.scheme()
              + " cannot create a file only if it is absent, so two writers could overwrite each other's commits. If nothing else writes this table, set '"
              + SINGLE_WRITER
              + "' = 'true'.");
    }
    Path temporary = stage(file, content);
    if (stat(file).isPresent() || !fs(file).rename(temporary, path(file))) {
      fs(file).delete(temporary, false);
      throw stat(file).isPresent()
          ? new FileAlreadyExistsException(file.toString())
          : new IOException("The store refused to rename a file to " + file);
    }
  }

  @Override
  public void put(Location file, Content content) throws IOException {
    Path temporary = stage(file, content);
    if (file.scheme().equals("hdfs")) {
      FileContext.getFileContext(temporary.toUri(), configuration)
          .rename(temporary, path(file), Options.Rename.OVERWRITE);
    } else {
      delete(file);
      rename(file.parent().child(temporary.getName()), file);
    }
  }

  private Path stage(Location file, Content content) throws IOException {
    Location temporary = StagedFiles.nameFor(file);
    try (OutputStream out = create(temporary)) {
      content.writeTo(out);
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    }
    return path(temporary);
  }

  @Override
  public Optional<FileInfo> stat(Location file) throws IOException {
    try {
      return Optional.of(info(file, fs(file).getFileStatus(path(file))));
    } catch (FileNotFoundException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileInfo> list(Location folder, String fromName) throws IOException {
    try {
      return Arrays.stream(fs(folder).listStatus(path(folder)))
          .map(status -> info(folder.child(status.getPath().getName()), status))
          .filter(entry -> entry.name().compareTo(fromName) >= 0)
          .sorted(Comparator.comparing(FileInfo::name))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  private static FileInfo info(Location location, FileStatus status) {
    return new FileInfo(
        location, status.getLen(), status.getModificationTime(), status.isDirectory());
  }

  @Override
  public boolean delete(Location file) throws IOException {
    try {
      return fs(file).delete(path(file), false);
    } catch (PathIsNotEmptyDirectoryException e) {
      return false;
    }
  }

  @Override
  public void deleteRecursively(Location folder) throws IOException {
    fs(folder).delete(path(folder), true);
  }

  @Override
  public void createFolder(Location folder) throws IOException {
    fs(folder).mkdirs(path(folder));
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    if (stat(to).isPresent()) {
      throw new FileAlreadyExistsException(to.toString());
    }
    createFolder(to.parent());
    if (!fs(from).rename(path(from), path(to))) {
      throw new IOException("The store refused to rename " + from + " to " + to);
    }
  }

  private record RemoteFile(Location location, long size, FSDataInputStream in)
      implements ReadableFile {
    @Override
    public void readFully(long position, byte[] target, int offset, int length) throws IOException {
      in.readFully(position, target, offset, length);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
