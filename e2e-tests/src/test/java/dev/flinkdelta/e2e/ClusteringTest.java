package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.harness.Waits;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.table.DeltaTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark's liquid clustering and ours accept each other's work. */
class ClusteringTest {
  @TempDir Path table;

  @Test
  void weGoOnClusteringSparksTableAndSparkFindsNothingLeftToDo() {
    String name = Spark.name(table);
    String rows =
        "SELECT id, named_struct('x', hash(id) %% 1000) s, hash(-id) %% 1000 `b c` FROM range(%d, %d, 1, 2)";
    String withIds = "SELECT *, _metadata.row_id, _metadata.row_commit_version FROM " + name;
    Spark.sql(
        """
        CREATE TABLE %s USING delta CLUSTER BY (s.x, `b c`) TBLPROPERTIES (
          delta.enableDeletionVectors = true, delta.enableRowTracking = true,
          delta.columnMapping.mode = 'name') AS %s"""
            .formatted(name, rows.formatted(0, 4_000)),
        "OPTIMIZE " + name);
    List<AddFile> sparks = files();
    Flink flink = Flink.batch();
    flink.sql(
        "ALTER TABLE " + name + " SET ('delta.targetFileSize' = '5kb')",
        "OPTIMIZE " + name + " FULL");
    assertThat(files()).isEqualTo(sparks);

    List<String> before =
        Spark.sql(
            "INSERT INTO " + name + " " + rows.formatted(4_000, 4_040),
            "DELETE FROM " + name + " WHERE id = 4001",
            withIds);
    flink.sql("OPTIMIZE " + name);
    assertThat(files()).containsAll(sparks).hasSize(sparks.size() + 1);
    assertThat(files().stream().map(file -> file.tags().get("ZCUBE_ZORDER_BY")).distinct())
        .hasSize(1);

    flink.sql("OPTIMIZE " + name + " FULL");
    List<AddFile> ours = files();
    assertThat(ours).hasSizeGreaterThan(8);
    assertThat(Spark.filesRead(table, "s.x = 500 AND `b c` = 500")).hasSizeLessThanOrEqualTo(2);
    assertThat(Spark.sql("OPTIMIZE " + name, "OPTIMIZE " + name + " FULL", withIds))
        .containsExactlyInAnyOrderElementsOf(before);
    assertThat(files()).isEqualTo(ours);

    // Files with many deleted rows are copied one by one, and stay in their cube.
    flink.sql("DELETE FROM " + name + " WHERE MOD(id, 4) = 0", "OPTIMIZE " + name);
    assertThat(files()).hasSameSizeAs(ours).allMatch(file -> file.deletionVector() == null);
    assertThat(files().stream().map(AddFile::tags).distinct()).containsExactly(ours.get(0).tags());
  }

  @Tag("slow")
  @Test
  void sparkGoesOnClusteringOurTable() {
    String name = Spark.name(table);
    Flink flink = Flink.batch();
    flink.sql(
        "CREATE TABLE %s (a INT, b STRING) CLUSTER BY (a) TBLPROPERTIES (delta.columnMapping.mode = 'name')"
            .formatted(name),
        "INSERT INTO " + name + " VALUES (1, 'x'), (2, 'y')",
        "OPTIMIZE " + name,
        "ALTER TABLE " + name + " CLUSTER BY (b, a)",
        "ALTER TABLE " + name + " RENAME COLUMN b TO c",
        "INSERT INTO " + name + " VALUES (3, 'z')",
        "OPTIMIZE " + name);
    assertThat(orders()).containsExactlyInAnyOrder("[\"a\"]", "[\"c\",\"a\"]");

    assertThat(
            Spark.sql(
                "INSERT INTO " + name + " VALUES (4, 'w')",
                "OPTIMIZE " + name,
                "DESCRIBE DETAIL " + name))
        .singleElement()
        .asString()
        .contains("\"clusteringColumns\":[\"c\",\"a\"]");
    assertThat(orders()).containsExactlyInAnyOrder("[\"a\"]", "[\"c\",\"a\"]");

    DeltaTable.forPath(flink.env(), table.toString()).optimize().executeFull();
    assertThat(orders()).containsExactly("[\"c\",\"a\"]");
    assertThat(Kernel.read(table)).hasSize(4).hasSameElementsAs(Spark.read(table));
  }

  @Tag("slow")
  @Test
  void aStreamOfUpsertsClustersItsTableFromTheMomentThatItIsAskedTo() throws Exception {
    int keys = 500;
    DeltaLog log = TableRef.of(table.toString()).log();
    StreamExecutionEnvironment env = ChangeScript.restartingJob("");
    env.configure(Configuration.fromMap(Map.of("restart-strategy.type", "none")));
    ChangeScript.numbers(env)
        .map(
            n -> new ChangeScript.Entry("eu", n * 7 % keys, n).as(RowKind.UPDATE_AFTER),
            InternalTypeInfo.of(ChangeScript.ROW_TYPE))
        .sinkTo(
            DeltaSink.forRowData(table.toString(), ChangeScript.ROW_TYPE)
                .primaryKey("id")
                .option("delta.autoOptimize.autoCompact", "true")
                .option("delta.enableRowTracking", "true")
                .option("delta.targetFileSize", "4kb")
                .option("sink.compaction.min-files", "4")
                .build())
        .setParallelism(2);
    JobClient writer = env.executeAsync();
    Waits.until(() -> log.exists() && log.latest().version() > 1);
    Flink flink = Flink.batch();
    flink.sql("ALTER TABLE " + Spark.name(table) + " CLUSTER BY (id)");
    long altered = log.latest().version();
    // Upserts empty any file within nine commits, so none is clustered while compaction lags.
    List<AddFile> clustered = new ArrayList<>();
    Waits.until(
        () -> {
          if (log.latest().version() > altered + 40) {
            files().stream()
                .filter(file -> "liquid".equals(file.clusteringProvider()))
                .forEach(clustered::add);
          }
          return !clustered.isEmpty() || writer.getJobStatus().get().isTerminalState();
        });

    assertThat(clustered).isNotEmpty().allMatch(file -> KeyRange.of(file) != null);
    flink.sql(
        "OPTIMIZE " + Spark.name(table) + " FULL",
        "REORG TABLE " + Spark.name(table) + " APPLY (PURGE)");
    writer
        .stopWithSavepoint(
            false, table.resolve("_savepoints").toUri().toString(), SavepointFormatType.NATIVE)
        .get();

    // The table must hold exactly the last change of each key: the newest 500 numbers.
    assertThat(
            Spark.sql(
                "SELECT count(*) n, count(DISTINCT id) keys, max(amount) - min(amount) span FROM "
                    + Spark.name(table)
                    + " WHERE amount * 7 % 500 = id"))
        .containsExactly("{\"n\":500,\"keys\":500,\"span\":499}");
  }

  private List<String> orders() {
    return files().stream().map(file -> file.tags().get("ZCUBE_ZORDER_BY")).toList();
  }

  private List<AddFile> files() {
    return TableRef.of(table.toString()).log().latest().files().toList().stream()
        .sorted(Comparator.comparing(AddFile::path))
        .toList();
  }
}
