package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.harness.Waits;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
@ExtendWith(TestCluster.class)
class TimeBesideSparkTest {
  @Test
  void sparkWritesCheckpointsAndVacuumsWithoutLosingTheWatermarkOrAMarker(@TempDir Path folder)
      throws Exception {
    Path table = folder.resolve("t");
    String name = Spark.name(table);
    String input = Spark.name(folder.resolve("input"));
    DeltaLog log = TableRef.of(table.toString()).log();
    Spark.sql("CREATE TABLE " + name + " (id INT, dt DATE) USING delta PARTITIONED BY (dt)");
    Protocol protocol = log.latest().protocol();
    Flink batch = Flink.batch();
    batch.sql(
        "CREATE TABLE " + input + " (id INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)",
        "INSERT INTO "
            + input
            + " VALUES (1, TIMESTAMP '2020-01-01 10:00:00'), (2, TIMESTAMP '2024-01-01 10:00:00'), (3, TIMESTAMP '2024-01-02 10:00:00')");
    JobClient job =
        Flink.streaming()
            .set("table.dml-sync", "false")
            .start(
                """
                INSERT INTO %s /*+ OPTIONS('sink.partition-commit.trigger' = 'partition-time',
                  'sink.partition-commit.delay' = '1 d', 'sink.partition-commit.policy.kind' = 'success-file') */
                SELECT id, CAST(ts AS DATE) FROM %s"""
                    .formatted(name, input))
            .getJobClient()
            .orElseThrow();
    Instant watermark = Instant.parse("2024-01-02T10:00:00Z");
    Waits.until(() -> watermark.equals(Watermarks.of(log.latest()).completeUntil()));
    job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.NATIVE).get();
    long days = ChronoUnit.DAYS.between(LocalDate.of(2022, 1, 1), LocalDate.now(ZoneOffset.UTC));
    batch.sql("CALL sys.expire_partitions('" + table + "', '" + days + " d')");

    Spark.sql(
        "ALTER TABLE " + name + " SET TBLPROPERTIES ('delta.checkpointInterval' = '1')",
        "INSERT INTO " + name + " VALUES (4, DATE '2024-01-01')",
        "SET spark.databricks.delta.retentionDurationCheck.enabled = false",
        "VACUUM " + name + " RETAIN 0 HOURS");

    // Only Spark's checkpoint is left to tell of the watermark and the partitions.
    List<Long> checkpoints = log.history().checkpointVersions();
    for (long version = 0; version < checkpoints.get(checkpoints.size() - 1); version++) {
      Files.delete(Path.of(log.commitFile(version).path()));
    }
    assertThat(Watermarks.of(log.latest()).completeUntil()).isEqualTo(watermark);
    assertThat(log.latest().protocol()).isEqualTo(protocol);
    assertThat(
            batch.sql(
                "SELECT partitionValues['dt'] AS dt, done FROM delta.`" + table + "$partitions`"))
        .containsExactlyInAnyOrder(
            "{\"dt\":\"2024-01-01\",\"done\":true}", "{\"dt\":\"2024-01-02\",\"done\":false}");
    assertThat(table.resolve("dt=2024-01-01/_SUCCESS")).exists();
    assertThat(table.resolve("dt=2020-01-01")).isDirectoryNotContaining("glob:**.parquet");
    assertThat(Spark.read(table))
        .hasSize(3)
        .hasSameElementsAs(Kernel.read(table))
        .hasSameElementsAs(batch.read(table));
  }
}
