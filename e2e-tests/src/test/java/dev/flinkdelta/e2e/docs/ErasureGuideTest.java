package dev.flinkdelta.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.cli.internal.script.Script;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Follows the guide to erasing a person, and then searches every file of the table. */
class ErasureGuideTest {
  private static final List<String> ERASED = List.of("ada@example.com", "555-010");

  @TempDir Path warehouse;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void noFileHoldsThePersonAfterwards(boolean madeBySpark) throws IOException {
    Path guide = Path.of(System.getProperty("project.root"), "docs/guides/erasing-a-person.md");
    List<SqlBlock> blocks = SqlBlock.in(Files.readString(guide));
    Path table = warehouse.resolve("customers");
    Flink flink = Flink.batch();
    flink.sql(
        "CREATE CATALOG lake WITH ('type' = 'delta', 'warehouse' = '" + warehouse + "')",
        "USE CATALOG lake");
    if (madeBySpark) {
      Spark.sql(
          """
          CREATE TABLE %s (id BIGINT, email STRING, city STRING, phone STRING)
          USING delta PARTITIONED BY (city) TBLPROPERTIES (
            delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true,
            delta.enableRowTracking = true, delta.columnMapping.mode = 'name',
            delta.checkpointInterval = 1)"""
              .formatted(Spark.name(table)),
          """
          INSERT INTO %s SELECT /*+ COALESCE(1) */ * FROM VALUES
            (1, 'ada@example.com', 'Bath', '555-0100'), (2, 'bob@example.com', 'Bath', '555-0102'),
            (3, 'cy@example.com', 'York', '555-0103')"""
              .formatted(Spark.name(table)),
          "UPDATE " + Spark.name(table) + " SET phone = '555-0101' WHERE id = 1");
    } else {
      run(flink, blocks.get(0));
    }
    run(flink, blocks.get(1));
    assertThat(filesWithErasedValues(table))
        .anyMatch(file -> file.matches("(\\w\\w/)?part-.*"))
        .anyMatch(file -> file.startsWith("_change_data"))
        .anyMatch(file -> file.endsWith(".json"))
        .anyMatch(file -> file.endsWith(".checkpoint.parquet"));

    blocks.subList(2, blocks.size()).forEach(block -> run(flink, block));

    assertThat(filesWithErasedValues(table)).isEmpty();
    assertThat(Spark.read(table)).hasSize(2).hasSameElementsAs(flink.read(table));
  }

  private static void run(Flink flink, SqlBlock block) {
    new Script(block.sql(), "").statements().forEach(statement -> flink.sql(statement.sql()));
  }

  /** Looks at each file's name and bytes, and has Spark decode all columns of a Parquet file. */
  private static List<String> filesWithErasedValues(Path table) throws IOException {
    List<String> found = new ArrayList<>();
    try (Stream<Path> files = Files.walk(table)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String content = file + Files.readString(file, StandardCharsets.ISO_8859_1);
        if (file.toString().endsWith(".parquet")) {
          content += Spark.sql("SELECT * FROM parquet.`" + copyOf(file, table) + "`");
        }
        if (ERASED.stream().anyMatch(content::contains)) {
          found.add(table.relativize(file).toString());
        }
      }
    }
    return found;
  }

  /** Spark refuses to read a Delta table's file as plain Parquet where it lies. */
  private static Path copyOf(Path file, Path table) throws IOException {
    return Files.copy(file, table.resolveSibling(UUID.randomUUID() + ".parquet"));
  }
}
