package dev.flinkdelta.table.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** OPTIMIZE and VACUUM run again and again beside a stream, until the stream ends. */
@ExtendWith(TestCluster.class)
class OptimizeWhileStreamingTest {
  private static final int ROWS = 3000;
  private static final int KEYS = 100;

  @TempDir Path dir;

  @Test
  void appendsArriveOnceInTheTableAndAtItsTail() throws Exception {
    SqlSession stream = streaming().run("CREATE TABLE t (id INT)");
    List<String> ids = IntStream.range(0, ROWS).mapToObj(String::valueOf).toList();
    String query = "SELECT * FROM t /*+ OPTIONS('updateCheckIntervalMillis' = '20') */";

    try (CloseableIterator<Row> tail = stream.start(query).collect()) {
      CompletableFuture<List<String>> seen =
          CompletableFuture.supplyAsync(() -> SqlSession.take(tail, ROWS));
      // The tail may lag, so the files that it has yet to read must stay.
      SqlSession batch =
          maintainDuring(stream.start("INSERT INTO t SELECT id FROM ids"), "VACUUM t");

      assertThat(batch.query("SELECT * FROM t")).containsExactlyInAnyOrderElementsOf(ids);
      assertThat(seen.get()).containsExactlyInAnyOrderElementsOf(ids);
    }
  }

  @Test
  void upsertsEndWithTheLastValueOfEachKey() throws Exception {
    SqlSession stream = streaming().run("CREATE TABLE t (k INT PRIMARY KEY NOT ENFORCED, id INT)");

    SqlSession batch =
        maintainDuring(
            stream.start(
                "INSERT INTO t SELECT id %% %d, MAX(id) FROM ids GROUP BY id %% %1$d"
                    .formatted(KEYS)),
            "VACUUM t");

    assertThat(batch.query("SELECT * FROM t"))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(ROWS - KEYS, ROWS).mapToObj(id -> id % KEYS + ", " + id).toList());
  }

  @Test
  void aVacuumWithoutRetentionSparesTheFilesOfCheckpointsInFlight() throws Exception {
    SqlSession stream = streaming().run("CREATE TABLE t (id INT)");

    SqlSession batch =
        maintainDuring(
            stream.start("INSERT INTO t SELECT id FROM ids"), "VACUUM t RETAIN 0 HOURS FORCE");

    assertThat(batch.query("SELECT COUNT(DISTINCT id), SUM(id) FROM t"))
        .containsExactly(ROWS + ", " + ROWS * (ROWS - 1) / 2);
  }

  private SqlSession streaming() {
    return SqlSession.streaming()
        .withCatalog(dir)
        .run(
            """
            CREATE TEMPORARY TABLE ids (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1000',
              'fields.id.kind' = 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '%d')"""
                .formatted(ROWS - 1));
  }

  private SqlSession maintainDuring(TableResult insert, String vacuum) throws Exception {
    SqlSession batch = SqlSession.batch().withCatalog(dir);
    CompletableFuture<?> done = insert.getJobClient().orElseThrow().getJobExecutionResult();
    int commits = 0;
    for (int round = 0; !done.isDone() || commits == 0; round++) {
      String optimize = round % 2 == 0 ? "OPTIMIZE t ZORDER BY id" : "OPTIMIZE t";
      commits += batch.rows(optimize).get(0).getField("version") == null ? 0 : 1;
      batch.run(vacuum);
      if (done.isDone()) {
        done.get();
      }
    }
    done.get();
    return batch;
  }
}
