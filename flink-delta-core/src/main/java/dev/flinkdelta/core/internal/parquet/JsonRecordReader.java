package dev.flinkdelta.core.internal.parquet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.BiFunction;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads a Parquet file's rows as JSON objects, so that checkpoints and commits share a parser. */
public final class JsonRecordReader implements Closeable {
  private final ReadableFile file;
  private final ParquetFileReader reader;
  private final BiFunction<MessageType, BlockMetaData, MessageType> project;
  private int nextRowGroup;
  private @Nullable RecordReader<ObjectNode> records;
  private long remaining;

  private JsonRecordReader(
      ReadableFile file, BiFunction<MessageType, BlockMetaData, MessageType> project)
      throws IOException {
    this.project = project;
    this.file = file;
    reader =
        ParquetFileReader.open(
            ParquetFiles.input(file),
            ParquetReadOptions.builder(new PlainParquetConfiguration())
                .usePageChecksumVerification(true)
                .build());
  }

  /** Takes over a file, to read the columns chosen for each row group. Choosing none skips it. */
  public static JsonRecordReader open(
      ReadableFile file, BiFunction<MessageType, BlockMetaData, MessageType> project)
      throws IOException {
    try {
      return new JsonRecordReader(file, project);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  public @Nullable ObjectNode next() throws IOException {
    while (remaining == 0) {
      if (nextRowGroup == reader.getRowGroups().size()) {
        return null;
      }
      start(nextRowGroup++);
    }
    remaining--;
    return requireNonNull(records).read();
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
              .getRecordReader(pages, JsonConverters.materializer(projection));
    }
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }
}
