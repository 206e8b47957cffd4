package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.table.DeltaTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OPTIMIZE and VACUUM leave a table as Spark and Kernel saw it before. */
class MaintenanceTest {
  @Test
  void sparksTableKeepsItsRowsAndRowIdsThroughZOrderAndVacuum(@TempDir Path table)
      throws IOException {
    String name = Spark.name(table);
    String withIds = "SELECT *, _metadata.row_id, _metadata.row_commit_version FROM " + name;
    List<String> before =
        Spark.sql(
            """
            CREATE TABLE %s USING delta PARTITIONED BY (p) TBLPROPERTIES (
              delta.enableDeletionVectors = true, delta.enableRowTracking = true,
              delta.enableChangeDataFeed = true)
            AS SELECT id, hash(id) a, hash(-id) / 100 b, map('k', array(id)) m,
              if(id %% 2 = 0, 'a b/c:d%%+', NULL) p FROM range(0, 2000, 1, 2)"""
                .formatted(name),
            "DELETE FROM " + name + " WHERE id % 10 < 2",
            withIds);
    Flink flink = Flink.batch();

    flink.sql(
        "ALTER TABLE " + name + " SET ('delta.targetFileSize' = '2kb')",
        "OPTIMIZE " + name + " ZORDER BY (a, b)",
        "VACUUM " + name + " RETAIN 0 HOURS FORCE");

    assertThat(Spark.sql(withIds)).containsExactlyInAnyOrderElementsOf(before);
    assertThat(Kernel.read(table)).containsExactlyInAnyOrderElementsOf(flink.read(table));
    List<String> live = Spark.filesRead(table, "true");
    assertThat(Spark.filesRead(table, "a = 0 AND b = 0")).hasSizeLessThanOrEqualTo(2);
    try (var stored = Files.walk(table)) {
      assertThat(
              stored.filter(Files::isRegularFile).filter(f -> !f.toString().contains("_delta_log")))
          .hasSameSizeAs(live)
          .hasSizeGreaterThan(8);
    }
    assertThat(Spark.sql("DESCRIBE HISTORY " + name).get(2))
        .contains("OPTIMIZE", "numRemovedFiles");
    assertThat(Spark.sql("SELECT * FROM table_changes('" + name + "', 2)")).isEmpty();
  }

  @Test
  void reorgPurgesWhatSparkDeletedOrDroppedAtAnyDepthAndNothingElse(@TempDir Path table) {
    String name = Spark.name(table);
    String withIds = "SELECT *, _metadata.row_id, _metadata.row_commit_version FROM " + name;
    String purge = "REORG TABLE " + name + " %s APPLY (PURGE)";
    Spark.sql(
        """
        CREATE TABLE %s USING delta PARTITIONED BY (p) TBLPROPERTIES (
          delta.enableDeletionVectors = true, delta.enableRowTracking = true,
          delta.columnMapping.mode = 'id')
        AS SELECT id, id %% 2 p, map('k', array(named_struct('a', id, 'b', -id))) m
        FROM range(0, 20, 1, 1)"""
            .formatted(name),
        "DELETE FROM " + name + " WHERE id = 2");
    Flink flink = Flink.batch();
    assertThat(flink.sql(purge.formatted("")).get(0)).contains("\"num_removed_files\":1,");
    assertThat(flink.sql(purge.formatted("")).get(0)).contains("\"num_removed_files\":0,");

    List<String> before =
        Spark.sql("ALTER TABLE " + name + " DROP COLUMN m.value.element.b", withIds);
    assertThat(flink.sql(purge.formatted("WHERE p = 1")).get(0))
        .contains("\"num_removed_files\":1,");
    DeltaTable.forPath(flink.env(), table.toString()).optimize().executePurge();

    assertThat(Spark.sql(purge.formatted(""), withIds)).hasSize(19).hasSameElementsAs(before);
    assertThat(Spark.sql("DESCRIBE HISTORY " + name).get(0))
        .contains("REORG", "flink-delta", "\"version\":5");
  }

  @Test
  void sparkAndWeAgreeOnWhatToVacuumInOurTable(@TempDir Path table) {
    String name = Spark.name(table);
    String dryRun = "VACUUM " + name + " RETAIN 0 HOURS DRY RUN";
    String allow = "spark.databricks.delta.retentionDurationCheck.enabled";
    Flink flink = Flink.batch().set(allow, "false");
    flink.sql(
        """
        CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p)
        WITH ('connector' = 'delta', 'table-path' = '%s')"""
            .formatted(table),
        "INSERT INTO t VALUES (1, 'x y'), (2, 'z')",
        "INSERT INTO t VALUES (3, 'x y')",
        "OPTIMIZE t",
        "CALL sys.reset_consumer('t', 'caught-up')");

    List<String> ours = fileNames(flink.sql(dryRun));

    assertThat(ours)
        .hasSize(2)
        .isEqualTo(fileNames(Spark.sql("SET " + allow + " = false", dryRun)));
    flink.sql("VACUUM t RETAIN 0 HOURS");
    assertThat(Spark.read(table)).hasSize(3).containsExactlyInAnyOrderElementsOf(flink.read(table));
  }

  private static List<String> fileNames(List<String> rows) {
    return rows.stream().map(row -> row.replaceAll(".*/([^\"]*)\".*", "$1")).sorted().toList();
  }
}
