package dev.flinkdelta.format.internal.read;

import static dev.flinkdelta.core.internal.types.PrimitiveType.DATE;
import static dev.flinkdelta.core.internal.types.PrimitiveType.INTEGER;
import static dev.flinkdelta.core.internal.types.PrimitiveType.LONG;
import static dev.flinkdelta.core.internal.types.PrimitiveType.STRING;
import static dev.flinkdelta.core.internal.types.PrimitiveType.TIMESTAMP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.types.variant.BinaryVariant;
import org.apache.flink.types.variant.Variant;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

class DataFileReaderTest {
  private static final StructType IDS = StructType.of(field("id", LONG), field("name", STRING));

  private Path file;

  @BeforeEach
  void nameTheFile(@TempDir Path dir) {
    file = dir.resolve("part-0.parquet");
  }

  @Test
  void nullStructsAndStructsOfNullsStayDistinctPastOneBatch() throws IOException {
    write(
        "optional group s { optional int32 a; }",
        5000,
        (row, position) -> {
          if (position % 3 == 0) {
            row.addGroup("s");
          }
        });
    List<String> expected =
        IntStream.range(0, 5000).mapToObj(p -> p % 3 == 0 ? "[[null]]" : "[null]").toList();

    assertThat(read(field("s", StructType.of(field("a", INTEGER))))).isEqualTo(expected);
    assertThat(read(field("s", StructType.of(field("added", STRING))))).isEqualTo(expected);
  }

  @Test
  void timestampsBefore1970AndIn9999AreExactAsInt64AndInt96() throws IOException {
    long[] times = {
      micros("1969-12-31T23:59:59.999999Z"),
      micros("0001-01-01T00:00:00.000001Z"),
      micros("9999-12-31T23:59:59.999999Z")
    };
    write(
        "required int64 a (TIMESTAMP_MICROS); required int96 b;",
        times.length,
        (row, p) -> row.append("a", times[p]).add("b", ForeignColumn.int96(times[p])));

    assertThat(read(field("a", TIMESTAMP), field("b", TIMESTAMP)))
        .isEqualTo(Arrays.stream(times).mapToObj(t -> List.of(t, t).toString()).toList());
  }

  @ParameterizedTest
  @CsvSource({
    "3.5.0, none, 1000-01-06, 1000-01-06",
    "3.5.0, legacyDateTime, 1000-01-01, 1000-01-06",
    "3.5.0, legacyINT96, 1000-01-06, 1000-01-01",
    "3.0.1, none, 1000-01-06, 1000-01-01",
    "2.4.8, none, 1000-01-01, 1000-01-01"
  })
  void sparksJulianCalendarIsRebased(String version, String marker, String date, String int96)
      throws IOException {
    // The Julian 1 January 1000.
    int day = (int) LocalDate.of(1000, 1, 6).toEpochDay();
    long noon = micros("1000-01-06T12:00:00Z");
    String spark = "org.apache.spark.";
    Rows.write(
        file,
        "required int32 d (DATE); required int64 a (TIMESTAMP_MICROS); required int96 b;",
        1,
        options ->
            options.withExtraMetaData(
                Map.of(spark + "version", version, spark + marker, "", spark + "timeZone", "UTC")),
        (row, p) -> row.append("d", day).append("a", noon).add("b", ForeignColumn.int96(noon)));

    assertThat(read(field("d", DATE), field("a", TIMESTAMP), field("b", TIMESTAMP)))
        .containsExactly(
            List.of(
                    LocalDate.parse(date).toEpochDay(),
                    micros(date + "T12:00:00Z"),
                    micros(int96 + "T12:00:00Z"))
                .toString());
  }

  @Test
  void bareRepeatedFieldsAndListsOfTuplesAreArrays() throws IOException {
    write(
        "repeated int32 a; optional group b (LIST) { repeated group b_tuple { required int32 x; } }",
        3,
        (row, position) -> {
          for (int i = 0; i < position; i++) {
            row.add("a", i);
          }
          row.addGroup("b").addGroup("b_tuple").add("x", position);
        });
    DataType tuple = StructType.of(field("added", STRING), field("x", LONG));

    assertThat(
            read(field("a", new ArrayType(INTEGER, true)), field("b", new ArrayType(tuple, true))))
        .containsExactly("[[], [[null, 0]]]", "[[0], [[null, 1]]]", "[[0, 1], [[null, 2]]]");
  }

  @ParameterizedTest
  @CsvSource({"name, '[1, 2]'", "id, '[2, 1]'"})
  void columnMappingFindsColumnsByPhysicalNameOrById(String mode, String expected)
      throws IOException {
    write("required int32 p = 8; required int32 q = 7;", 1, (r, p) -> r.append("p", 1).add("q", 2));
    StructType schema = StructType.of(mapped("q", "p", 7), mapped("p", "q", 8));
    Metadata table = Metadata.create(schema, List.of(), Map.of("delta.columnMapping.mode", mode));

    assertThat(Rows.shown(Rows.file(Rows.plan(table, Predicate.TRUE), file)))
        .containsExactly(expected);
  }

