package dev.flinkdelta.sink.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.sink.internal.commit.Run.Saved;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitStoriesTest {
  static final StructType SCHEMA = FlinkTypes.toDelta(Events.TYPE);
  private static final String[] ALLOW_REWIND = {"sink.allow-rewind", "true"};
  private static final Map<String, String> NO_CHECKPOINTS =
      Map.of("delta.checkpointInterval", "9999");

  /** In memory, so that a slow disk does not use up the short timeouts. */
  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  Table table;
  private final AtomicReference<FaultyStorage.Hook> hook =
      new AtomicReference<>((call, file) -> {});

  private final CountDownLatch storyEnded = new CountDownLatch(1);

  @BeforeEach
  void createTable() {
    table = create(FaultyStorage.at(folder, (call, file) -> hook.get().on(call, file)));
  }

  @AfterEach
  void endRuns() {
    hook.set((call, file) -> {});
    storyEnded.countDown();
    Run.closeAll();
  }

  Table create(String path) {
    return new Table(path).create(SCHEMA, List.of(), NO_CHECKPOINTS);
  }

  Call writeOfACommit() {
    return Call.PUT_IF_ABSENT;
  }

  void dropAndCreateAgain() throws IOException {
    table.drop();
    table.create(SCHEMA, List.of(), Map.of());
  }

  String refusalAfterDrop() {
    return "dropped and recreated";
  }

  void stall(Call stalled) {
    hook.set(
        (call, file) -> {
          try {
            if (call == stalled) {
              storyEnded.await();
              throw new IOException("The store never answered");
            }
          } catch (InterruptedException e) {
            throw new InterruptedIOException();
          }
        });
  }

  void answerAgain() {
    hook.set((call, file) -> {});
  }

  private void onceAtCommit(Call moment, FaultyStorage.Hook fault) {
    hook.set(
        (call, file) -> {
          if (call == moment && FaultyStorage.isCommit(file)) {
            hook.set((later, other) -> {});
            fault.on(call, file);
          }
        });
  }

  @Test
  void abortedCheckpointsAndFailoversLeaveEveryRowOnceOver200Seeds() throws IOException {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Table own = create(folder.resolve("t" + seed).toString());
      Run run = Run.start(own);
      Saved completed = run.checkpoint();
      int next = 0;
      int checkpointed = 0;
      while (next < 6) {
        run.write(next++);
        int fate = random.nextInt(7);
        if (fate == 0) {
          run.skipCheckpoint();
        } else if (fate <= 2) {
          run.barrier();
        } else {
          completed = fate == 3 ? run.barrier() : run.checkpoint();
          checkpointed = next;
        }
        if (random.nextInt(4) == 0) {
          run.close();
          run = Run.restore(own, completed);
          next = checkpointed;
        }
      }
      run.checkpoint();
      run.close();
      assertThat(Run.rows(own)).as("seed %d", seed).containsExactly(0, 1, 2, 3, 4, 5);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCommitWhoseReplyIsLostOrWhoseOwnRetryIsRefusedIsRecognised(boolean refused)
      throws IOException {
    onceAtCommit(
        Call.AFTER_PUT_IF_ABSENT,
        (call, file) -> {
          throw refused ? new FileAlreadyExistsException("412") : new IOException("reset");
        });
    Run.start(table).write(1).checkpoint();

    assertThat(table.version()).isEqualTo(1);
    assertThat(folder.resolve(table.files().get(0).path())).exists();
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT_IF_ABSENT", "STAT"})
  void aStoreThatStopsAnsweringIsAnErrorAndLosesNothing(Call stalled) throws IOException {
    Saved saved = Run.start(table).write(1).barrier();
    Run run = new Run(table, saved, "sink.commit.timeout", "100 ms");
    stall(stalled == Call.PUT_IF_ABSENT ? writeOfACommit() : stalled);
    assertThatThrownBy(run::commit).hasMessageContaining("did not answer within 100 ms");

    answerAgain();
    Run.restore(table, saved);
    assertThat(Run.rows(table)).containsExactly(1);
  }

  @Test
  void racingJobsOverwriteNoVersion() throws Exception {
    List<Callable<Void>> jobs = new ArrayList<>();
    for (int job = 0; job < 4; job++) {
      int first = job * 10;
      jobs.add(
          () -> {
            try (Run run = Run.start(table)) {
              for (int row = first; row < first + 10; row++) {
                run.write(row).checkpoint();
              }
            }
            return null;
          });
    }
    ExecutorService threads = Executors.newFixedThreadPool(jobs.size());
    for (Future<Void> job : threads.invokeAll(jobs)) {
      job.get();
    }
    threads.shutdown();

    assertThat(table.version()).isEqualTo(40);
    assertThat(Run.rows(table)).isEqualTo(IntStream.range(0, 40).boxed().toList());
  }

  @Test
  void aCheckpointWhoseNumberAnEarlierRunUsedIsNeverSkipped() throws IOException {
    Run first = Run.start(table);
    Saved older = first.write(10).checkpoint();
    first.write(11).checkpoint();
    assertThatThrownBy(() -> Run.restore(table, older)).hasMessageContaining("older savepoint");

    Saved sameNumber = Run.restore(table, older, ALLOW_REWIND).write(111).barrier();
    Run.restore(table, sameNumber, ALLOW_REWIND);
    Run.restore(table, sameNumber, ALLOW_REWIND);
    assertThat(Run.rows(table)).containsExactly(10, 11, 111);
  }

  @Test
  void aSavepointFromBeforeTheFirstRowIsARewindToo() throws IOException {
    Run first = Run.start(table);
    Saved empty = first.checkpoint();
    first.write(1).checkpoint();

    assertThatThrownBy(() -> Run.restore(table, empty)).hasMessageContaining("older savepoint");
  }

  @Test
  void ofTwoJobsFromOneSavepointOneStopsOrBothWriteAllTheirRows() throws IOException {
    Saved savepoint = Run.start(table).write(0).checkpoint();
    Run a = Run.restore(table, savepoint).write(1);
    Run b = Run.restore(table, savepoint).write(2);
    Run slower = Run.restore(table, savepoint).write(9);
    a.barrier();
    Saved stuck = b.barrier();
    a.commit();
    assertThatThrownBy(b::commit).hasMessageContaining("started from the same savepoint");
    assertThatThrownBy(() -> Run.restore(table, stuck)).hasMessageContaining("same savepoint");
    assertThatThrownBy(slower::barrier).hasMessageContaining("started from the same one");

    a.write(3).checkpoint();
    Run.restore(table, stuck, ALLOW_REWIND);
    Run.restore(table, stuck, ALLOW_REWIND).write(4).checkpoint();
    a.write(5).checkpoint();
    assertThat(Run.rows(table)).containsExactly(0, 1, 2, 3, 4, 5);
  }

  @Test
  void anOldAttemptsCommitThatLandsDuringTheRestoreIsOneVersion() throws IOException {
    Run old = Run.start(table).write(1);
    Saved saved = old.barrier();
    onceAtCommit(Call.PUT_IF_ABSENT, (call, file) -> old.commit());
    Run.restore(table, saved);

    assertThat(table.version()).isEqualTo(1);
    assertThat(Run.rows(table)).containsExactly(1);
  }

  @Test
  void aSavepointWhoseTxnEntryHasExpiredWritesNoRowTwice() throws IOException {
    Run first = Run.start(table);
    Saved older = first.write(1).checkpoint();
    Saved newest = first.write(2).checkpoint();
    expireTransactions();

    assertThatThrownBy(() -> Run.restore(table, older)).hasMessageContaining("older savepoint");
    Run.restore(table, newest).write(3).checkpoint();
    assertThat(Run.rows(table)).containsExactly(1, 2, 3);
  }

  @Test
  void withTheLogGoneTheTxnEntryOrAFileStillProvesACommit() throws IOException {
    Saved saved = Run.start(table).write(1).checkpoint();
    table.alter(metadata -> metadata.withDescription("later"));
    cleanLog();
    Run.restore(table, saved);
    expireTransactions();
    cleanLog();
    new Run(table, saved).commit();

    assertThat(Run.rows(table)).containsExactly(1);
  }

  @Test
  void withNoProofEitherWayTheJobStops() throws IOException {
    Saved saved = Run.start(table).write(1).checkpoint();
    List<Action> removals = List.of(table.files().get(0).remove(0, true));
    Transaction.on(table.latest()).add(removals).commit();
    expireTransactions();
    cleanLog();

    assertThatThrownBy(() -> Run.restore(table, saved))
        .hasMessageContaining("may hold later commits");
    assertThatThrownBy(() -> new Run(table, saved).commit())
        .hasMessageContaining("Cannot tell whether");
    assertThat(Run.rows(table)).isEmpty();
  }

  @Test
  void restoredFilesThatAreGoneAreNotCommitted() throws IOException {
    Saved saved = Run.start(table).write(1).barrier();
    try (Stream<Path> files = Files.list(folder)) {
      Files.delete(files.filter(Files::isRegularFile).findAny().orElseThrow());
    }

    assertThatThrownBy(() -> Run.restore(table, saved)).hasMessageContaining(".parquet is gone");
    assertThat(table.version()).isZero();
  }

  @Test
  void aTableRecreatedBeforeTheCommitGetsNone() throws IOException {
    Run run = Run.start(table);
    run.write(1).checkpoint();
    Saved saved = run.write(2).barrier();
    dropAndCreateAgain();

    assertThatThrownBy(run::commit).hasMessageContaining(refusalAfterDrop());
    assertThatThrownBy(() -> new Run(table, saved).commit()).hasMessageContaining("recreated");
    assertThat(table.version()).isZero();
  }

  @Test
  void aNewConstraintStopsUncheckedRowsBeforeTheyAreCheckpointed() throws IOException {
    Run run = Run.start(table).write(1);
    table.alter(metadata -> metadata.withProperty("delta.constraints.small", "id < 5"));

    assertThatThrownBy(run::barrier).hasMessageContaining("new constraint id < 5");
  }

  @Test
  void aPropertyChangedDuringTheCommitDoesNotFailIt() throws IOException {
    onceAtCommit(
        Call.PUT_IF_ABSENT, (call, file) -> table.alter(m -> m.withProperty("owner", "ops")));
    Run.start(table).write(1).checkpoint();

    assertThat(table.version()).isEqualTo(2);
    assertThat(table.latest().metadata().configuration()).containsEntry("owner", "ops");
    assertThat(Run.rows(table)).containsExactly(1);
  }

  private void expireTransactions() throws IOException {
    table.alter(m -> m.withProperty("delta.setTransactionRetentionDuration", "interval 0 days"));
    CheckpointWriter.write(table.latest());
    assertThat(table.latest().transactions()).isEmpty();
  }

  private void cleanLog() throws IOException {
    Snapshot latest = table.latest();
    CheckpointWriter.write(latest);
    for (long version = 0; version < latest.version(); version++) {
      latest.table().storage().delete(latest.log().commitFile(version));
    }
  }
}
