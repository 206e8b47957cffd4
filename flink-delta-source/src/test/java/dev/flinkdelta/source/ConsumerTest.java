package dev.flinkdelta.source;

import static dev.flinkdelta.core.internal.log.ConsumerPosition.atCommit;
import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.source.Run.inserts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class ConsumerTest {
  @TempDir Path dir;
  @TempDir Path savepoints;
  private ModelTable table;

  @BeforeEach
  void createTable() {
    table = ModelTable.create(dir).append(ids(0, 3));
  }

  @Test
  void jobWithoutStateGoesOnFromTheRecordWhateverItsStart() throws Exception {
    Run first = Run.of(source());
    first.await(3);
    table.append(ids(3, 5));
    first.until(() -> isAt(3));
    first.cancel();
    table.append(ids(5, 7));

    Run second = Run.of(source().startingVersion(0).endingVersion(3));

    assertThat(second.finish()).containsExactlyInAnyOrderElementsOf(inserts(ids(5, 7)));
    awaitRecordAt(4);
    assertThat(Run.of(source().endingVersion(2)).finish()).isEmpty();
    assertThat(next()).isEqualTo(atCommit(4));
  }

  @ParameterizedTest(name = "changelog {0}")
  @ValueSource(booleans = {false, true})
  void endAndStopAreRecordedWithoutPeriodicCheckpoints(boolean changelog) throws Exception {
    new Run(read(withoutCheckpoints(), source().endingVersion(1), changelog)).finish();
    awaitRecordAt(2);

    table.append(ids(3, 5));
    Run second = new Run(read(withoutCheckpoints(), source(), changelog));
    second.await(2);
    // With more splits than readers, both have asked for another by the time that all rows are out.
    table.append(ids(5, 6)).append(ids(6, 7)).append(ids(7, 8)).append(ids(8, 9));
    second.await(6);
    assertThat(next()).isEqualTo(atCommit(2));
    second.stop(savepoints);

    await(() -> next().version() > 2);
  }

  @ParameterizedTest(name = "checkpoints {0}")
  @ValueSource(booleans = {false, true})
  void rowsThatASinkFailsToCommitAreNotRecorded(boolean checkpoints) throws Exception {
    StreamExecutionEnvironment env = checkpoints ? Run.environment(2) : withoutCheckpoints();
    DataStream<RowData> rows = Run.read(env, source().endingVersion(1));
    FailingCommit sink = new FailingCommit(!checkpoints);

    Run run = new Run(rows.rebalance().map(sink, rows.getType()).setParallelism(1));

    assertThat(run.failure()).isEqualTo("A planned failure");
    assertThat(Run.of(source().endingVersion(1)).finish()).hasSize(3);
    awaitRecordAt(2);
  }

  /**
   * Rows trickle, so checkpoints fall inside versions, and changes wait in the operator's state.
   */
  @ParameterizedTest(name = "changelog {0}")
  @ValueSource(booleans = {false, true})
  void recordIsNeverAheadOfTheRowsThatCameOut(boolean changelog) throws Exception {
    for (int version = 2; version <= 5; version++) {
      if (changelog && version > 2) {
        table.update(row -> (Long) row.get(0) >= 200, version);
      } else {
        table.append(ids(version * 100L, version * 100L + 100));
      }
    }
    int[] rowsBefore =
        changelog ? new int[] {0, 3, 103, 303, 503, 703} : new int[] {0, 3, 103, 203, 303, 403};
    DataStream<RowData> rows = read(Run.environment(1), source().startingVersion(1), changelog);
    Run run = new Run(Trouble.slow().after(rows));

    run.until(
        () -> {
          long next = consumers().find("c").map(record -> record.next().version()).orElse(1L);
          assertThat(run.rows()).hasSizeGreaterThanOrEqualTo(rowsBefore[(int) next - 1]);
          return next == 6;
        });
  }

  @Test
  void restoreFromAnOlderSavepointMovesTheRecordBackAtOnce() throws Exception {
    Run first = Run.of(source());
    first.until(() -> isAt(2));
    String savepoint = first.stop(savepoints);
    table.append(ids(3, 5));
    Run.of(source().endingVersion(2)).finish();
    awaitRecordAt(3);

    StreamExecutionEnvironment env = Run.restoring(1, savepoint);
    env.getCheckpointConfig().disableCheckpointing();

    assertThat(new Run(Run.read(env, source())).await(5)).hasSize(5);
    assertThat(next()).isEqualTo(atCommit(2));
  }

  @Test
  void idleJobKeepsItsConsumerAliveAndOutlivesANewerOneOfTheSameName() throws Exception {
    Duration expiration = Duration.ofMillis(200);
    Run older = Run.of(source().consumerExpirationTime(expiration));
    older.until(() -> isAt(2));
    Instant expires = record().expires().orElseThrow();
    older.until(() -> record().updated().isAfter(expires));

    Run newer = Run.of(source().consumerExpirationTime(expiration));

    assertThat(newer.failure()).contains("'c'", table.path(), "older scan is still running");
    table.append(ids(3, 4));
    older.until(() -> isAt(3));
  }

  @Test
  void resetStopsARunningJobAndADropDoesNot() throws Exception {
    Run run = Run.of(source());
    run.until(() -> isAt(2));
    consumers().drop("c");
    table.append(ids(3, 4));
    run.until(() -> isAt(3));

    resetTo(1);
    table.append(ids(4, 5));

    assertThat(run.failure()).contains("it was reset to version 1");
    assertThat(next()).isEqualTo(atCommit(1));
  }

  @Test
  void resetOutlivesAWriteOfTheJobThatWasUnderWay() throws Exception {
    AtomicBoolean resetsAtNextWrite = new AtomicBoolean();
    String hooked =
        FaultyStorage.at(
            dir,
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT && resetsAtNextWrite.getAndSet(false)) {
                resetTo(1);
              }
            });
    Run run = Run.of(DeltaSource.forContinuousRowData(hooked).consumerId("c"));
    run.until(() -> isAt(2));

    resetsAtNextWrite.set(true);
    table.append(ids(3, 4));

    assertThat(run.failure()).contains("it was reset to version 1");
    assertThat(next()).isEqualTo(atCommit(1));
    Run again = Run.of(source());
    again.until(() -> isAt(3));
    table.append(ids(4, 5));
    again.until(() -> isAt(4));
  }

  @Test
  void resetThatAnEndingJobWroteOverStillDecidesTheNextStart() throws Exception {
    Run run = Run.of(source());
    run.until(() -> isAt(2));
    run.cancel();
    ConsumerRecord last = record();
    resetTo(1);
    consumers().put(last);

    assertThat(Run.of(source().endingVersion(1)).finish())
        .containsExactlyInAnyOrderElementsOf(inserts(ids(0, 3)));
    awaitRecordAt(2);
  }

  @Test
  void restoredJobGivesWayOnlyToAResetFromAfterItWasPlanned() throws Exception {
    Run run = Run.of(source());
    run.until(() -> isAt(2));
    String savepoint = run.stop(savepoints);
    // To a job that is planned next, this looks as a reset does to one that comes back from a
    // failover.
    Instant later = Instant.now().plusSeconds(3600);
    consumers().reset(new ConsumerRecord("c", record().tableId(), atCommit(1), later, null, null));

    assertThat(new Run(Run.read(Run.restoring(2, savepoint), source())).failure())
        .contains("it was reset to version 1");
    assertThat(next()).isEqualTo(atCommit(1));

    consumers()
        .reset(new ConsumerRecord("c", record().tableId(), atCommit(1), Instant.EPOCH, null, null));
    table.append(ids(3, 4));
    new Run(Run.read(Run.restoring(2, savepoint), source())).until(() -> isAt(3));
  }

  @Test
  void recordOfAReplacedTableAndBadUsesAreRefused() throws Exception {
    consumers().put(new ConsumerRecord("c", "another", atCommit(1), Instant.now(), null, null));

    assertThat(Run.of(source()).failure()).contains("another table", "sys.drop_consumer");
    assertThatThrownBy(() -> source().consumerId("../c").build())
        .hasMessageContainingAll("'../c' cannot name a consumer", table.path());
    assertThatThrownBy(() -> DeltaSource.forBoundedRowData(table.path()).consumerId("c").build())
        .hasMessageContaining("forContinuousRowData");
  }

  private DeltaSourceBuilder source() {
    return DeltaSource.forContinuousRowData(table.path())
        .updateCheckIntervalMillis(10)
        .consumerId("c");
  }

  private static DataStream<RowData> read(
      StreamExecutionEnvironment env, DeltaSourceBuilder source, boolean changelog) {
    return changelog ? source.buildChangelog(env, "t", "id") : Run.read(env, source);
  }

  private static StreamExecutionEnvironment withoutCheckpoints() {
    StreamExecutionEnvironment env = Run.environment(2);
    env.getCheckpointConfig().disableCheckpointing();
    return env;
  }

  private void resetTo(long version) {
    consumers()
        .reset(
            new ConsumerRecord(
                "c", record().tableId(), atCommit(version), Instant.now(), null, null));
  }

  private Consumers consumers() {
    return new Consumers(table.ref());
  }

  private ConsumerRecord record() {
    return consumers().find("c").orElseThrow();
  }

  private ConsumerPosition next() {
    return record().next();
  }

  private boolean isAt(long version) {
    return consumers().find("c").filter(c -> c.next().equals(atCommit(version))).isPresent();
  }

  private void awaitRecordAt(long version) {
    await(() -> isAt(version));
  }

  /** The last record is written while the job's result is on its way to the client. */
  private static void await(BooleanSupplier condition) {
    Instant deadline = Instant.now().plusSeconds(30);
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).isBefore(deadline);
      LockSupport.parkNanos(2_000_000);
    }
  }

  /** Fails where a sink commits: after the checkpoint that follows the last row, or at the end. */
  private static final class FailingCommit
      implements MapFunction<RowData, RowData>, CheckpointListener {
    private static final long serialVersionUID = 1L;
    private final boolean atLastRow;
    private int rows;

    FailingCommit(boolean atLastRow) {
      this.atLastRow = atLastRow;
    }

    @Override
    public RowData map(RowData row) {
      if (++rows == 3 && atLastRow) {
        notifyCheckpointComplete(0);
      }
      return row;
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
      if (rows == 3) {
        // Leaves the source the time to finish, and to record too much.
        LockSupport.parkNanos(100_000_000);
        throw new DeltaException("A planned failure");
      }
    }
  }
}
