package dev.flinkdelta.core.internal.storage;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The local disk. Streams, unlike channels, survive the interrupts that Flink sends. */
public final class LocalStorage implements Storage {
  private static final int DELETE_ATTEMPTS = 5;

  private static Path local(Location location) {
    return Path.of(location.path().isEmpty() ? "/" : location.path());
  }

  @Override
  public ReadableFile open(Location file) throws IOException {
    RandomAccessFile in;
    try {
      in = new RandomAccessFile(file.path(), "r");
    } catch (FileNotFoundException e) {
      if (Files.notExists(local(file))) {
        throw new NoSuchFileException(file.toString());
      }
      // The file has just been created, or else this fails again with the real cause.
      in = new RandomAccessFile(file.path(), "r");
    }
    return new LocalFile(file, in.length(), in);
  }

  @Override
  public OutputStream create(Location file) throws IOException {
    createFolder(file.parent());
    return new FileOutputStream(file.path()) {
      private boolean closed;

      @Override
      public void close() throws IOException {
        if (closed) {
          return;
        }
        closed = true;
        try {
          getFD().sync();
        } finally {
          super.close();
        }
      }
    };
  }

  @Override
  public void putIfAbsent(Location file, Content content) throws IOException {
    Path temporary = stage(file, content);
    try {
      // A rename would replace the winner's file; a link fails instead.
      Files.createLink(local(file), temporary);
    } finally {
      Files.deleteIfExists(temporary);
    }
    try (FileChannel folder = FileChannel.open(local(file.parent()))) {
      folder.force(true);
    }
  }

  @Override
  public void put(Location file, Content content) throws IOException {
    Files.move(stage(file, content), local(file), StandardCopyOption.ATOMIC_MOVE);
    // Hadoop's local file system would check the new bytes against the old file's checksum.
    Files.deleteIfExists(local(file.parent().child("." + file.name() + ".crc")));
  }

  private Path stage(Location file, Content content) throws IOException {
    Location temporary = StagedFiles.nameFor(file);
    boolean whole = false;
    try {
      try (OutputStream out = new BufferedOutputStream(create(temporary))) {
        content.writeTo(out);
      }
      whole = true;
      return local(temporary);
    } catch (IOException e) {
      throw new NotWrittenException(file, e);
    } finally {
      if (!whole && Files.exists(local(temporary))) {
        Files.delete(local(temporary));
      }
    }
  }

  @Override
  public Optional<FileInfo> stat(Location file) throws IOException {
    try {
      BasicFileAttributes found = Files.readAttributes(local(file), BasicFileAttributes.class);
      return Optional.of(
          new FileInfo(
              file, found.size(), found.lastModifiedTime().toMillis(), found.isDirectory()));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileInfo> list(Location folder, String fromName) throws IOException {
    List<FileInfo> entries = new ArrayList<>();
    try (DirectoryStream<Path> stream = Files.newDirectoryStream(local(folder))) {
      for (Path entry : stream) {
        String name = entry.getFileName().toString();
        if (name.compareTo(fromName) >= 0) {
          stat(folder.child(name)).ifPresent(entries::add);
        }
      }
    } catch (NoSuchFileException | NotDirectoryException e) {
      return List.of();
    }
    entries.sort(Comparator.comparing(entry -> entry.location().path()));
    return entries;
  }

  @Override
  public boolean delete(Location file) throws IOException {
    try {
      return Files.deleteIfExists(local(file));
    } catch (DirectoryNotEmptyException e) {
      return false;
    }
  }

  @Override
  public void deleteRecursively(Location folder) throws IOException {
    for (int attempt = 1; Files.exists(local(folder)); attempt++) {
      try (Stream<Path> tree = Files.walk(local(folder))) {
        for (Path entry : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.deleteIfExists(entry);
        }
      } catch (DirectoryNotEmptyException | UncheckedIOException e) {
        // A writer's upkeep may add or rename a file meanwhile, some time after its last commit.
        if (attempt == DELETE_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  @Override
  public void createFolder(Location folder) throws IOException {
    if (!Files.isDirectory(local(folder))) {
      Files.createDirectories(local(folder));
    }
  }

  @Override
  public void rename(Location from, Location to) throws IOException {
    createFolder(to.parent());
    Files.move(local(from), local(to));
  }

  private record LocalFile(Location location, long size, RandomAccessFile in)
      implements ReadableFile {
    @Override
    public void readFully(long position, byte[] target, int offset, int length) throws IOException {
      if (position < 0 || position + length > size) {
        throw new EOFException(
            location + " ends at byte " + size + ", before " + (position + length));
      }
      synchronized (in) {
        in.seek(position);
        in.readFully(target, offset, length);
      }
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
