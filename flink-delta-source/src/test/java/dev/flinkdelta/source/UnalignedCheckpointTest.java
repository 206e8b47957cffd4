package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.source.DeltaSource.forContinuousRowData;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.connector.base.source.hybrid.HybridSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** An unaligned checkpoint can overtake a split on its way to a reader. */
@ExtendWith(TestCluster.class)
class UnalignedCheckpointTest {
  private static final AtomicInteger FAILURES_LEFT = new AtomicInteger();
  private static final AtomicBoolean BLOCKED = new AtomicBoolean();

  @TempDir Path dir;
  @TempDir Path checkpoints;
  private ModelTable table;

  @BeforeEach
  void createATableOfManyTinyFiles() {
    table = new ModelTable(dir, ModelTable.SCHEMA, List.of("id")).append(ids(0, 120));
  }

  @Test
  void readersThatRestartGiveEachRowOnce() throws Exception {
    FAILURES_LEFT.set(6);

    Run run = run(Run.restarting(3));
    run.until(() -> FAILURES_LEFT.get() <= 0);

    assertEndsWithEachRowOnce(run);
  }

  @Test
  void readersThatGetSeveralSplitsAtOnceGiveEachRowOnce() throws Exception {
    FAILURES_LEFT.set(3);
    DeltaSourceBuilder source =
        forContinuousRowData(table.remotePath()).endingVersion(2).option("maxFilesPerTrigger", "3");
    Run run = run(Run.read(Run.restarting(2), source), 100);
    run.until(() -> FAILURES_LEFT.get() <= 0);

    assertEndsWithEachRowOnce(run);
  }

  /** A hybrid source tells its enumerator of a failure only if there are splits to give back. */
  @Test
  void aHybridSourcesLastSplitSurvivesARestart() throws Exception {
    FAILURES_LEFT.set(1);
    BLOCKED.set(false);
    DeltaSource source =
        forContinuousRowData(table.path())
            .startingVersion(2)
            .endingVersion(3)
            .updateCheckIntervalMillis(10)
            .build();
    StreamExecutionEnvironment env = Run.restarting(1);
    env.getCheckpointConfig().setMinPauseBetweenCheckpoints(300);
    Run run =
        run(
            env.fromSource(
                HybridSource.builder(source).build(),
                WatermarkStrategy.noWatermarks(),
                "hybrid",
                source.getProducedType()),
            500);

    run.until(BLOCKED::get);
    table.append(ids(120, 121));
    run.until(() -> FAILURES_LEFT.get() <= 0);
    table.append(ids(121, 122));

    assertThat(run.finish()).containsExactlyInAnyOrderElementsOf(Run.inserts(ids(120, 122)));
  }

  @Test
  void aJobRestoredWithOtherParallelismsGivesEachRowOnce() throws Exception {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "execution.checkpointing.dir",
                checkpoints.toUri().toString(),
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION"));
    for (int parallelism : List.of(3, 2, 4)) {
      FAILURES_LEFT.set(1);
      Run run = run(Run.environment(parallelism, settings.toArray(String[]::new)));
      assertThatThrownBy(run::finish).isInstanceOf(ExecutionException.class);
      assertThat(FAILURES_LEFT.get()).isNotPositive();
      settings.addAll(List.of("execution.state-recovery.path", lastCheckpoint(run)));
    }

    assertEndsWithEachRowOnce(run(Run.environment(2, settings.toArray(String[]::new))));
  }

  private Run run(StreamExecutionEnvironment env) throws Exception {
    DeltaSourceBuilder source =
        forContinuousRowData(table.path()).endingVersion(2).option("maxFilesPerTrigger", "1");
    return run(Run.read(env, source), 100);
  }

  private static Run run(DataStream<RowData> rows, long blockMillis) throws Exception {
    rows.getExecutionEnvironment().getCheckpointConfig().enableUnalignedCheckpoints();
    return new Run(rows.map(new BusyMailbox(blockMillis), rows.getType()));
  }

  /** Flink may still be deleting the other checkpoints, so this enters none of their folders. */
  private String lastCheckpoint(Run run) throws IOException {
    try (Stream<Path> folders = Files.list(checkpoints.resolve(run.jobId().toString()))) {
      return folders
          .filter(folder -> Files.exists(folder.resolve("_metadata")))
          .max(
              Comparator.comparingLong(
                  folder -> Long.parseLong(folder.getFileName().toString().replace("chk-", ""))))
          .orElseThrow()
          .toString();
    }
  }

  private void assertEndsWithEachRowOnce(Run run) throws Exception {
    table.append(ids(120, 121));
    assertThat(run.finish()).containsExactlyInAnyOrderElementsOf(Run.inserts(table.rows()));
  }

  /** Blocks its task while a split and then a trigger arrive, and fails after that checkpoint. */
  private static final class BusyMailbox
      implements MapFunction<RowData, RowData>, CheckpointListener {
    private static final long serialVersionUID = 1L;

    private final long millis;
    private boolean blocked;

    BusyMailbox(long millis) {
      this.millis = millis;
    }

    @Override
    public RowData map(RowData row) {
      return row;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws InterruptedException {
      if (FAILURES_LEFT.get() > 0) {
        if (blocked) {
          FAILURES_LEFT.decrementAndGet();
          throw new IllegalStateException("A planned failure");
        }
        blocked = true;
        BLOCKED.set(true);
        Thread.sleep(millis);
      }
    }
  }
}
