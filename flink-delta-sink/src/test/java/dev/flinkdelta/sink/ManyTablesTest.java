package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Binlog;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Lake;
import dev.flinkdelta.sink.testing.Table;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class ManyTablesTest {
  @TempDir Path folder;

  @Test
  void aTableWithoutChangesCostsNoCommitAndNoRequest() throws Exception {
    mirror(folder, 10, 20, 1);
  }

  @Test
  @Tag("slow")
  @Timeout(600)
  void fiveHundredTablesFitInAHeapOfOneGigabyte() throws Exception {
    Path output = folder.resolve("output");
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx1g",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                ManyTablesTest.class.getName(),
                folder.resolve("lake").toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      int status = java.waitFor();
      assertThat(status).as(Files.readString(output)).isZero();
    } finally {
      java.destroyForcibly();
    }
  }

  public static void main(String[] args) throws Exception {
    // The cluster's threads would keep the JVM alive.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          System.err.println(ExceptionUtils.stringifyException(failure));
          System.exit(1);
        });
    TestCluster.install();
    mirror(Path.of(args[0]), 500, 32, 8 << 10);
    System.exit(0);
  }

  /** Fills one table after the other, as a snapshot does, and then changes only the first. */
  private static void mirror(Path folder, int tables, int rows, int rowBytes) throws Exception {
    Set<String> asked = ConcurrentHashMap.newKeySet();
    String warehouse = FaultyStorage.at(folder, (call, file) -> asked.add(file.path()));
    Lake lake = new Lake(folder);
    Binlog log = new Binlog(true);
    for (int table = 0; table < tables; table++) {
      log.table("shop.t" + table, "id:int64!,name:string,price:double");
      for (int row = 0; row < rows; row++) {
        log.insert("shop.t" + table, "{'id':%d,'name':'?','price':1.5}".formatted(row));
      }
    }
    Feed<String> feed = Lake.feed().add(log.take());
    StreamExecutionEnvironment env = Job.env(Job.streaming());
    String padding = "x".repeat(rowBytes);
    feed.read(env)
        .map(record -> record.replace("?", padding))
        .setParallelism(1)
        .sinkTo(Lake.sink(warehouse).option("sink.compaction.min-files", "3").build());
    Job job = new Job(env);
    // The upkeep looks at each table after its commit. It compacts the cuts last, so once it has
    // done that, it has been through all others.
    Table cuts = lake.table("shop._flink_cuts");
    int quiet = 0;
    for (long cut = 1; quiet < 3; cut++) {
      long next = cut;
      job.checkpoint(feed);
      job.await(() -> lake.newestCut("shop") == next);
      if (quiet > 0 || cuts.version() > cut) {
        if (quiet++ == 0) {
          // Checksums are written in the background, and end the work on each table's commit.
          for (int table = 1; table < tables; table++) {
            Path checksum =
                Path.of(
                    lake.table("shop.t" + table).path(), "_delta_log", "%020d.crc".formatted(1));
            job.await(() -> Files.exists(checksum));
          }
          asked.clear();
        }
      }
      feed.add(log.update("shop.t0", "{'id':0,'name':'changed'}").take());
    }

    assertThat(asked)
        .anyMatch(path -> path.contains("/t0/"))
        .allMatch(path -> path.matches(".*/shop.db/(t0|_flink_cuts)(/.*)?"));
    assertThat(lake.cut("shop", lake.newestCut("shop")).members()).hasSize(tables);
    for (int table = 1; table < tables; table++) {
      assertThat(lake.table("shop.t" + table).version()).isOne();
    }
    assertThat(lake.rows("shop.t" + (tables - 1))).hasSize(rows);
    System.gc();
    System.out.println(
        "Live heap: "
            + (ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20)
            + " MB");
    job.cancel();
  }
}
