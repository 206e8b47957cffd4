package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Lineitem;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark and Kernel read TPC-H lineitem as we wrote it: rows, statistics and checkpoint. */
class LineitemTest {
  private static final int SPLIT_KEY = 6000;

  @TempDir static Path dir;
  private static Path table;
  private static List<String> expected;

  @BeforeAll
  static void loadInTwoCommitsAndLeaveOnlyTheCheckpoint() throws Exception {
    Path csv = dir.resolve("lineitem.csv");
    table = dir.resolve("lineitem");
    int rows = Lineitem.writeCsv(csv, 0.002);
    expected = sorted(Lineitem.readInSpark(csv));
    assertThat(expected).hasSize(rows);
    Flink.streaming()
        .set("parallelism.default", "1")
        .set("execution.checkpointing.interval", "365 d")
        .sql(
            Lineitem.flinkTable(csv),
            """
            CREATE TABLE lineitem (%s) PARTITIONED BY (l_returnflag)
            WITH ('connector' = 'delta', 'table-path' = '%s', 'delta.checkpointInterval' = '1')"""
                .formatted(Lineitem.COLUMNS, table),
            "INSERT INTO lineitem SELECT * FROM csv WHERE l_orderkey < " + SPLIT_KEY,
            "INSERT INTO lineitem SELECT * FROM csv WHERE l_orderkey >= " + SPLIT_KEY);
    dropAllButTheLastVersion();
  }

  /** Leaves the readers no way around our last checkpoint. */
  private static void dropAllButTheLastVersion() throws IOException {
    List<Path> log;
    try (var files = Files.list(table.resolve("_delta_log"))) {
      log = files.filter(file -> file.getFileName().toString().startsWith("0")).sorted().toList();
    }
    String last = log.get(log.size() - 1).getFileName().toString().substring(0, 20);
    assertThat(table.resolve("_delta_log/" + last + ".checkpoint.parquet")).exists();
    for (Path file : log) {
      if (!file.getFileName().toString().startsWith(last)) {
        Files.delete(file);
      }
    }
  }

  @Test
  void everyEngineReadsTheRowsOfTheSourceFile() {
    assertThat(sorted(Spark.read(table))).isEqualTo(expected);
    assertThat(sorted(Kernel.read(table))).isEqualTo(expected);
    assertThat(sorted(Flink.batch().read(table))).isEqualTo(expected);
  }

  @Test
  void sparkAndKernelSkipByOurStatistics() {
    // Two commits of three partitions each.
    assertThat(Spark.filesRead(table, "l_orderkey > 0")).hasSize(6);
    assertThat(Spark.filesRead(table, "l_orderkey >= " + SPLIT_KEY)).hasSize(3);
    assertThat(Spark.filesRead(table, "l_quantity > 50 OR l_shipmode > 'TRUCK'")).isEmpty();
    assertThat(Kernel.filesRead(table, "l_orderkey", "<", "" + SPLIT_KEY)).hasSize(3);
    assertThat(Kernel.filesRead(table, "l_quantity", ">=", "50.00")).hasSize(6);
    // Only the partition N has shipments after 1995.
    assertThat(Kernel.filesRead(table, "l_shipdate", ">", "1996-01-01")).hasSize(2);
  }

  @Test
  void whatSparkAnswersFromOurStatisticsIsWhatTheRowsSay() {
    String query =
        "SELECT COUNT(*), MIN(l_orderkey), MAX(l_partkey), MIN(l_suppkey), MAX(l_linenumber) FROM "
            + Spark.name(table);

    assertThat(Spark.sql(query))
        .isEqualTo(
            Spark.sql("SET spark.databricks.delta.optimizeMetadataQuery.enabled = false", query));
  }

  private static List<String> sorted(List<String> rows) {
    return rows.stream().sorted().toList();
  }
}
