package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.commit.RowChange;
import dev.flinkdelta.rows.internal.commit.RowDelta;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Keeps one job's commit from losing every race. An attempt that rewrites change files or merges
 * again can take longer than another job's checkpoint interval, and would then never land.
 *
 * <p>A commit that has been losing for a while asks for a turn, with an empty commit of its own.
 * Other upserts that find that request at the tip wait until the tip moves, or until the time that
 * it names is up. It is a courtesy: nothing is wrong if a writer ignores it.
 */
final class CommitTurns {
  static final String OPERATION = "REQUEST TURN";

  private static final String MILLIS = "millis";
  private static final int PATIENT_ATTEMPTS = 3;
  private static final Duration MAX_TURN = Duration.ofMinutes(2);
  private static final long POLL_MILLIS = 200;

  private final DeltaLog log;
  private final Duration patience;
  private final Duration longestPause;

  /** The newest version that is known to ask for nothing. */
  private long passed = -1;

  /**
   * Prepares one job's commits to a table.
   *
   * @param patience how long a commit loses before it asks
   * @param retries the job's, whose pause before the next attempt must fit into a turn
   */
  CommitTurns(DeltaLog log, Duration patience, RetryPolicy retries) {
    this.log = log;
    this.patience = patience;
    // A job that hardly pauses still needs time for its request to land, and for clocks that
    // differ.
    this.longestPause =
        Collections.max(List.of(retries.maxBackoff(), RetryPolicy.DEFAULT.maxBackoff()));
  }

  void landed(Commit own) {
    passed = own.version();
  }

  /** Returns the change, made to wait for others' turns and to ask for its own. */
  RowChange taking(RowChange change) {
    long staged = System.nanoTime();
    return new RowChange() {
      private int attempts;

      @Override
      public void applyTo(Snapshot tip, RowDelta delta) throws IOException {
        awaitTurn(tip);
        long start = System.nanoTime();
        change.applyTo(tip, delta);
        long end = System.nanoTime();
        if (++attempts >= PATIENT_ATTEMPTS && end - staged >= patience.toNanos()) {
          askIfLost(tip, Duration.ofNanos(end - start));
        }
      }

      @Override
      public Map<String, Long> metrics(RowDelta delta, List<Action> actions) {
        return change.metrics(delta, actions);
      }
    };
  }

  private void awaitTurn(Snapshot tip) throws InterruptedIOException {
    long deadline = System.nanoTime() + requested(tip).toNanos();
    passed = tip.version();
    try {
      while (System.nanoTime() - deadline < 0 && log.commitHeader(tip.version() + 1).isEmpty()) {
        Thread.sleep(POLL_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the task was cancelled");
    }
  }

  /** Returns what is left of the turn that a version asks of us. */
  private Duration requested(Snapshot version) {
    Commit commit =
        version.version() <= passed ? null : log.commitHeader(version.version()).orElse(null);
    if (commit == null || !OPERATION.equals(commit.info().operation())) {
      return Duration.ZERO;
    }
    long millis =
        Json.parse(commit.info().operationParameters().getOrDefault(MILLIS, "0")).asLong();
    long age = Math.max(0, System.currentTimeMillis() - commit.timestamp());
    return Duration.ofMillis(Math.max(0, Math.min(millis, MAX_TURN.toMillis()) - age));
  }

  private void askIfLost(Snapshot tip, Duration attempt) {
    Snapshot latest = log.advance(tip);
    if (latest.version() == tip.version() || !requested(latest).isZero()) {
      return;
    }
    // The next attempt begins after a pause, and has more to catch up with.
    Duration turn = attempt.multipliedBy(3).plus(longestPause.multipliedBy(2));
    passed =
        Transaction.on(latest)
            .operation(OPERATION, Map.of(MILLIS, String.valueOf(turn.toMillis())))
            .commit()
            .commit()
            .version();
  }
}
