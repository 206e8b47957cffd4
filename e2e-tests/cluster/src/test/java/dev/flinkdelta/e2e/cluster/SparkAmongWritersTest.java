package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.stores.Hdfs;
import dev.flinkdelta.stores.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

/** Spark and seven of our writers race for the versions of one table on HDFS. */
class SparkAmongWritersTest {
  private static final int ROUNDS = 4;
  private static final int OURS = 7;
  private static final int COMMITS_EACH = 2;

  @Test
  void noVersionIsLost() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Store hdfs = new Hdfs(Checkout.serverFolder("hdfs-spark"))) {
      TableRef table = hdfs.table("raced");
      String name = "delta.`" + table + "`";
      Spark.sql("CREATE TABLE " + name + " USING delta AS SELECT 0 AS id");
      byte[] rowZero = table.storage().readAll(sparksFiles(table).get(0).location());
      DeltaLog log = table.log();

      for (int round = 1; round <= ROUNDS; round++) {
        List<Callable<Snapshot>> ours = prepare(log.latest(), round, rowZero);
        int before = sparksFiles(table).size();
        String insert = "INSERT INTO " + name + " VALUES (" + round + ")";
        Future<?> spark = threads.submit(() -> Spark.sql(insert));
        // Once its file is there, Spark is about to commit the version that all of ours want.
        Job.patiently()
            .pollInterval(Duration.ofMillis(10))
            .until(() -> spark.isDone() || sparksFiles(table).size() > before);
        for (Future<Snapshot> writer : threads.invokeAll(ours)) {
          writer.get();
        }
        spark.get();
      }

      int committed = ROUNDS * OURS * COMMITS_EACH;
      assertThat(log.latest().version()).isEqualTo(committed + ROUNDS);
      String counts = "SELECT COUNT_IF(id = 0) AS zeros, SORT_ARRAY(COLLECT_LIST(NULLIF(id, 0))) s";
      assertThat(Spark.sql(counts + " FROM " + name))
          .containsExactly("{\"zeros\":" + (1 + committed) + ",\"s\":[1,2,3,4]}");
      assertThat(sparkWasOvertaken(log)).as("Spark had to try again").isTrue();
    } finally {
      threads.shutdownNow();
    }
  }

  /** Writes each writer's data files, and returns the writers, with only their commits to do. */
  private static List<Callable<Snapshot>> prepare(Snapshot start, int round, byte[] content)
      throws IOException {
    TableRef table = start.table();
    List<Callable<Snapshot>> writers = new ArrayList<>();
    for (int writer = 0; writer < OURS; writer++) {
      List<AddFile> files = new ArrayList<>();
      for (int commit = 0; commit < COMMITS_EACH; commit++) {
        String file = "ours-%d-%d-%d.parquet".formatted(round, writer, commit);
        table.storage().putIfAbsent(table.root().child(file), Storage.Content.of(content));
        files.add(AddFile.of(file, Map.of(), content.length, 1, null));
      }
      writers.add(
          () -> {
            Snapshot tip = start;
            for (AddFile file : files) {
              tip = Transaction.on(tip).add(file).commit().snapshot();
            }
            return tip;
          });
    }
    return writers;
  }

  private static boolean sparkWasOvertaken(DeltaLog log) throws IOException {
    for (long version = log.latest().version(); version > 0; version--) {
      byte[] commit = log.table().storage().readAll(log.commitFile(version));
      JsonNode info = new ObjectMapper().readTree(commit).path("commitInfo");
      if (info.path("engineInfo").asText().contains("Spark")
          && info.get("readVersion").asLong() < version - 1) {
        return true;
      }
    }
    return false;
  }

  private static List<FileInfo> sparksFiles(TableRef table) throws IOException {
    return table.storage().list(table.root()).stream()
        .filter(file -> file.name().startsWith("part-"))
        .toList();
  }
}
