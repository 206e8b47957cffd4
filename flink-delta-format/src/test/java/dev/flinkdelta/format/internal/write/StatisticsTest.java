package dev.flinkdelta.format.internal.write;

import static dev.flinkdelta.format.internal.write.EncodingTest.column;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.stats.ColumnStats;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.stats.StatsJson;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.testing.PlainRows;
import dev.flinkdelta.format.testing.RandomData;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ColumnIndexValidator;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.BoundaryOrder;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The bounds in the log, the footer and the page index never hide a row. */
class StatisticsTest {
  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(1000, 1000 + Integer.getInteger("seeds", 25));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void statisticsOfRandomRowsAreThoseOfAPlainCount(int seed) throws IOException {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(6, false);
    Scribe scribe = new Scribe(folder, Metadata.create(schema, List.of(), Map.of()));
    List<RowData> rows = data.rows(schema, seed % 3 == 0 ? 3000 : 1 + seed % 50);

    // A small budget makes several pages and row groups.
    AddFile file =
        scribe.write(scribe.rowType(), WriteOptions.DEFAULT.withMemoryBudget(1), rows).get(0);

    FileStats expected = count(schema, PlainRows.of(rows, scribe.rowType()));
    assertThat(Json.parse(file.stats()))
        .isEqualTo(Json.parse(new StatsJson(scribe.table()).write(expected)));
    assertThat(
            ColumnIndexValidator.checkContractViolations(
                new LocalInputFile(scribe.path(file.path()))))
        .isEmpty();
  }

  private static FileStats count(StructType schema, List<Object> rows) {
    Map<ColumnPath, ColumnStats> columns = new HashMap<>();
    for (Map.Entry<ColumnPath, StructField> leaf : schema.leaves().entrySet()) {
      List<Object> values = new ArrayList<>();
      rows.forEach(row -> values.add(at(row, schema, leaf.getKey().names())));
      values.removeIf(Objects::isNull);
      boolean bounded = !values.isEmpty() && StatsColumns.hasBounds(leaf.getValue().type());
      Comparator<Object> order = Values::compare;
      columns.put(
          leaf.getKey(),
          new ColumnStats(
              bounded ? values.stream().min(order).orElseThrow() : null,
              bounded ? values.stream().max(order).orElseThrow() : null,
              rows.size() - values.size()));
    }
    return new FileStats(rows.size(), columns, true);
  }

  private static Object at(Object row, StructType struct, List<String> path) {
    int index = struct.indexOf(path.get(0));
    Object value = ((List<?>) row).get(index);
    return value == null || path.size() == 1
        ? value
        : at(value, (StructType) struct.field(index).type(), path.subList(1, path.size()));
  }

  @Test
  void decimalBoundsNeverPassThroughADouble() {
    String large = "1234567890123456789012345678.0123456789";
    Scribe scribe = Scribe.of(folder, "d DECIMAL(38, 10)");

    AddFile file =
        scribe
            .write(
                GenericRowData.of(DecimalData.fromBigDecimal(new BigDecimal(large), 38, 10)),
                GenericRowData.of(DecimalData.fromBigDecimal(BigDecimal.ZERO, 38, 10)))
            .get(0);

    assertThat(file.stats()).contains("\"maxValues\":{\"d\":" + large + "}");
    assertThat(Json.parse(file.stats()).at("/minValues/d").decimalValue()).isZero();
  }

