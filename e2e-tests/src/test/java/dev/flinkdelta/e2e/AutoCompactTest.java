package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.e2e.ChangeScript.Entry;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.harness.Waits;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.source.DeltaSource;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class AutoCompactTest {
  private final AtomicInteger filesCompacted = new AtomicInteger();
  private final AtomicBoolean kill = new AtomicBoolean();
  private final CountDownLatch killed = new CountDownLatch(1);

  @TempDir Path folder;

  @Test
  void aTailingReaderSeesEachRowOnceWhileTheWriterCompactsAndIsKilledMidway() throws Exception {
    Path table = folder.resolve("t");
    DeltaLog log = TableRef.of(table.toString()).log();
    StreamExecutionEnvironment env = ChangeScript.restartingJob("");
    ChangeScript.numbers(env)
        .map(
            number -> new Entry("eu", number, 1).as(RowKind.INSERT),
            InternalTypeInfo.of(ChangeScript.ROW_TYPE))
        .sinkTo(
            DeltaSink.forRowData(FaultyStorage.at(table, this::killOnce), ChangeScript.ROW_TYPE)
                .option("delta.autoOptimize.autoCompact", "true")
                .option("sink.compaction.min-files", "5")
                .option("sink.vacuum-interval", "200 ms")
                .build())
        .setParallelism(2);
    JobClient writer = env.executeAsync();
    Waits.until(log::exists);

    DeltaSource source =
        DeltaSource.forContinuousRowData(table.toString()).updateCheckIntervalMillis(10).build();
    try (CloseableIterator<Long> tail =
        StreamExecutionEnvironment.getExecutionEnvironment()
            .fromSource(source, WatermarkStrategy.noWatermarks(), "tail")
            .map(row -> row.getLong(1))
            .executeAndCollect()) {
      List<Long> seen = new ArrayList<>(List.of(tail.next()));
      killed.await();
      long version = log.latest().version();
      Waits.until(() -> compactionsAfter(version, log) >= 2);
      writer.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.NATIVE).get();

      List<String> rows = Spark.read(table);
      while (seen.size() < rows.size()) {
        seen.add(tail.next());
      }
      List<Long> ids = LongStream.range(0, rows.size()).boxed().toList();
      assertThat(seen.stream().sorted().toList()).isEqualTo(ids);
      assertThat(rows)
          .hasSameElementsAs(ids.stream().map(id -> new Entry("eu", id, 1).json()).toList());
    }
  }

  /** Holds a compaction in the middle of its inputs, and then makes a writer fail the job. */
  private void killOnce(FaultyStorage.Call call, Location file) throws IOException {
    boolean compaction = Thread.currentThread().getName().equals("flink-delta-compaction");
    if (!file.name().startsWith("part-")) {
      return;
    } else if (call == FaultyStorage.Call.CREATE && kill.getAndSet(false)) {
      throw new IOException("A failure that the test asked for");
    } else if (call == FaultyStorage.Call.OPEN
        && compaction
        && filesCompacted.incrementAndGet() == 9) {
      kill.set(true);
      try {
        killed.await();
      } catch (InterruptedException e) {
        killed.countDown();
        throw new InterruptedIOException();
      }
    }
  }

  private static long compactionsAfter(long version, DeltaLog log) {
    return LongStream.rangeClosed(version + 1, log.latest().version())
        .filter(later -> "OPTIMIZE".equals(log.commit(later).info().operation()))
        .count();
  }
}
