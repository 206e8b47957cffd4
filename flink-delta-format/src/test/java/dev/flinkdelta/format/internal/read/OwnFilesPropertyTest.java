package dev.flinkdelta.format.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.format.testing.PlainRows;
import dev.flinkdelta.format.testing.RandomData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnFilesPropertyTest {
  private static final List<String> CODECS = List.of("snappy", "zstd", "gzip", "lz4", "none");

  @Test
  void whatWeWriteComesBackAlsoThroughFlinksSerializer(@TempDir Path dir) throws IOException {
    TableRef ref = TableRef.of(dir.toString());
    for (int seed = 0; seed < Integer.getInteger("seeds", 20); seed++) {
      RandomData random = new RandomData(seed);
      StructType schema = random.schema(6, false);
      RowType type = FlinkTypes.toFlink(schema);
      Metadata table =
          Rows.table(schema).withProperty("delta.parquet.compression.codec", CODECS.get(seed % 5));
      List<RowData> rows = random.rows(schema, seed % 7 == 0 ? 3000 : 200);
      List<AddFile> files;
      try (TableFileWriter writer =
          new TableFileWriter(ref.storage(), ref.root(), table, type, WriteOptions.DEFAULT)) {
        rows.forEach(writer::write);
        files = writer.finish().addFiles(true);
      }

      List<RowData> read = new ArrayList<>();
      try (DataFileReader reader =
          Rows.plan(table, Predicate.TRUE).file(ref, files.get(0)).open()) {
        for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
          IntStream.range(0, batch.size()).mapToObj(batch::row).forEach(read::add);
        }
      }

      RowDataSerializer serializer = new RowDataSerializer(type);
      List<Object> expected = PlainRows.of(rows, type);
      assertThat(PlainRows.of(read, type)).as("seed %d", seed).isEqualTo(expected);
      assertThat(PlainRows.of(read.stream().map(serializer::copy).toList(), type))
          .as("copies, seed %d", seed)
          .isEqualTo(expected);
    }
  }
}
