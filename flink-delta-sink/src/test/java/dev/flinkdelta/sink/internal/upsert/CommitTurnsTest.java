package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.rows.internal.commit.RowChange;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommitTurnsTest {
  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  /** A change that only runs a step in each attempt. */
  private record Attempt(ThrowingRunnable<Exception> step) implements RowChange {
    @Override
    public void applyTo(Snapshot tip, RowDelta delta) {
      ThrowingRunnable.unchecked(step).run();
    }

    @Override
    public Map<String, Long> metrics(RowDelta delta, List<Action> actions) {
      return Map.of();
    }
  }

  private static long commit(ItemTable table, String name, CommitTurns turns, RowChange change) {
    Transaction txn =
        Transaction.on(table.log().latest())
            .operation(name, Map.of())
            .retries(new RetryPolicy(8, Duration.ZERO, Duration.ZERO, Duration.ofMinutes(1)));
    return new RowCommit(table.ref()).commit(txn, turns.taking(change)).commit().version();
  }

  @Test
  void aCommitLandsAlthoughAnotherJobCommitsDuringEachOfItsAttempts() throws Exception {
    ItemTable table = new ItemTable(folder);
    CommitTurns ofFastJob = new CommitTurns(table.log(), Duration.ofHours(1), RetryPolicy.DEFAULT);
    List<Thread> fast = new ArrayList<>();
    commit(
        table,
        "SLOW",
        new CommitTurns(
            table.log(),
            Duration.ZERO,
            new RetryPolicy(8, Duration.ZERO, Duration.ofSeconds(20), Duration.ofMinutes(1))),
        new Attempt(
            () -> {
              Thread other =
                  new Thread(() -> commit(table, "FAST", ofFastJob, new Attempt(() -> {})));
              fast.add(other);
              other.start();
              // Until it has committed, or waits for our turn to end.
              while (other.isAlive()
                  && Arrays.stream(other.getStackTrace())
                      .noneMatch(frame -> frame.getMethodName().equals("sleep"))) {
                other.join(5);
              }
            }));
    for (Thread other : fast) {
      other.join();
    }
    assertThat(
            LongStream.rangeClosed(1, table.log().latest().version())
                .mapToObj(version -> table.log().commit(version).info().operation()))
        .containsExactly("FAST", "FAST", "FAST", CommitTurns.OPERATION, "SLOW", "FAST");
    String turn = table.log().commit(4).info().operationParameters().get("millis");
    assertThat(Json.parse(turn).asLong())
        .as("room for the job's own backoff")
        .isGreaterThanOrEqualTo(40_000);
  }

  @Test
  void aRequestWhoseJobHasDiedRunsOut() {
    ItemTable table = new ItemTable(folder);
    Transaction.on(table.log().latest())
        .operation(CommitTurns.OPERATION, Map.of("millis", "300"))
        .commit();
    assertThat(
            commit(
                table,
                "NEXT",
                new CommitTurns(table.log(), Duration.ZERO, RetryPolicy.DEFAULT),
                new Attempt(() -> {})))
        .isEqualTo(2);
  }
}
