package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class SlowConsumerTest {
  private static final int ROWS = Integer.getInteger("rows", 12_000);
  private static final int WANTED = 3;
  private static final AtomicInteger CHECKPOINTS_WITHIN = new AtomicInteger();

  @TempDir Path dir;

  @ParameterizedTest(name = "chained {0}")
  @ValueSource(booleans = {true, false})
  void checkpointsGoOnWithinALargeVersionAndRestoreIt(boolean chained) throws Exception {
    CHECKPOINTS_WITHIN.set(0);
    ModelTable table = ModelTable.create(dir).append(ids(0, ROWS));
    table.update(row -> true, 1);
    long version = table.snapshot().version();
    table.append(ids(ROWS, ROWS + 100));
    StreamExecutionEnvironment env = Run.restarting(1);
    env.getCheckpointConfig().enableUnalignedCheckpoints(!chained);
    DataStream<RowData> changes =
        DeltaSource.forContinuousRowData(table.path())
            .startingVersion(version)
            .updateCheckIntervalMillis(10)
            .buildChangelog(env, "t", "id");

    Run run = new Run((chained ? changes : changes.rebalance()).filter(new Slow()));

    List<String> rows = run.await(2 * ROWS + 100);
    assertThat(CHECKPOINTS_WITHIN).hasValueGreaterThanOrEqualTo(WANTED);
    assertThat(rows.stream().distinct().count()).isEqualTo(2 * ROWS + 100).isEqualTo(rows.size());
    assertThat(rows.subList(2 * ROWS, rows.size())).allMatch(row -> row.startsWith("+I"));
  }

  /**
   * Is slow until some checkpoints have come within the version's first half, and fails the last of
   * them.
   */
  private static final class Slow implements FilterFunction<RowData>, CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private int seen;

    @Override
    public boolean filter(RowData row) {
      if (seen++ < ROWS && CHECKPOINTS_WITHIN.get() < WANTED) {
        LockSupport.parkNanos(1_000_000);
      }
      return true;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
      if (seen > 0 && seen < ROWS && CHECKPOINTS_WITHIN.incrementAndGet() == WANTED) {
        throw new IllegalStateException("A failure in the middle of the version");
      }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
  }
}