  @Test
  void projectsNestedPartitionStoredAndConstantColumns() throws IOException {
    write(
        "optional group S { required int32 A; required int64 t (TIMESTAMP_MICROS); } required binary kind;",
        2,
        (row, position) -> {
          row.add("kind", "insert");
          if (position == 1) {
            row.addGroup("S").append("A", 5).add("t", -1L);
          }
        });
    StructType struct = StructType.of(field("a", INTEGER), field("t", TIMESTAMP));
    StructType schema = StructType.of(field("s", struct), field("day", DATE), field("later", LONG));
    List<ReadColumn> columns =
        List.of(
            ReadColumn.nested(List.of("s", "a"), type("BIGINT")),
            ReadColumn.of("s", type("ROW<t TIMESTAMP_LTZ(3), a INT>")),
            ReadColumn.of("DAY", type("DATE")),
            ReadColumn.of("later", type("BIGINT")),
            ReadColumn.stored("kind", type("STRING")),
            ReadColumn.constant("file", type("STRING")),
            ReadColumn.position());
    ReadPlan plan =
        new ReadPlan(Metadata.create(schema, List.of("day"), Map.of()), columns, Predicate.TRUE);

    FileRead read =
        Rows.file(plan, file)
            .partitionValues(Map.of("day", "1970-01-03"))
            .constant("file", StringData.fromString("f"));

    assertThat(Rows.shown(read))
        .containsExactly(
            "[null, null, 2, null, insert, f, 0]", "[5, [-1000, 5], 2, null, insert, f, 1]");
  }

  @Test
  void readsVariantsAlsoInsideArrays() throws IOException {
    BinaryVariant variant = (BinaryVariant) Variant.newBuilder().of(42);
    write(
        "repeated group v { required binary metadata; required binary value; }",
        1,
        (row, position) -> {
          Group parts = row.addGroup("v");
          parts.add("metadata", Binary.fromConstantByteArray(variant.getMetadata()));
          parts.add("value", Binary.fromConstantByteArray(variant.getValue()));
        });

    assertThat(read(field("v", new ArrayType(PrimitiveType.VARIANT, true))))
        .containsExactly("[[42]]");
  }

  @Test
  void aDeletionVectorHidesTheRightRowsAfterSkippedRowGroupsAndPages() throws IOException {
    writeIds();
    ReadCounters counters = new ReadCounters();
    Predicate filter = new Predicate.Compare(ColumnPath.of("id"), Predicate.Op.GE, 996L);

    FileRead read =
        Rows.file(Rows.plan(Rows.table(IDS), filter), file)
            .without(RoaringBitmap.bitmapOf(0, 196, 997))
            .counters(counters);

    assertThat(Rows.shown(read)).containsExactly("[996, n996]", "[998, n998]", "[999, n999]");
    assertThat(
            List.of(counters.rowGroupsSkipped(), counters.rowGroupsRead(), counters.pagesSkipped()))
        .containsExactly(4L, 1L, 1L);
  }

  @Test
  void columnsLargerThanTheReadWindowAreStreamedAndJumpedOver() throws IOException {
    String padding = "x".repeat(500);
    Rows.write(
        file,
        "required int64 id; required binary name;",
        4000,
        options -> options.withDictionaryEncoding(false).withPageRowCountLimit(100),
        (row, position) -> row.append("id", (long) position).add("name", padding + position));
    ReadCounters counters = new ReadCounters();

    assertThat(Rows.shown(ids()))
        .isEqualTo(
            IntStream.range(0, 4000).mapToObj(p -> "[" + p + ", " + padding + p + "]").toList());
    assertThat(Rows.shown(ids().only(RoaringBitmap.bitmapOf(3333)).counters(counters)))
        .containsExactly("[3333, " + padding + "3333]");
    assertThat(counters.bytesRead()).isLessThan(Files.size(file) / 5);
  }

  @Test
  void aSizeInTheLogThatIsTooSmallLosesNoRows() throws IOException {
    writeIds();
    FileRead whole = ids();

    assertThat(Rows.read(whole.plan.file(whole.storage, whole.location, 10).range(0, 10)))
        .hasSize(1000);
  }

  @Test
  void aMissingOrTruncatedFileIsNamed() throws IOException {
    writeIds();
    FileRead read = ids();
    byte[] bytes = Files.readAllBytes(file);

    Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
    assertRefused(read, "cut short");
    Files.write(file, new byte[0]);
    assertRefused(read, "too short");
    Files.delete(file);
    assertRefused(read, "missing");
  }

