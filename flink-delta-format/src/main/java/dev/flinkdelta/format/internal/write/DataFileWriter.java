package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.format.internal.encode.FileLayout;
import dev.flinkdelta.format.internal.encode.ParquetWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One Parquet file being written under its final name. */
final class DataFileWriter {
  private static final Logger LOG = LoggerFactory.getLogger(DataFileWriter.class);

  private final Storage storage;
  private final Location location;
  private final OutputStream stream;
  private final OutputStream buffered;
  private final ParquetWriter parquet;

  DataFileWriter(Storage storage, Location location, FileLayout layout) throws IOException {
    this.storage = storage;
    this.location = location;
    stream = storage.create(location);
    buffered = new BufferedOutputStream(stream);
    parquet = new ParquetWriter(layout, buffered);
  }

  Location location() {
    return location;
  }

  ParquetWriter parquet() {
    return parquet;
  }

  /** Writes the rest of the file, and returns its size. */
  long finish() throws IOException {
    long size = parquet.finish();
    buffered.flush();
    return size;
  }

  /** Closes a finished file, which is durable once the call has ended. */
  BackgroundCall<Location> close() {
    // The background call captures only these locals, so that it does not keep the Parquet writer
    // in memory.
    OutputStream closing = stream;
    Location file = location;
    return BackgroundCall.start(
        file,
        () -> {
          closing.close();
          return file;
        });
  }

  void abort() {
    try {
      stream.close();
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not close the abandoned file {}", location, e);
    }
    discard(storage, location);
  }

  static void discard(Storage storage, Location file) {
    try {
      storage.delete(file);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Could not remove the abandoned file {}; VACUUM will", file, e);
    }
  }
}
