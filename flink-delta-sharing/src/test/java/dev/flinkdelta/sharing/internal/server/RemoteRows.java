package dev.flinkdelta.sharing.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Reads an answer's files with parquet-java, by HEAD and range requests and with no token. */
final class RemoteRows {
  private RemoteRows() {}

  /**
   * Returns the rows of the lines of one kind in the parquet format, as "column=value" in name
   * order.
   */
  static List<String> of(Reply reply, String kind) {
    List<String> rows = new ArrayList<>();
    for (JsonNode file : reply.all(kind)) {
      for (Map<String, String> row : read(file.get("url").asText())) {
        row.putAll(Json.map(file.get("partitionValues")));
        rows.add(row.toString());
      }
    }
    return rows;
  }

  /** Returns a model's rows in the same form, with only some columns. */
  static List<String> expected(List<List<Object>> rows, List<String> names, String... shown) {
    List<String> texts = new ArrayList<>();
    for (List<Object> row : rows) {
      Map<String, String> values = new TreeMap<>();
      for (String name : shown.length == 0 ? names : List.of(shown)) {
        values.compute(name, (key, old) -> Objects.toString(row.get(names.indexOf(name)), null));
      }
      texts.add(values.toString());
    }
    return texts;
  }

  static List<Map<String, String>> read(String url) {
    List<Map<String, String>> rows = new ArrayList<>();
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            new RemoteFile(url),
            ParquetReadOptions.builder(new PlainParquetConfiguration()).build())) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages = reader.readNextRowGroup();
          pages != null;
          pages = reader.readNextRowGroup()) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          Group record = records.read();
          Map<String, String> row = new TreeMap<>();
          for (int field = 0; field < schema.getFieldCount(); field++) {
            if (record.getFieldRepetitionCount(field) > 0) {
              row.put(schema.getFieldName(field), record.getValueToString(field, 0));
            }
          }
          rows.add(row);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  private record RemoteFile(String url) implements InputFile {
    @Override
    public long getLength() {
      Reply head = TestServer.send("HEAD", url, null);
      assertThat(head.status()).isEqualTo(200);
      return Long.parseLong(head.header("Content-Length"));
    }

    @Override
    public SeekableInputStream newStream() {
      Ranges ranges = new Ranges(url);
      return new DelegatingSeekableInputStream(ranges) {
        @Override
        public long getPos() {
          return ranges.position;
        }

        @Override
        public void seek(long position) {
          ranges.position = position;
        }
      };
    }
  }

  private static final class Ranges extends InputStream {
    private final String url;
    private long position;

    Ranges(String url) {
      this.url = url;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] target, int offset, int length) {
      Reply part =
          TestServer.send(
              "GET", url, null, "Range", "bytes=" + position + "-" + (position + length - 1));
      assertThat(part.status()).isEqualTo(206);
      byte[] bytes = part.http().body();
      System.arraycopy(bytes, 0, target, offset, bytes.length);
      position += bytes.length;
      return bytes.length;
    }
  }
}
