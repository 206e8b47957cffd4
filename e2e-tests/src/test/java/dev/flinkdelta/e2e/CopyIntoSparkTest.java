package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CopyIntoSparkTest {
  @TempDir Path dir;

  @Test
  void sparksFilesLoadOnceIntoSparksTableAcrossItsCheckpoints() throws IOException {
    Path table = dir.resolve("t");
    String t = Spark.name(table);
    String rows =
        "SELECT CAST(id AS INT) AS id, concat('é,', id) AS name, TIMESTAMP '2024-01-15 10:00:00.123Z' AS seen, CAST(id % 2 AS INT) AS p FROM range";
    Spark.sql(
        "CREATE TABLE "
            + t
            + " (id BIGINT, name STRING, seen TIMESTAMP, p INT) USING DELTA PARTITIONED BY (p) TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableRowTracking' = 'true', 'delta.enableDeletionVectors' = 'true', 'delta.checkpointInterval' = '1', 'delta.setTransactionRetentionDuration' = 'interval 0 seconds')",
        "INSERT OVERWRITE DIRECTORY '"
            + dir
            + "/csv' USING CSV OPTIONS (header 'true') "
            + rows
            + "(0, 2)",
        "INSERT OVERWRITE DIRECTORY '" + dir + "/json' USING JSON " + rows + "(2, 4)",
        "INSERT OVERWRITE DIRECTORY '"
            + dir
            + "/parquet' USING PARQUET SELECT *, array(named_struct('k', id)) AS extra FROM ("
            + rows
            + "(4, 6))");
    Flink flink = Flink.streaming();
    List<String> copies =
        Stream.of("csv", "json", "parquet")
            .map(
                format ->
                    "COPY INTO %s FROM '%s/%s' FILEFORMAT = %s".formatted(t, dir, format, format))
            .toList();
    flink.sql(copies.get(0), copies.get(1));
    assertThatThrownBy(() -> flink.sql(copies.get(2)))
        .hasMessageContainingAll(".parquet", "no column `extra`");
    flink.sql(copies.get(2) + " COPY_OPTIONS ('mergeSchema' = 'true')");
    assertThat(Spark.sql("SELECT id, name, seen, p FROM " + t))
        .containsExactlyInAnyOrderElementsOf(Spark.sql(rows + "(6)"));
    assertThat(Spark.sql("SELECT extra[0].k AS k FROM " + t + " WHERE id = 5"))
        .containsExactly("{\"k\":5}");

    Spark.sql("DELETE FROM " + t + " WHERE id = 0");
    DeltaLog log = TableRef.of(table.toString()).log();
    assertThat(log.history().checkpointVersions()).contains(4L);
    for (int version = 0; version < 4; version++) {
      Files.delete(Path.of(log.commitFile(version).path()));
    }
    copies.forEach(flink::sql);
    Path other = dir.resolve("other");
    flink.sql(
        "CREATE TABLE " + Spark.name(other) + " (n INT)",
        "COPY INTO %s FROM (SELECT id AS n FROM '%s/parquet') FILEFORMAT = PARQUET"
            .formatted(Spark.name(other), dir));
    assertThat(Spark.read(other)).containsExactlyInAnyOrder("{\"n\":4}", "{\"n\":5}");
    assertThat(log.latest().version()).isEqualTo(4);
    assertThat(Flink.batch().read(table))
        .hasSize(5)
        .containsExactlyInAnyOrderElementsOf(Spark.read(table));
  }
}
