package dev.flinkdelta.iceberg.internal;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets Iceberg reach its manifests through the table's own storage, and so with its credentials.
 */
record StorageFileIo(TableRef table) implements FileIO {
  @Override
  public InputFile newInputFile(String path) {
    return new Input(table.storage(), path);
  }

  @Override
  public OutputFile newOutputFile(String path) {
    return new Output(table.storage(), path);
  }

  @Override
  public void deleteFile(String path) {
    try {
      table.storage().delete(Location.parse(path));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A manifest is a few megabytes at most, so one request reads all of it. */
  private static final class Input implements InputFile {
    private final Storage storage;
    private final String location;
    private @Nullable InputFile content;

    Input(Storage storage, String location) {
      this.storage = storage;
      this.location = location;
    }

    @Override
    public long getLength() {
      return content().getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return content().newStream();
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public boolean exists() {
      try {
        return storage.stat(Location.parse(location)).isPresent();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    private synchronized InputFile content() {
      try {
        if (content == null) {
          content = new InMemoryInputFile(location, storage.readAll(Location.parse(location)));
        }
        return content;
      } catch (NoSuchFileException e) {
        throw new NotFoundException(e, "%s is missing", location);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Iceberg gives each manifest a new name, so there is never one to overwrite. */
  private record Output(Storage storage, String location) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      try {
        return new CountingStream(
            new BufferedOutputStream(storage.create(Location.parse(location))));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return create();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(storage, location);
    }
  }

  private static final class CountingStream extends PositionOutputStream {
    private final OutputStream out;
    private long position;
    private boolean closed;

    CountingStream(OutputStream out) {
      this.out = out;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
      position++;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
      position += length;
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        out.close();
      }
    }
  }
}