  @Test
  void aFlippedBitInAPageFailsItsChecksum() throws IOException {
    writeIds();
    byte[] bytes = Files.readAllBytes(file);
    bytes[100] ^= 1;
    Files.write(file, bytes);

    assertRefused(ids(), "checksum");
  }

  @Test
  void damageAnywhereGivesAnErrorThatNamesTheFileOrEveryRow() throws IOException {
    writeIds();
    byte[] bytes = Files.readAllBytes(file);
    int refused = 0;
    for (int at = 0; at < bytes.length; at += 53) {
      byte[] damaged = bytes.clone();
      damaged[at] ^= (byte) (1 << (at % 8));
      Files.write(file, damaged);
      try {
        assertThat(Rows.read(ids())).as("byte %d", at).hasSize(1000);
      } catch (DeltaException e) {
        assertThat(e).hasMessageContaining(file.toString());
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(bytes.length / 53 / 2);
  }

  @Test
  void aColumnOfAnotherTypeIsRefusedByName() throws IOException {
    writeIds();
    ReadPlan plan = Rows.plan(Rows.table(StructType.of(field("id", INTEGER))), Predicate.TRUE);

    assertRefused(Rows.file(plan, file), "`id` is INT64, which cannot be read as INT");
  }

  @Test
  void aFooterThatCountsNoRowsIsOverruledByItsRowGroups() throws IOException {
    writeIds();
    rewriteFooter(footer -> footer.setNum_rows(0));
    FileRead read = ids();

    assertThat(Rows.read(read)).hasSize(1000);
    assertThat(FooterSummary.read(read.storage, read.location).stats().numRecords())
        .isEqualTo(1000);

    rewriteFooter(footer -> footer.setNum_rows(1200));
    assertRefused(ids(), "do not add up");
  }

  @Test
  void aChunkWhoseSizeLeavesOutItsDictionaryHeaderIsReadToItsEnd() throws IOException {
    write(
        "required binary s (UTF8); repeated int32 a;",
        20_000,
        (row, p) -> row.append("s", "v" + p % 700).append("a", p % 9).add("a", 1));
    StructField[] fields = {field("s", STRING), field("a", new ArrayType(INTEGER, true))};
    List<String> expected = read(fields);
    byte[] bytes = Files.readAllBytes(file);
    rewriteFooter(
        footer -> {
          for (ColumnChunk chunk : footer.getRow_groups().get(0).getColumns()) {
            ColumnMetaData meta = chunk.getMeta_data();
            ByteArrayInputStream in = new ByteArrayInputStream(bytes);
            in.skipNBytes(meta.getDictionary_page_offset());
            int before = in.available();
            assertThat(Util.readPageHeader(in).isSetDictionary_page_header()).isTrue();
            meta.setTotal_compressed_size(
                meta.getTotal_compressed_size() - (before - in.available()));
          }
        });

    assertThat(read(fields)).hasSize(20_000).isEqualTo(expected);
  }

  private void rewriteFooter(ThrowingConsumer<FileMetaData> change) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    int start = bytes.length - 8 - length;
    FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, start, length));
    change.accept(footer);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, start);
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(out.size() - start).array());
    out.write(bytes, bytes.length - 4, 4);
    Files.write(file, out.toByteArray());
  }

  private void assertRefused(FileRead read, String cause) {
    assertThatThrownBy(() -> Rows.read(read))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(file.toString(), cause);
  }

  private void writeIds() throws IOException {
    Rows.write(
        file,
        "required int64 id; optional binary name (UTF8);",
        1000,
        options ->
            options
                .withCompressionCodec(CompressionCodecName.SNAPPY)
                .withRowGroupRowCountLimit(200)
                .withPageRowCountLimit(100),
        (row, position) -> row.append("id", (long) position).add("name", "n" + position));
  }

  private FileRead ids() throws IOException {
    return Rows.file(Rows.plan(Rows.table(IDS), Predicate.TRUE), file);
  }

  private void write(String fields, int rows, Rows.RowFiller filler) throws IOException {
    Rows.write(file, fields, rows, options -> {}, filler);
  }

  private List<String> read(StructField... fields) throws IOException {
    return Rows.shown(
        Rows.file(Rows.plan(Rows.table(StructType.of(fields)), Predicate.TRUE), file));
  }

  private static StructField field(String name, DataType type) {
    return new StructField(name, type, true);
  }

  private static StructField mapped(String name, String physicalName, int id) {
    return field(name, INTEGER)
        .withMetadataText(StructField.PHYSICAL_NAME, physicalName)
        .withMetadataJson(StructField.FIELD_ID, String.valueOf(id));
  }

  private static LogicalType type(String sql) {
    return LogicalTypeParser.parse(sql, DataFileReaderTest.class.getClassLoader());
  }

  private static long micros(String instant) {
    return Timestamps.micros(Instant.parse(instant));
  }
}
