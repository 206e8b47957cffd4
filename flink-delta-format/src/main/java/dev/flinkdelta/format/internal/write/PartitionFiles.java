package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.format.internal.encode.ParquetWriter;
import dev.flinkdelta.format.internal.encode.RowBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one partition's rows in order, to a new file whenever one reaches the target size. */
final class PartitionFiles {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionFiles.class);

  record Finished(AddFile action, long rows) {}

  private final FileFactory factory;
  private final Map<String, @Nullable String> values;
  private final List<Finished> finished = new ArrayList<>(1);
  private @Nullable BackgroundCall<Location> upload;
  private @Nullable DataFileWriter open;
  private long expectedRows = Long.MAX_VALUE;

  PartitionFiles(FileFactory factory, Map<String, @Nullable String> values) {
    this.factory = factory;
    this.values = values;
  }

  void expectAtMost(long rows) {
    expectedRows = rows;
  }

  void write(RowBuffer batch, long memoryLimit) throws IOException {
    if (open == null) {
      open = factory.create(values);
    }
    ParquetWriter parquet = open.parquet();
    parquet.expectAtMost(expectedRows);
    parquet.write(batch, memoryLimit);
    if (parquet.hasReached(factory.targetSize())) {
      endFile();
    }
  }

  void limitMemory(long limit) throws IOException {
    if (open != null) {
      open.parquet().limitMemory(limit);
    }
  }

  /** Ends the open file. Its upload goes on beside the encoding of others. */
  void endFile() throws IOException {
    DataFileWriter file = open;
    if (file != null) {
      // Files wait on the local disk for their upload, so they must not pile up.
      awaitUploads();
      finished.add(new Finished(factory.finish(file, values), file.parquet().rows()));
      upload = file.close();
      open = null;
    }
  }

  /** Waits until all ended files are durable. */
  void awaitUploads() throws IOException {
    if (upload != null) {
      upload.await();
      upload = null;
    }
  }

  List<Finished> finished() {
    return finished;
  }

  /** Removes all files, finished or not. */
  void abort() {
    if (open != null) {
      open.abort();
      open = null;
    }
    try {
      awaitUploads();
    } catch (IOException | RuntimeException e) {
      LOG.debug("Could not close an abandoned file.", e);
    }
    finished.forEach(file -> factory.discard(file.action()));
    finished.clear();
  }
}
