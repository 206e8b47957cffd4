package dev.flinkdelta.table.internal.convert;

import static dev.flinkdelta.table.testing.SqlSession.literal;
import static dev.flinkdelta.table.testing.SqlSession.name;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.FileUtils;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.api.Test;

class ConvertToDeltaTest extends CatalogTestBase {

  @Test
  void aPartitionedFolderBecomesATableWithTheSameRowsAndStatistics() throws IOException {
    String table = name(outside);
    sql.run(
        "CREATE TABLE "
            + table
            + " (id SMALLINT, price DECIMAL(20, 2), ts TIMESTAMP(6),"
            + " s ROW<l ARRAY<STRING>, m MAP<STRING, DOUBLE>>, p STRING, d DATE) PARTITIONED BY (p, d)",
        "INSERT INTO "
            + table
            + " SELECT CAST(id AS SMALLINT), 2.5, TIMESTAMP '1969-01-01 00:00:00.000001',"
            + " ROW(ARRAY['x'], MAP['k', 1e0]), NULLIF(p, ''), DATE '2024-02-29'"
            + " FROM (VALUES (1, 'a b/c:d%+'), (2, '')) AS v(id, p)");
    Snapshot before = latest(outside);
    List<String> paths = before.files().toList().stream().map(AddFile::path).toList();
    List<String> rows = sql.query("SELECT * FROM " + table);
    forgetLog(outside);
    Files.createFile(outside.resolve("_SUCCESS"));

    String call = "CALL sys.convert_to_delta(path => " + literal(outside);
    assertRefused(call + ")", "partitioned_by => 'p STRING, d STRING'");
    assertRefused(call + ", partitioned_by => 'p INT, d DATE')", "is not a value of `p` INT");
    assertThat(sql.query(call + ", partitioned_by => 'p string, d date')").get(0))
        .startsWith("2, 2, ");

    assertThat(latest(outside).schema()).isEqualTo(before.schema());
    assertThat(latest(outside).files().toList())
        .anySatisfy(
            file -> assertThat(file.stats()).contains("\"minValues\":{\"id\":2,\"price\":2.50"))
        .map(AddFile::path)
        .containsExactlyInAnyOrderElementsOf(paths);
    assertThat(sql.query("SELECT * FROM " + table)).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(sql.query(call + ")")).containsExactly("0, 0, 0");
    assertThat(operations(table)).containsExactly("CONVERT");
  }

  @Test
  void filesMayDifferInColumnsButNotInTypes() throws IOException {
    Path other = writeFile("other", "SELECT 'one' AS id");
    writeFile("a", "SELECT 1 AS id");
    writeFile("b", "SELECT 2 AS id, 'x' AS note");
    String convert = "CONVERT TO DELTA parquet.`" + outside + "`";
    assertRefused(convert, "other.parquet", "`id` is STRING, but INT");

    Files.writeString(other, "this is not a Parquet file");
    assertRefused(convert, "other.parquet", "not a Parquet file");
    assertThat(outside.resolve("_delta_log")).doesNotExist();

    Files.delete(other);
    sql.run(convert);
    assertThat(sql.query("SELECT * FROM " + name(outside)))
        .containsExactlyInAnyOrder("1, null", "2, x");
    assertRefused("CONVERT TO DELTA " + literal(outside.resolve("typo")), "no files");
  }

  @Test
  void namesWithSpacesAreKeptByColumnMapping() throws IOException {
    MessageType stored =
        Types.buildMessage()
            .required(PrimitiveTypeName.INT32)
            .named("order id")
            .requiredGroup()
            .required(PrimitiveTypeName.INT32)
            .named("a=b")
            .named("s")
            .named("m");
    Path file = Files.createDirectory(outside.resolve("sales day=7")).resolve("a.parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(stored).build()) {
      Group row = new SimpleGroup(stored).append("order id", 1);
      row.addGroup("s").add("a=b", 2);
      writer.write(row);
    }

    sql.run(
        "CONVERT TO DELTA parquet.`" + outside + "` PARTITIONED BY (`sales day` INT)",
        "INSERT INTO " + name(outside) + " SELECT 3, ROW(4), 8");

    assertThat(sql.query("SELECT * FROM " + name(outside)))
        .containsExactlyInAnyOrder("1, (2), 7", "3, (4), 8");
    assertThat(
            sql.query(
                "SELECT s FROM " + name(outside) + " WHERE `order id` = 1 AND `sales day` = 7"))
        .containsExactly("(2)");
  }

  private Path writeFile(String name, String query) throws IOException {
    sql.run("CREATE TABLE `" + name + "` AS " + query);
    Path file = warehouse.resolve(name).resolve(latest(name).files().toList().get(0).path());
    return Files.move(file, outside.resolve(name + ".parquet"));
  }

  private static void forgetLog(Path table) throws IOException {
    FileUtils.deleteDirectory(table.resolve("_delta_log").toFile());
  }
}
