package dev.flinkdelta.format.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.testing.PlainRows;
import dev.flinkdelta.format.testing.RandomData;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What we encode, parquet-avro decodes. */
class EncodingTest {
  private static final String CODEC = "delta.parquet.compression.codec";

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 40));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomRowsOfAnyClassComeBack(int seed) throws IOException {
    RandomData data = new RandomData(seed);
    StructType schema = data.schema(seed % 10 == 0 ? 70 : 1 + seed % 7, true);
    Scribe scribe = new Scribe(folder, Metadata.create(schema, List.of(), Map.of()));
    RowType type = scribe.rowType();
    List<RowData> rows =
        data.rows(schema, seed % 10 == 0 ? 100 : seed % 4 == 0 ? 4000 : 1 + 9 * seed);
    RowDataSerializer serializer = new RowDataSerializer(type);
    List<RowData> input = new ArrayList<>();
    for (RowData row : rows) {
      input.add(disguise(row, serializer, input.size() % 4));
    }

    WriteOptions options = WriteOptions.DEFAULT.withMemoryBudget(seed % 8 == 0 ? 1 : 2 << 20);
    List<AddFile> files = scribe.write(type, options, input);

    assertThat(scribe.read(files)).isEqualTo(PlainRows.of(rows, type));
    assertThat(files.get(0).size()).isEqualTo(Files.size(scribe.path(files.get(0).path())));
  }

  private static RowData disguise(RowData row, RowDataSerializer serializer, int form) {
    BinaryRowData binary = serializer.toBinaryRow(row).copy();
    return switch (form) {
      case 0 -> row;
      case 1 -> binary;
      case 2 ->
          ProjectedRowData.from(IntStream.range(0, row.getArity()).toArray()).replaceRow(binary);
      default -> {
        // As a sorter hands it over: at an offset, and across two segments.
        int size = Math.max(binary.getFixedLengthPartSize(), binary.getSizeInBytes() / 2) + 8;
        byte[] bytes = new byte[2 * size];
        binary.getSegments()[0].get(0, bytes, 8, binary.getSizeInBytes());
        MemorySegment[] segments = {
          MemorySegmentFactory.wrap(Arrays.copyOf(bytes, size)),
          MemorySegmentFactory.wrap(Arrays.copyOfRange(bytes, size, 2 * size))
        };
        binary.pointTo(segments, 8, binary.getSizeInBytes());
        yield binary;
      }
    };
  }

  @ParameterizedTest
  @CsvSource({
    "snappy,SNAPPY",
    "ZSTD,ZSTD",
    "gzip,GZIP",
    "lz4,LZ4_RAW",
    "lz4_raw,LZ4_RAW",
    "none,UNCOMPRESSED"
  })
  void theTablePropertyChoosesTheCodec(String property, String codec) throws IOException {
    Scribe scribe = Scribe.of(folder, "a BIGINT, b STRING, c ARRAY<DOUBLE>").with(CODEC, property);

    AddFile file = roundTrip(scribe, new RandomData(3).rows(scribe.table().schema(), 2000));

    assertThat(chunk(scribe, file).getCodec().name()).isEqualTo(codec);
  }

  @Test
  void schemaIsStandardAndMapKeysAreRequired() throws IOException {
    Scribe scribe =
        Scribe.of(
            folder, "a ARRAY<ARRAY<INT>>, m MAP<DATE, TIMESTAMP(3)>, v VARIANT, d DECIMAL(19, 2)");
    AddFile file = scribe.write(GenericRowData.of(null, null, null, null)).get(0);

    try (ParquetFileReader reader = scribe.open(file)) {
      assertThat(reader.getFileMetaData().getSchema())
          .hasToString(
              MessageTypeParser.parseMessageType(
                      """
                      message table {
                        optional group a (LIST) { repeated group list {
                          optional group element (LIST) { repeated group list {
                            optional int32 element; } } } }
                        optional group m (MAP) { repeated group key_value {
                          required int32 key (DATE);
                          optional int64 value (TIMESTAMP(MICROS,false)); } }
                        optional group v { required binary value; required binary metadata; }
                        optional fixed_len_byte_array(9) d (DECIMAL(19,2));
                      }""")
                  .toString());
    }
  }

  @Test
  void nullStructsStayDistinctFromStructsOfNullsPastOneBatch() {
    Scribe scribe = Scribe.of(folder, "s ROW<a INT, b ROW<c STRING>>");
    Object[] structs = {
      null, GenericRowData.of(null, null), GenericRowData.of(null, GenericRowData.of((Object) null))
    };

    roundTrip(scribe, column(30_000, i -> structs[i % 3]));
  }

  @Test
  void timestampsBefore1970AndIn9999AreExact() {
    Scribe scribe = Scribe.of(folder, "t TIMESTAMP_LTZ(6)");
    long[] micros = {-1, -999_001, -62_135_596_800_000_000L, 253_402_300_799_999_999L};

    roundTrip(scribe, column(micros.length, i -> FlinkValues.fromMicros(micros[i])));
  }

  @ParameterizedTest
  @CsvSource({"9,5", "9,3000", "18,5", "18,3000", "19,5", "38,5", "38,3000"})
  void decimalsAreExactWithAndWithoutADictionary(int precision, int distinct) throws IOException {
    Scribe scribe = Scribe.of(folder, "d DECIMAL(" + precision + ", 2)");
    BigDecimal largest = new BigDecimal("9".repeat(precision)).movePointLeft(2);
    IntFunction<BigDecimal> values =
        i -> largest.subtract(BigDecimal.valueOf(i)).multiply(BigDecimal.valueOf(i % 2 * 2 - 1));

    AddFile file =
        roundTrip(
            scribe,
            column(
                3000, i -> DecimalData.fromBigDecimal(values.apply(i % distinct), precision, 2)));

    assertThat(chunk(scribe, file).hasDictionaryPage()).isEqualTo(distinct == 5);
  }

  @Test
  void aDictionaryThatOutgrowsItsLimitGivesWayToPlainPages() throws IOException {
    Scribe scribe = Scribe.of(folder, "s STRING");
    String padding = "x".repeat(100);

    AddFile file =
        roundTrip(
            scribe,
            column(50_000, i -> StringData.fromString(padding + (i < 20_000 ? i / 100 : i))));

    EncodingStats pages = chunk(scribe, file).getEncodingStats();
    assertThat(pages.hasDictionaryEncodedPages()).isTrue();
    assertThat(pages.hasNonDictionaryEncodedPages()).isTrue();
  }

  @Test
  void manyDistinctValuesKeepTheirDictionaryIfTheyWillRepeat() throws IOException {
    Scribe scribe = Scribe.of(folder, "n INT");
    SplittableRandom random = new SplittableRandom(1);

    AddFile file = roundTrip(scribe, column(60_000, i -> random.nextInt(20_000)));

    assertThat(chunk(scribe, file).getEncodingStats().hasNonDictionaryEncodedPages()).isFalse();
  }

  @Test
  void valuesLargerThanABatchComeBack() {
    Scribe scribe = Scribe.of(folder, "s STRING, a ARRAY<BOOLEAN>, b ARRAY<INT>");
    RowData small = GenericRowData.of(StringData.fromString("a"), null, null);
    RowData large =
        GenericRowData.of(
            StringData.fromString("é".repeat(1_500_000)),
            new GenericArrayData(new boolean[70_001]),
            new GenericArrayData(IntStream.range(0, 1_050_000).toArray()));

    roundTrip(scribe, List.of(small, large, small));
  }

  @Test
  void fieldsMatchByNameAndAreWidened() {
    Scribe scribe =
        Scribe.of(
            folder,
            "l BIGINT, d DOUBLE, f DOUBLE, n DECIMAL(15, 4), w DECIMAL(30, 5), t TIMESTAMP(6), "
                + "z TIMESTAMP_LTZ(6), s ROW<x INT, y MAP<STRING, BIGINT>, gone ARRAY<ROW<q INT>>>");
    RowType input =
        Scribe.type(
            "S ROW<Y MAP<STRING, TINYINT>, x SMALLINT>, z TIMESTAMP_LTZ(3), t DATE, w BIGINT, "
                + "n DECIMAL(5, 1), f FLOAT, d INT, L INT");
    RowData row =
        GenericRowData.of(
            GenericRowData.of(
                new GenericMapData(Map.of(StringData.fromString("k"), (byte) -3)), (short) -2),
            TimestampData.fromEpochMillis(-5),
            -1,
            Long.MIN_VALUE,
            DecimalData.fromBigDecimal(new BigDecimal("-12"), 2, 0),
            0.1f,
            -7,
            -8);

    assertThat(scribe.read(scribe.write(input, WriteOptions.DEFAULT, List.of(row))))
        .containsExactly(
            List.of(
                -8L,
                -7.0,
                (double) 0.1f,
                new BigDecimal("-12.0000"),
                new BigDecimal("-9223372036854775808.00000"),
                -86_400_000_000L,
                -5000L,
                Arrays.asList(-2, Map.of("k", -3L), null)));
  }

  static List<RowData> column(int rows, IntFunction<Object> values) {
    return IntStream.range(0, rows)
        .<RowData>mapToObj(i -> GenericRowData.of(values.apply(i)))
        .toList();
  }

  private static AddFile roundTrip(Scribe scribe, List<RowData> rows) {
    List<AddFile> files = scribe.write(scribe.rowType(), WriteOptions.DEFAULT, rows);
    assertThat(scribe.read(files)).isEqualTo(PlainRows.of(rows, scribe.rowType()));
    return files.get(0);
  }

  private static ColumnChunkMetaData chunk(Scribe scribe, AddFile file) throws IOException {
    try (ParquetFileReader reader = scribe.open(file)) {
      return reader.getRowGroups().get(0).getColumns().get(0);
    }
  }
}
