package dev.flinkdelta.core.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file's rows as objects, with the columns chosen for each row group. */
public final class RecordFileReader<T> implements Closeable {
  private final ReadableFile file;
  private final ParquetFileReader reader;
  private final BiFunction<MessageType, BlockMetaData, MessageType> project;
  private final Function<MessageType, RecordMaterializer<T>> build;
  private int nextRowGroup;
  private @Nullable RecordReader<T> records;
  private long remaining;

  private RecordFileReader(
      ReadableFile file,
      BiFunction<MessageType, BlockMetaData, MessageType> project,
      Function<MessageType, RecordMaterializer<T>> build)
      throws IOException {
    this.project = project;
    this.build = build;
    this.file = file;
    reader =
        ParquetFileReader.open(
            ParquetFiles.input(file),
            ParquetReadOptions.builder(new PlainParquetConfiguration())
                .usePageChecksumVerification(true)
                .withCodecFactory(new PageCodecs())
                .build());
  }

  /** Takes over a file, to read the columns chosen for each row group. Choosing none skips it. */
  public static <T> RecordFileReader<T> open(
      ReadableFile file,
      BiFunction<MessageType, BlockMetaData, MessageType> project,
      Function<MessageType, RecordMaterializer<T>> build)
      throws IOException {
    try {
      return new RecordFileReader<>(file, project, build);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  /** Returns the next row that gives an object, or null at the end. */
  public @Nullable T next() throws IOException {
    while (remaining > 0 || nextRowGroup < reader.getRowGroups().size()) {
      if (remaining == 0) {
        start(nextRowGroup++);
        continue;
      }
      remaining--;
      T record = requireNonNull(records).read();
      if (record != null) {
        return record;
      }
    }
    return null;
  }

  private void start(int rowGroup) throws IOException {
    BlockMetaData block = reader.getRowGroups().get(rowGroup);
    MessageType schema = reader.getFileMetaData().getSchema();
    MessageType projection = project.apply(schema, block);
    if (block.getRowCount() > 0 && projection.getFieldCount() > 0) {
      reader.setRequestedSchema(projection);
      PageReadStore pages = reader.readRowGroup(rowGroup);
      remaining = pages.getRowCount();
      records =
          new ColumnIOFactory()
              .getColumnIO(projection, schema)
              .getRecordReader(pages, build.apply(projection));
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }
}
