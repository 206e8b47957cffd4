package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.format.internal.encode.ParquetWriter;
import dev.flinkdelta.format.internal.encode.RowBuffer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes one partition's rows in order, to a new file whenever one reaches the target size. */
final class PartitionFiles {
  record Finished(AddFile action, long rows) {}

  private final FileFactory factory;
  private final Map<String, @Nullable String> values;
  private final List<Finished> finished = new ArrayList<>(1);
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

  void endFile() throws IOException {
    DataFileWriter file = open;
    if (file != null) {
      finished.add(new Finished(factory.finish(file, values), file.parquet().rows()));
      open = null;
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
    finished.forEach(file -> factory.discard(file.action()));
    finished.clear();
  }
}
