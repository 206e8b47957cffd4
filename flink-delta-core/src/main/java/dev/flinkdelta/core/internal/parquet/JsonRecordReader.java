package dev.flinkdelta.core.internal.parquet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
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
  private final MessageType projection;
  private final Iterator<Integer> rowGroups;
  private @Nullable RecordReader<ObjectNode> records;
  private long remaining;

  private JsonRecordReader(
      ReadableFile file, UnaryOperator<MessageType> project, Predicate<BlockMetaData> wanted)
      throws IOException {
    this.file = file;
    reader =
        ParquetFileReader.open(
            ParquetFiles.input(file),
            ParquetReadOptions.builder(new PlainParquetConfiguration())
                .usePageChecksumVerification(true)
                .build());
    projection = project.apply(reader.getFileMetaData().getSchema());
    reader.setRequestedSchema(projection);
    List<BlockMetaData> blocks = reader.getRowGroups();
    rowGroups =
        IntStream.range(0, blocks.size())
            .filter(i -> blocks.get(i).getRowCount() > 0 && wanted.test(blocks.get(i)))
            .iterator();
  }

  /** Takes over a file, to read some of its columns in some of its row groups. */
  public static JsonRecordReader open(
      ReadableFile file, UnaryOperator<MessageType> project, Predicate<BlockMetaData> wanted)
      throws IOException {
    try {
      return new JsonRecordReader(file, project, wanted);
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  public @Nullable ObjectNode next() throws IOException {
    if (remaining == 0) {
      if (!rowGroups.hasNext()) {
        return null;
      }
      PageReadStore pages = reader.readRowGroup(rowGroups.next());
      remaining = pages.getRowCount();
      records =
          new ColumnIOFactory()
              .getColumnIO(projection, reader.getFileMetaData().getSchema())
              .getRecordReader(pages, JsonConverters.materializer(projection));
    }
    remaining--;
    return requireNonNull(records).read();
  }

  @Override
  public void close() throws IOException {
    try (file) {
      reader.close();
    }
  }
}
