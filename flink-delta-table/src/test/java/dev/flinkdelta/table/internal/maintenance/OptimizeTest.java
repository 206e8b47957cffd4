package dev.flinkdelta.table.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class OptimizeTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"", "ZORDER BY (A, s.url)"})
  void rowsStayVectorsAreFoldedInAndASecondRunDoesNothing(String clause) {
    MaintainedTable t =
        new MaintainedTable(
                dir,
                "PARTITIONED BY (p) WITH ('delta.enableDeletionVectors' = 'true', 'delta.columnMapping.mode' = 'name')")
            .append(4, 20);
    t.sql.run("DELETE FROM t WHERE id % 7 = 0");
    List<String> before = t.rows();

    Row report = t.sql.rows("OPTIMIZE t " + clause).get(0);

    assertThat(t.rows()).isEqualTo(before);
    assertThat(t.files()).hasSize(2).allMatch(file -> file.deletionVector() == null);
    Commit commit = t.log.commit(3);
    assertThat(commit.all(FileAction.class)).hasSize(10).noneMatch(FileAction::dataChange);
    assertThat(commit.info().operation()).isEqualTo("OPTIMIZE");
    assertThat(commit.info().operationMetrics()).containsEntry("numRemovedFiles", "8");
    assertThat(report.getField("num_added_bytes"))
        .isEqualTo(t.files().stream().mapToLong(AddFile::size).sum());
    assertThat(report.getField("num_removed_files")).isEqualTo(8L);

    assertThat(t.sql.rows("OPTIMIZE t " + clause).get(0).getField("version")).isNull();
    assertThat(t.version()).isEqualTo(3);
  }

  @Test
  void oneRunIsEnoughEvenWhenMergedFilesShrink() {
    MaintainedTable t =
        new MaintainedTable(dir, "WITH ('delta.targetFileSize' = '8kb')").append(40, 2);

    Row report = t.sql.rows("OPTIMIZE t").get(0);

    assertThat(t.files()).hasSize(1);
    assertThat(report.getField("num_removed_files")).isEqualTo(40L);
    assertThat(report.getField("num_added_files")).isEqualTo(1L);
    assertThat(t.rows()).hasSize(80);
  }

  @Test
  void afterZOrderAPointFilterOnEitherColumnSkipsMostFiles() {
    MaintainedTable t = new MaintainedTable(dir, "").append(64, 200);
    long size = t.files().stream().mapToLong(AddFile::size).sum() / 64 + 1;
    t.sql.run("ALTER TABLE t SET ('delta.targetFileSize' = '" + size + "')");
    List<String> before = t.rows();

    t.sql.run("CALL sys.optimize(`table` => 'default.t', zorder_by => 'a,s.url')");

    assertThat(t.rows()).isEqualTo(before);
    assertThat(t.files()).hasSize(64).allMatch(file -> file.numRecords().orElseThrow() == 200);
    for (int value = 100_000; value < 1_000_000; value += 100_000) {
      Predicate byA = new Predicate.In(ColumnPath.of("a"), List.of(value));
      Predicate byUrl =
          new Predicate.In(ColumnPath.of("s", "url"), List.of("https://example.org/" + value));
      assertThat(t.log.latest().files(byA).toList()).hasSizeLessThanOrEqualTo(8);
      assertThat(t.log.latest().files(byUrl).toList()).hasSizeLessThanOrEqualTo(8);
      assertThat(t.log.latest().files(new Predicate.And(List.of(byA, byUrl))).toList())
          .hasSizeLessThanOrEqualTo(1);
    }
  }

  @Test
  void aZOrderOfMoreRowsThanATaskHasMemoryForSpills() {
    SqlSession sql = SqlSession.batch().withCatalog(dir).set("parallelism.default", "1");
    // 48 MB of rows, for a slot with 32 MB.
    sql.run(
        "CREATE TEMPORARY TABLE n (id INT) WITH ('connector' = 'datagen', 'number-of-rows' = '4000', 'rows-per-second' = '1000000', 'fields.id.kind' = 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '3999')",
        "CREATE TABLE t AS SELECT id, MOD(id * 1237, 4000) AS a, REPEAT('x', 12000) AS pad FROM n",
        "ALTER TABLE t SET ('delta.targetFileSize' = '8kb')");
    AtomicLong spilled = new AtomicLong();
    String path =
        FaultyStorage.at(
            dir.resolve("t"),
            (call, file) -> {
              if (call == FaultyStorage.Call.CREATE) {
                spilled.accumulateAndGet(bytesSpilledBySorts(), Math::max);
              }
            });

    sql.run("OPTIMIZE '" + path + "' ZORDER BY a");

    assertThat(spilled).hasValueGreaterThan(16 << 20);
    Snapshot after = TableRef.of(dir.resolve("t").toString()).log().latest();
    assertThat(after.files().toList()).hasSizeGreaterThan(2);
    assertThat(after.files(new Predicate.In(ColumnPath.of("a"), List.of(1234))).toList())
        .hasSize(1);
    assertThat(
            sql.query(
                "SELECT COUNT(*), COUNT(DISTINCT id) FROM t WHERE a = MOD(id * 1237, 4000) AND CHAR_LENGTH(pad) = 12000"))
        .containsExactly("4000, 4000");
  }

  /** Lists by {@link File}, which does not mind files that vanish meanwhile. */
  private static long bytesSpilledBySorts() {
    return Stream.of(TestCluster.scratch().toFile().listFiles())
        .filter(folder -> folder.getName().startsWith("flink-io-"))
        .flatMap(folder -> Stream.of(folder.listFiles()))
        .mapToLong(File::length)
        .sum();
  }

  @Test
  void whereChoosesPartitionsAndZOrderReturnsOnlyToThoseThatChanged() {
    MaintainedTable t = new MaintainedTable(dir, "PARTITIONED BY (p)").append(3, 4);
    DeltaTable table = DeltaTable.forName(SqlSession.streaming().withCatalog(dir).env(), "t");

    table.optimize().where("p + 1 = 2").executeCompaction();
    assertThat(t.files())
        .map(file -> file.partitionValues().get("p"))
        .containsExactlyInAnyOrder("0", "0", "0", "1");

    table.optimize().executeZOrderBy("a");
    t.append(1, 1);
    assertThat(t.sql.rows("OPTIMIZE t ZORDER BY a").get(0).getField("num_removed_files"))
        .isEqualTo(2L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "ZORDER BY a"})
  void aJobThatFailsMidwayLeavesTheTableAsItWas(String clause) throws IOException {
    MaintainedTable t = new MaintainedTable(dir, "PARTITIONED BY (p)").append(3, 10);
    Path victim = Path.of(t.log.table().root().resolve(t.files().get(5).path()).path());
    Files.move(victim, dir.resolve("aside"));

    assertThatThrownBy(() -> t.sql.run("OPTIMIZE t " + clause))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining(victim.getFileName().toString());

    assertThat(t.version()).isOne();
    Files.move(dir.resolve("aside"), victim);
    t.sql.run("OPTIMIZE t " + clause);
    assertThat(t.rows()).hasSize(30);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "ZORDER BY a"})
  void aJobThatIsCancelledWhileItWritesLeavesTheTableAsItWas(String clause) throws Exception {
    MaintainedTable t = new MaintainedTable(dir, "PARTITIONED BY (p)").append(3, 10);
    List<String> before = t.rows();
    AtomicInteger created = new AtomicInteger();
    CompletableFuture<Void> midway = new CompletableFuture<>();
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    String path =
        FaultyStorage.at(
            dir.resolve("t"),
            (call, file) -> {
              if (call == FaultyStorage.Call.CREATE && created.incrementAndGet() == 2) {
                midway.complete(null);
                cancelled.join();
              }
            });
    CompletableFuture<?> optimize =
        CompletableFuture.runAsync(
            () -> t.sql.run("OPTIMIZE '" + path + "' " + clause), task -> new Thread(task).start());

    try {
      CompletableFuture.anyOf(midway, optimize).get();
      for (JobStatusMessage job : TestCluster.miniCluster().listJobs().get()) {
        if (job.getJobName().equals("OPTIMIZE " + path)) {
          TestCluster.miniCluster().cancelJob(job.getJobId()).get();
        }
      }
    } finally {
      cancelled.complete(null);
    }

    assertThatThrownBy(optimize::get).hasStackTraceContaining("cancelled");
    assertThat(t.version()).isOne();
    t.sql.run("OPTIMIZE t " + clause);
    assertThat(t.files()).hasSize(2);
    assertThat(t.rows()).isEqualTo(before);
  }

  @Test
  void whatCannotHelpIsRefusedWithTheReason() {
    MaintainedTable t =
        new MaintainedTable(
            dir, "PARTITIONED BY (p) WITH ('delta.dataSkippingStatsColumns' = 'a,s')");
    Map.of(
            "ZORDER BY p", "partition column",
            "ZORDER BY (aa)", "The nearest is a",
            "ZORDER BY s.ok", "BOOLEAN",
            "ZORDER BY id", "no statistics",
            "ZORDER BY (a, A)", "twice",
            "ZORDER BY ()", "Expected a name",
            "WHERE a = 1", "partition columns")
        .forEach(
            (clause, reason) ->
                assertThatThrownBy(() -> t.sql.run("OPTIMIZE t " + clause))
                    .isInstanceOf(DeltaException.class)
                    .hasMessageContaining(reason));
  }
}
