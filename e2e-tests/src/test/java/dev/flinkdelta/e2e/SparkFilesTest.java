package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Parquet files in the forms that Spark writes only on request. */
class SparkFilesTest {
  @TempDir Path table;

  @Test
  void legacyListsCalendarsAndLz4AreReadAsSparkReadsThem() throws IOException {
    Spark.sql(
        "SET spark.sql.parquet.writeLegacyFormat = true",
        "SET spark.sql.parquet.compression.codec = lz4",
        "SET spark.sql.parquet.datetimeRebaseModeInWrite = LEGACY",
        "SET spark.sql.parquet.int96RebaseModeInWrite = LEGACY",
        "SET spark.sql.session.timeZone = America/Los_Angeles",
        "CREATE TABLE "
            + Spark.name(table)
            + " USING delta AS SELECT id, make_date(1 + id * 70, 2, 28) AS d, make_timestamp(1 + id * 70, 3, 1, 12, 0, 0.000001) AS ts, array(array(id), NULL) AS a, map(id, CAST(id AS DECIMAL(5, 2))) AS m FROM range(0, 30, 1, 1)");

    assertThat(dataFile()).contains("legacyDateTime");
    assertSameRows();
  }

  @Test
  void shreddedVariantsArePutBackTogether() throws IOException {
    Spark.sql(
        "SET spark.sql.variant.writeShredding.enabled = true",
        "SET spark.sql.variant.forceShreddingSchemaForTest = a bigint, b array<struct<c string, d decimal(9, 2)>>, e boolean",
        "CREATE TABLE "
            + Spark.name(table)
            + " (v VARIANT) USING delta TBLPROPERTIES ('delta.enableVariantShredding' = 'true')",
        """
        INSERT INTO %s SELECT /*+ COALESCE(1) */ parse_json(j) FROM VALUES
          ('{"a": 1, "b": [{"c": "x", "d": -1.25}, {"z": 1}, null, 7], "e": true, "y": [1], "f": "g"}'),
          ('{"a": "text", "b": [], "e": null}'), ('{}'), ('[1, {"a": 2}]'), ('null'), (NULL) AS t (j)"""
            .formatted(Spark.name(table)));

    assertThat(dataFile()).contains("typed_value");
    assertSameRows();
  }

  private void assertSameRows() {
    List<String> ours = Flink.batch().read(table);
    assertThat(ours.stream().map(Json::parse).toList())
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(Spark.read(table).stream().map(Json::parse).toList());
  }

  private String dataFile() throws IOException {
    try (Stream<Path> files = Files.list(table)) {
      Path file = files.filter(f -> f.toString().endsWith(".parquet")).findFirst().orElseThrow();
      return Files.readString(file, StandardCharsets.ISO_8859_1);
    }
  }
}
