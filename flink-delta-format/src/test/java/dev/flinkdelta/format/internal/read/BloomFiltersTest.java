package dev.flinkdelta.format.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Bloom filter spares most row groups a read, and never hides a row. */
class BloomFiltersTest {
  private static final int ROWS = 4000;
  private static final ColumnPath ID = ColumnPath.of("id");

  @TempDir Path folder;

  /** The odd numbers are absent, yet within the bounds of every page. */
  private static int number(int position) {
    return position * 1237 % ROWS * 2;
  }

  @ParameterizedTest
  @CsvSource({"STRING,4000", "STRING,50", "LONG,4000", "LONG,50", "INTEGER,4000", "SHORT,50"})
  void ourFiltersFindEveryValueWithOrWithoutADictionary(PrimitiveType type, int distinct)
      throws IOException {
    Metadata table = table(type).withProperty(TableProperties.BLOOM_FILTER_COLUMNS.key(), "ID");
    TableRef ref = TableRef.of(folder.toString());
    var rowType = FlinkTypes.toFlink(table.schema());
    AddFile file;
    try (TableFileWriter writer =
        new TableFileWriter(ref.storage(), ref.root(), table, rowType, WriteOptions.DEFAULT)) {
      for (int i = 0; i < ROWS; i++) {
        writer.write(
            GenericRowData.of(
                FlinkValues.toFlink(value(type, number(i % distinct)), rowType.getTypeAt(0))));
      }
      writer.write(new GenericRowData(1));
      file = writer.finish().addFiles(true).get(0);
    }

    check(table, folder.resolve(file.path()), type, ROWS / distinct);
  }

  @ParameterizedTest
  @CsvSource({"binary id (STRING),STRING", "int32 id,INTEGER", "int32 id,LONG", "int64 id,LONG"})
  void thoseOfParquetJavaServeAlsoAWidenedColumn(String stored, PrimitiveType type)
      throws IOException {
    Path file = folder.resolve("foreign.parquet");
    Rows.write(
        file,
        "required " + stored + ";",
        ROWS,
        options -> options.withBloomFilterEnabled(true).withBloomFilterNDV("id", ROWS),
        (row, position) -> {
          if (type == PrimitiveType.STRING) {
            row.add("id", "é" + number(position));
          } else if (stored.startsWith("int32")) {
            row.add("id", number(position));
          } else {
            row.add("id", (long) number(position));
          }
        });

    check(table(type), file, type, 1);
  }

  private static void check(Metadata table, Path file, PrimitiveType type, int copies)
      throws IOException {
    ReadCounters counters = new ReadCounters();
    for (int i = 0; i < 50; i++) {
      Object present = value(type, number(i));
      Object absent = value(type, number(i) + 1);
      assertThat(
              Rows.read(
                  Rows.file(
                      Rows.plan(table, new Predicate.Compare(ID, Predicate.Op.EQ, present)), file)))
          .hasSize(copies);
      assertThat(
              Rows.read(
                  Rows.file(
                      Rows.plan(table, new Predicate.In(ID, List.of(absent, present))), file)))
          .hasSize(copies);
      assertThat(
              Rows.read(
                  Rows.file(
                          Rows.plan(table, new Predicate.Compare(ID, Predicate.Op.EQ, absent)),
                          file)
                      .counters(counters)))
          .isEmpty();
    }
    assertThat(counters.rowGroupsSkipped()).isGreaterThan(45);
    assertThat(
            Rows.read(
                Rows.file(
                    Rows.plan(table, new Predicate.Compare(ID, Predicate.Op.NE, value(type, 1))),
                    file)))
        .hasSize(ROWS);
  }

  private static Metadata table(DataType type) {
    return Rows.table(StructType.of(new StructField("id", type, true)));
  }

  private static Object value(PrimitiveType type, int number) {
    return switch (type) {
      case STRING -> "é" + number;
      case LONG -> Long.valueOf(number);
      default -> Integer.valueOf(number);
    };
  }
}
