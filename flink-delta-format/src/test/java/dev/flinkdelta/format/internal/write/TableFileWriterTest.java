package dev.flinkdelta.format.internal.write;

import static dev.flinkdelta.format.internal.write.EncodingTest.column;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableFileWriterTest {
  @TempDir Path folder;

  @Test
  void tenYearsOfDaysInRandomOrderFitASmallHeapWithOneFileEach() throws Exception {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ManyPartitions.class.getName(),
                folder.toString())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
          .contains(ManyPartitions.DAYS + " files, " + ManyPartitions.ROWS + " rows");
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 20000", "12, 20000", "3, 100000000"})
  void everyRowIsWhereItsIdSaysThoughFilesRollAndRowsSpill(int partitions, long fileSize) {
    Scribe scribe = Scribe.of(folder, "id INT, padding BYTES, p INT", "p");
    WriteOptions options = WriteOptions.DEFAULT.withMemoryBudget(1).withTargetFileSize(fileSize);
    SplittableRandom random = new SplittableRandom(partitions);
    // The last case has backlogs that are large enough to take turns at being live.
    byte[] padding = new byte[partitions == 3 ? 3000 : 30];
    try (TableFileWriter writer = scribe.writer(scribe.rowType(), options)) {
      for (int round = 0; round < 2; round++) {
        long[] ids = new long[round == 0 ? 15_000 : 10];
        int[] values = random.ints(ids.length, 0, partitions).toArray();
        for (int i = 0; i < ids.length; i++) {
          ids[i] = writer.write(GenericRowData.of(i, padding, values[i]));
        }
        WrittenFiles written = writer.finish();

        List<AddFile> files = written.addFiles(true);
        StructType idColumn = StructType.of(scribe.table().schema().field(0));
        List<List<Object>> rows =
            files.stream().map(file -> AvroRows.read(scribe.path(file.path()), idColumn)).toList();
        assertThat(files.stream().mapToLong(file -> file.numRecords().orElseThrow()).sum())
            .isEqualTo(ids.length);
        assertThat(rows.stream().mapToInt(List::size).sum()).isEqualTo(ids.length);
        for (int i = 0; i < ids.length; i++) {
          int file = written.fileIndex(ids[i]);
          assertThat(rows.get(file).get((int) written.position(ids[i]))).isEqualTo(List.of(i));
          assertThat(files.get(file).partitionValues().get("p")).isEqualTo("" + values[i]);
        }
      }
    }
  }

  @Test
  void filesRollNearTheTargetSize() {
    Scribe scribe = Scribe.of(folder, "s STRING").with("delta.targetFileSize", "200kb");
    SplittableRandom random = new SplittableRandom(1);
    List<RowData> rows = column(60_000, i -> StringData.fromString("/page/" + random.nextLong()));

    List<AddFile> files = scribe.write(scribe.rowType(), WriteOptions.DEFAULT, rows);

    assertThat(files).hasSizeGreaterThan(3);
    assertThat(files.subList(0, files.size() - 1))
        .allSatisfy(file -> assertThat(file.size()).isBetween(180_000L, 250_000L));
  }

  @Test
  void writersThatShareABudgetKeepTheirRows() {
    Scribe scribe = Scribe.of(folder, "id INT");
    WriteOptions options = WriteOptions.DEFAULT.withMemoryBudget(new MemoryBudget(1 << 20));
    List<TableFileWriter> writers = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      writers.add(scribe.writer(scribe.rowType(), options));
      column(20_000, id -> id).forEach(writers.get(i)::write);
    }

    for (TableFileWriter writer : writers) {
      assertThat(scribe.read(writer.finish().addFiles(true)))
          .hasSize(20_000)
          .endsWith(List.of(19_999));
      writer.close();
    }
  }

  @Test
  void partitionValuesAreSpelledAndEscapedAsTheProtocolSays() {
    Scribe scribe =
        Scribe.of(
            folder,
            "id INT, p STRING, d DATE, b BOOLEAN, n DECIMAL(5, 3), t TIMESTAMP_LTZ(6)",
            "p",
            "d",
            "b",
            "n",
            "t");

    AddFile file =
        scribe
            .write(
                GenericRowData.of(
                    1,
                    StringData.fromString("a b/c:d%+"),
                    (int) LocalDate.parse("2024-02-29").toEpochDay(),
                    true,
                    DecimalData.fromBigDecimal(new BigDecimal("2.5"), 5, 3),
                    TimestampData.fromInstant(Instant.parse("2024-03-10T09:00:00+08:00"))))
            .get(0);

    assertThat(file.partitionValues().values())
        .containsExactly("a b/c:d%+", "2024-02-29", "true", "2.500", "2024-03-10T01:00:00.000000Z");
    assertThat(file.path()).startsWith("p=a%20b%252Fc%253Ad%2525+/d=2024-02-29/");
    assertThat(folder.resolve("p=a b%2Fc%3Ad%25+")).isDirectory();
  }

  @Test
  void nullAndTheEmptyStringShareAPartitionAndALongValueNeedsNoFolder() {
    Scribe scribe = Scribe.of(folder, "id INT, p STRING", "p");

    List<AddFile> files =
        scribe.write(
            GenericRowData.of(1, null),
            GenericRowData.of(2, StringData.fromString("")),
            GenericRowData.of(3, StringData.fromString("x".repeat(300))));

    assertThat(files)
        .extracting(f -> f.partitionValues().get("p"))
        .containsExactly(null, "x".repeat(300));
    assertThat(files.get(0).path()).startsWith("p=__HIVE_DEFAULT_PARTITION__/");
    assertThat(scribe.read(files)).containsExactly(List.of(1), List.of(2), List.of(3));
  }

  @Test
  void mappedColumnsAreStoredByPhysicalNameAndId() throws IOException {
    AtomicInteger ids = new AtomicInteger();
    StructType schema =
        Types.mapFields(
            FlinkTypes.toDelta(Scribe.type("s ROW<x INT>, p BIGINT")),
            field ->
                field
                    .withMetadataText(StructField.PHYSICAL_NAME, "col_" + field.name())
                    .withMetadataJson(StructField.FIELD_ID, "" + ids.incrementAndGet()));
    Scribe scribe =
        new Scribe(
            folder,
            Metadata.create(schema, List.of("p"), Map.of("delta.columnMapping.mode", "id")));

    AddFile file = scribe.write(GenericRowData.of(GenericRowData.of(5), 7L)).get(0);

    assertThat(file.partitionValues()).isEqualTo(Map.of("col_p", "7"));
    assertThat(file.stats()).contains("\"minValues\":{\"col_s\":{\"col_x\":5}}");
    try (ParquetFileReader reader = scribe.open(file)) {
      assertThat(reader.getFileMetaData().getSchema().toString())
          .contains("col_s = 1", "col_x = 2")
          .doesNotContain("col_p");
    }
  }

  @Test
  void changeFilesHoldTheChangeTypeInTheirOwnFolder() {
    Scribe scribe = Scribe.of(folder, "id INT, p INT", "p");
    RowType input = Scribe.type("id INT, p INT, _change_type STRING");
    try (TableFileWriter writer = scribe.writer(input, WriteOptions.DEFAULT.forChangeData())) {
      writer.write(GenericRowData.of(1, 2, StringData.fromString("delete")));

      ChangeFile file = writer.finish().changeFiles().get(0);

      assertThat(file.path()).startsWith("_change_data/p=2/cdc-");
      StructType stored = FlinkTypes.toDelta(Scribe.type("id INT, _change_type STRING"));
      assertThat(AvroRows.read(scribe.path(file.path()), stored))
          .containsExactly(List.of(1, "delete"));
    }
  }

  @Test
  void closingRemovesOnlyWhatWasNotFinished() {
    Scribe scribe = Scribe.of(folder, "id INT");
    List<AddFile> kept;
    try (TableFileWriter writer =
        scribe.writer(
            scribe.rowType(),
            WriteOptions.DEFAULT.withTargetFileSize(10_000).withMemoryBudget(1))) {
      assertThat(writer.finish().addFiles(true)).isEmpty();
      writer.write(GenericRowData.of(1));
      kept = writer.finish().addFiles(true);
      column(30_000, id -> id).forEach(writer::write);
      assertThat(folder.toFile().list()).hasSizeGreaterThan(2);
    }

    assertThat(scribe.filesOnDisk()).containsExactly(scribe.path(kept.get(0).path()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a INT           | a STRING               | `a` is STRING in the job but INT in the table
          a INT           | a BIGINT               | `a` is BIGINT in the job but INT in the table
          a DECIMAL(5, 2) | a DECIMAL(5, 1)        | `a` is DECIMAL(5, 1) in the job
          a ARRAY<INT>    | a ARRAY<DATE>          | `a.element` is DATE in the job
          a ROW<x INT>    | a ROW<x INT, y INT>    | no place for column `a.y`
          a INT           | a INT, A INT           | no place for column `A`
          a INT           | a TIME                 | `a` is TIME(0), which Delta lacks
          a TIMESTAMP(6)  | a TIMESTAMP(9)         | Declare or cast it as TIMESTAMP(6)
          """)
  void rowsThatDoNotFitAreRefusedBeforeAnyByte(String table, String input, String message) {
    assertThatThrownBy(
            () -> Scribe.of(folder, table).writer(Scribe.type(input), WriteOptions.DEFAULT))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(folder.toString(), message);
  }

  @Test
  void aValueThatTheTableCannotHoldFailsTheWholeWrite() {
    assertFails(
        "a ROW<x INT NOT NULL>", GenericRowData.of((Object) null), "`a.x` must not be NULL");
    assertFails(
        "a MAP<INT, INT>",
        new GenericMapData(Collections.singletonMap(null, 1)),
        "`a.key` must not");
    assertFails("a TIMESTAMP(6)", TimestampData.fromEpochMillis(Long.MAX_VALUE), "292,000 years");
    assertFails("a DECIMAL(2, 0)", DecimalData.fromUnscaledLong(123, 3, 0), "does not fit");
  }

  private void assertFails(String columns, Object value, String message) {
    Scribe scribe = Scribe.of(folder, columns);
    try (TableFileWriter writer = scribe.writer(scribe.rowType(), WriteOptions.DEFAULT)) {
      assertThatThrownBy(
              () -> {
                writer.write(GenericRowData.of(value));
                writer.finish();
              })
          .isInstanceOf(DeltaException.class)
          .hasMessageContainingAll(folder.toString(), message);
      assertThatThrownBy(writer::finish).hasMessageContaining(message);
    }
    assertThat(scribe.filesOnDisk()).isEmpty();
  }

  @Test
  void aFailureOfTheStoreInOnePartitionFailsTheFinish() throws IOException {
    Scribe scribe = Scribe.of(folder, "id INT, p INT", "p");
    Path obstacle = Files.createFile(folder.resolve("p=2"));

    assertThatThrownBy(
            () ->
                scribe.write(
                    GenericRowData.of(1, 1), GenericRowData.of(2, 2), GenericRowData.of(3, 3)))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining("p=2");
    assertThat(scribe.filesOnDisk()).containsExactly(obstacle);
  }
}