  @ParameterizedTest
  @ValueSource(longs = {0x7FF8000000000000L, 0xFFF8000000000001L, 0x7FF0000000000000L})
  void nanAndInfinityLeaveNoBoundThatHidesThem(long bits) throws IOException {
    double odd = Double.longBitsToDouble(bits);
    Scribe scribe = Scribe.of(folder, "d DOUBLE");

    AddFile file =
        scribe.write(GenericRowData.of(1.0), GenericRowData.of(odd), GenericRowData.of(2.0)).get(0);

    assertThat(Json.parse(file.stats()).at("/maxValues/d").isMissingNode()).isTrue();
    try (ParquetFileReader reader = scribe.open(file)) {
      ColumnChunkMetaData chunk = reader.getRowGroups().get(0).getColumns().get(0);
      assertThat(chunk.getStatistics().hasNonNullValue()).isEqualTo(!Double.isNaN(odd));
      assertThat(chunk.getColumnIndexReference() != null).isEqualTo(!Double.isNaN(odd));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {'z', 0x7F, 0xFF, 0xD7FF, 0xFFFF, 0x1F600, 0x10FFFF})
  void shortenedStringBoundsStillEncloseTheValuesInByteOrder(int character) {
    String text = "a" + Character.toString(character).repeat(100);
    List<String> sorted = new ArrayList<>(List.of(text, "a\uFFFD" + "x".repeat(100)));
    sorted.sort(Values::compare);
    Scribe scribe = Scribe.of(folder, "s STRING");

    AddFile file =
        scribe
            .write(
                scribe.rowType(),
                WriteOptions.DEFAULT,
                column(2, i -> StringData.fromString(sorted.get(i))))
            .get(0);

    JsonNode stats = Json.parse(file.stats());
    assertThat(Values.compare(stats.at("/minValues/s").textValue(), sorted.get(0))).isNegative();
    assertThat(Values.compare(stats.at("/maxValues/s").textValue(), sorted.get(1))).isNotNegative();
    FilterCompat.Filter filter =
        FilterCompat.get(FilterApi.eq(FilterApi.binaryColumn("s"), Binary.fromString(text)));
    assertThat(AvroRows.read(scribe.path(file.path()), scribe.table().schema(), filter))
        .containsExactly(List.of(text));
  }

  @Test
  void aStringThatIsNotUtf8GetsNoBoundsInTheLog() {
    AddFile file =
        Scribe.of(folder, "s STRING")
            .write(GenericRowData.of(StringData.fromBytes(new byte[] {(byte) 0xFF})))
            .get(0);

    assertThat(file.stats()).contains("\"minValues\":{},\"maxValues\":{}");
  }

  @Test
  void aFilterOnMicrosecondsFindsItsRowThroughThePageIndex() throws IOException {
    Scribe scribe = Scribe.of(folder, "t TIMESTAMP_LTZ(6)");

    AddFile file =
        scribe
            .write(scribe.rowType(), WriteOptions.DEFAULT, column(60_000, FlinkValues::fromMicros))
            .get(0);

    assertThat(file.stats()).contains("\"maxValues\":{\"t\":\"1970-01-01T00:00:00.059Z\"}");
    FilterCompat.Filter last = FilterCompat.get(FilterApi.eq(FilterApi.longColumn("t"), 59_999L));
    assertThat(AvroRows.read(scribe.path(file.path()), scribe.table().schema(), last))
        .containsExactly(List.of(59_999L));
    try (ParquetFileReader reader = scribe.open(file)) {
      ColumnChunkMetaData chunk = reader.getRowGroups().get(0).getColumns().get(0);
      assertThat(reader.readOffsetIndex(chunk).getPageCount()).isGreaterThan(1);
      assertThat(reader.readColumnIndex(chunk).getBoundaryOrder())
          .isEqualTo(BoundaryOrder.ASCENDING);
    }
  }

  @Test
  void onlyTheNamedColumnsGetStatistics() {
    Scribe scribe =
        Scribe.of(folder, "a INT, s ROW<x INT, y INT>")
            .with("delta.dataSkippingStatsColumns", "s.y");

    assertThat(scribe.write(GenericRowData.of(1, GenericRowData.of(2, 3))).get(0).stats())
        .contains("\"minValues\":{\"s\":{\"y\":3}}", "\"nullCount\":{\"s\":{\"y\":0}}");
  }

  @Test
  void aDamagedPageFailsItsChecksum() throws IOException {
    Scribe scribe = Scribe.of(folder, "s STRING").with("delta.parquet.compression.codec", "none");
    List<AddFile> files = scribe.write(GenericRowData.of(StringData.fromString("precious")));
    Path path = scribe.path(files.get(0).path());
    byte[] bytes = Files.readAllBytes(path);
    bytes[new String(bytes, ISO_8859_1).indexOf("precious")]++;
    Files.write(path, bytes);

    assertThatThrownBy(() -> scribe.read(files)).hasStackTraceContaining("CRC checksum");
  }
}
