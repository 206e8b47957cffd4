package dev.flinkdelta.core.internal.storage;

import dev.flinkdelta.core.DeltaException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.UnsupportedFileSystemException;

/** One scheme's Hadoop file systems. Commits need a conditional put, or an exclusive rename. */
final class HadoopStorage implements Storage {
  /** Declares that nothing else writes the table, for stores without an atomic create. */
  static final String SINGLE_WRITER = "fs.delta.single-writer";

  private static final Set<String> EXCLUSIVE_RENAME = Set.of("hdfs", "viewfs", "abfs", "abfss");

  private static final Set<String> CLOSED_ONCE = ConcurrentHashMap.newKeySet();

  private final Configuration configuration;
  private final boolean s3;
  private final boolean gcs;
  private final boolean singleWriter;
  private final Map<String, FileSystem> byAuthority = new HashMap<>();
  private final Map<String, HadoopShortcuts> shortcuts = new HashMap<>();
  private final Set<String> provenBuckets = ConcurrentHashMap.newKeySet();

  HadoopStorage(String scheme, Map<String, String> options) {
    configuration = HadoopSettings.of(scheme, options);
    s3 = scheme.equals("s3") || scheme.equals("s3a");
    gcs = scheme.equals(GcsConnector.SCHEME);
    singleWriter = configuration.getBoolean(SINGLE_WRITER, false);
  }

  private synchronized FileSystem fs(Location location) throws IOException {
    FileSystem fs = byAuthority.get(location.authority());
    if (fs == null) {
      fs = connect(location);
      byAuthority.put(location.authority(), fs);
    }
    return fs;
  }

  private synchronized HadoopShortcuts shortcuts(Location location) throws IOException {
    if (!shortcuts.containsKey(location.authority())) {
      shortcuts.put(location.authority(), new HadoopShortcuts(fs(location), s3));
    }
    return shortcuts.get(location.authority());
  }

  private FileSystem connect(Location location) throws IOException {

    try {
      URI uri = path(location).toUri();
      if (JobLoader.holds(FileSystem.class) && CLOSED_ONCE.add(location.scheme())) {
        // This loads the classes that closing needs, which is impossible once the job has ended.
        FileSystem.get(uri, configuration).close();
      }
      return FileSystem.get(uri, configuration);
    } catch (UnsupportedFileSystemException e) {
      throw noFileSystem(location, e);
    } catch (RuntimeException e) {
      throw e.getCause() instanceof ClassNotFoundException ? noFileSystem(location, e) : e;
    }
  }

  private static DeltaException noFileSystem(Location location, Exception cause) {
    return new DeltaException(
        "There is no file system for '"
            + location.scheme()
            + "://' ("
            + cause.getMessage()
            + "). "
            + (location.scheme().equals(GcsConnector.SCHEME)
                ? GcsConnector.HOW_TO_INSTALL
                : "Check the path, use the bundle jar, or add the store's Hadoop module to the class path"));
  }

  static Path path(Location location) {
    return new Path(
        location.scheme(),
        location.authority().isEmpty() ? null : location.authority(),
        location.path().isEmpty() ? "/" : location.path());
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    try {
      FileStatus status = fs(file).getFileStatus(path(file));
      return new HadoopFile(
          file, status.getLen(), () -> HadoopRelease.openForRandomReads(fs(file), status));
    } catch (FileNotFoundException e) {
      throw new NoSuchFileException(file.toString());
    }
  }

  @Override
  public ReadableFile open(Location file, long size) {
    return new HadoopFile(
        file, size, () -> HadoopRelease.openForRandomReads(fs(file), path(file), size));
  }

  @Override
  public byte[] readAll(Location file) throws IOException {
    return shortcuts(file).readAll(file, () -> Storage.super.readAll(file));
  }

  @Override
  public byte[] readAll(FileInfo file) throws IOException {
    return shortcuts(file.location()).readAll(file, () -> readAll(file.location()));
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    return s3 ? S3Puts.open(fs(file), path(file), false) : fs(file).create(path(file), true);
  }

  @Override
  public boolean isSingleWriter(Location file) {
    return singleWriter && !gcs;
  }

