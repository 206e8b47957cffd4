package dev.flinkdelta.format.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.format.testing.PlainRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The encoding that is chosen for a column, and that parquet-java and we read each one back. */
class PageFormatTest {
  private static final String CODEC = "delta.parquet.compression.codec";
  private static final String VERSION = "delta.parquet.format.version";

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 66));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void differencesOfAnyWidthComeBack(int seed) throws IOException {
    SplittableRandom random = new SplittableRandom(seed);
    // Without a codec, the shortest encoding wins, so all but the widest steps are packed.
    Scribe scribe =
        Scribe.of(folder, "l BIGINT, i INT, s STRING, t STRING")
            .with(CODEC, "none")
            .with(VERSION, "2.12.0");
    int bits = seed % 64;
    long value = seed % 2 == 0 ? Long.MAX_VALUE - 5 : random.nextLong();
    List<RowData> rows = new ArrayList<>();
    for (int i = 800 + random.nextInt(300); i > 0; i--) {
      value +=
          i == 777
              ? random.nextLong()
              : 1 + (bits == 0 ? 0 : random.nextLong() >>> -bits) * (i < 400 ? 1 : 0);
      String text = Long.toHexString(value);
      rows.add(
          GenericRowData.of(
              value,
              seed % 3 == 0 && i % 7 == 0 ? null : (Object) (int) value,
              StringData.fromString(i % 50 == 0 ? "" : "é".repeat(random.nextInt(20, 23)) + text),
              StringData.fromString(Long.toString(random.nextLong() >>> random.nextInt(40), 36))));
    }

    AddFile file = scribe.write(scribe.rowType(), WriteOptions.DEFAULT, rows).get(0);

    assertThat(encodings(scribe, file, 0)).contains(Encoding.DELTA_BINARY_PACKED);
    assertThat(encodings(scribe, file, 1)).contains(Encoding.DELTA_BINARY_PACKED);
    assertThat(encodings(scribe, file, 2)).contains(Encoding.DELTA_BYTE_ARRAY);
    assertThat(encodings(scribe, file, 3)).contains(Encoding.DELTA_LENGTH_BYTE_ARRAY);
    List<Object> expected = PlainRows.of(rows, scribe.rowType());
    assertThat(scribe.read(List.of(file))).isEqualTo(expected);
    assertThat(PlainRows.of(readOurselves(scribe, file), scribe.rowType())).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"snappy,,false", "zstd,,true", "zstd,1.0.0,false", "snappy,2.12.0,true"})
  void deltaEncodingsComeWithZstdOrWithVersionTwo(String codec, String version, boolean used)
      throws IOException {
    Scribe scribe = Scribe.of(folder, "id BIGINT").with(CODEC, codec).with(VERSION, version);

    AddFile file =
        scribe
            .write(scribe.rowType(), WriteOptions.DEFAULT, EncodingTest.column(3000, i -> (long) i))
            .get(0);

    assertThat(encodings(scribe, file, 0).contains(Encoding.DELTA_BINARY_PACKED)).isEqualTo(used);
  }

  @Test
  void theChoiceFollowsAColumnThatChanges() throws IOException {
    Scribe scribe = Scribe.of(folder, "id BIGINT").with(CODEC, "zstd");
    SplittableRandom random = new SplittableRandom(1);
    List<RowData> rows =
        EncodingTest.column(1_200_000, i -> i < 30_000 ? random.nextLong() : (long) i);

    AddFile file = scribe.write(scribe.rowType(), WriteOptions.DEFAULT, rows).get(0);

    assertThat(encodings(scribe, file, 0)).contains(Encoding.PLAIN, Encoding.DELTA_BINARY_PACKED);
  }

  private static Set<Encoding> encodings(Scribe scribe, AddFile file, int column)
      throws IOException {
    try (ParquetFileReader reader = scribe.open(file)) {
      return reader.getRowGroups().get(0).getColumns().get(column).getEncodings();
    }
  }

  private List<RowData> readOurselves(Scribe scribe, AddFile file) throws IOException {
    List<RowData> rows = new ArrayList<>();
    ReadPlan plan =
        new ReadPlan(scribe.table(), ReadColumn.allOf(scribe.rowType()), Predicate.TRUE);
    try (DataFileReader reader = plan.file(TableRef.of(folder.toString()), file).open()) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        IntStream.range(0, batch.size()).mapToObj(batch::row).forEach(rows::add);
      }
    }
    return rows;
  }
}