  @Override
  public void putIfAbsent(Location file, Content content) throws IOException {
    if (gcs) {
      GcsPuts.put(fs(file), file, content, true);
      return;
    }
    if (!singleWriter && !isExclusive(file)) {
      throw new DeltaException(
          "Cannot write "
              + file
              + ": "
              + (s3
                  ? "the store ignores conditional puts (If-None-Match), or hadoop-aws is older than 3.4.2"
                  : file.scheme() + " cannot create a file only if it is absent")
              + ", so two writers could overwrite each other's commits. If nothing else writes this table, set '"
              + SINGLE_WRITER
              + "' = 'true'.");
    }
    if (singleWriter && stat(file).isPresent()) {
      throw new FileAlreadyExistsException(file.toString());
    } else if (s3) {
      S3Puts.put(fs(file), file, content, !singleWriter);
      return;
    }
    Location temporary = stage(file, content);
    if (!fs(file).rename(path(temporary), path(file))) {
      delete(temporary);
      throw stat(file).isPresent()
          ? new FileAlreadyExistsException(file.toString())
          : new IOException("The store refused to rename a file to " + file);
    }
  }

  private boolean isExclusive(Location file) throws NotWrittenException {
    try {
      if (s3
          && !provenBuckets.contains(file.authority())
          && S3Puts.honoursConditions(fs(file), file)) {
        provenBuckets.add(file.authority());
      }
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    }
    return EXCLUSIVE_RENAME.contains(file.scheme()) || provenBuckets.contains(file.authority());
  }

  @Override
  public void put(Location file, Content content) throws IOException {
    if (s3) {
      S3Puts.put(fs(file), file, content, false);
      return;
    } else if (gcs) {
      GcsPuts.put(fs(file), file, content, false);
      return;
    }
    Location temporary = stage(file, content);
    if (file.scheme().equals("hdfs")) {
      // Only HDFS can replace a file in one step.
      FileContext.getFileContext(path(file).toUri(), configuration)
          .rename(path(temporary), path(file), Options.Rename.OVERWRITE);
    } else {
      delete(file);
      rename(temporary, file);
    }
  }

  private Location stage(Location file, Content content) throws IOException {
    Location temporary = StagedFiles.nameFor(file);
    try (OutputStream out = create(temporary)) {
      content.writeTo(out);
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    }
    return temporary;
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
          // Hadoop lists a file as itself.
          .filter(status -> !status.getPath().toUri().getPath().equals(folder.path()))
          .map(status -> info(folder.child(status.getPath().getName()), status))
          .filter(entry -> entry.name().compareTo(fromName) >= 0)
          .sorted(Comparator.comparing(FileInfo::name))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  @Override
  public Optional<List<FileInfo>> listAfter(Location folder, String name, int limit)
      throws IOException {
    return shortcuts(folder).listAfter(folder, name, limit);
  }

  private static FileInfo info(Location location, FileStatus status) {
    String etag = HadoopRelease.etag(status);
    return new FileInfo(
        location,
        status.getLen(),
        status.getModificationTime(),
        status.isDirectory(),
        etag == null || etag.isEmpty() ? null : etag.replace("\"", ""));
  }

  @Override
  public boolean delete(Location file) throws IOException {
    try {
      return fs(file).delete(path(file), false);
    } catch (PathIsNotEmptyDirectoryException
        | org.apache.hadoop.fs.FileAlreadyExistsException
        | DirectoryNotEmptyException e) {
      // All three mean that a folder is not empty. Azure throws FileAlreadyExistsException for
      // that, and Google's connector DirectoryNotEmptyException.
      return false;
    }
  }

  @Override
  public void deleteRecursively(Location folder) throws IOException {
    // Google's connector reports some failures only by returning false.
    if (!fs(folder).delete(path(folder), true) && gcs && stat(folder).isPresent()) {
      throw new IOException("The store refused to delete " + folder);
    }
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

  @Override
  public synchronized void close() throws IOException {
    for (FileSystem fs : byAuthority.values()) {
      fs.close();
    }
  }
}
