package dev.flinkdelta.core.internal.txn;

import dev.flinkdelta.core.CommitStateUnknownException;
import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.ConcurrentTransactionException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.ProtocolChangedException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.Deadline;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.StalledCommits;
import dev.flinkdelta.core.internal.log.TableRef;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits a transaction as the table's next version, and retries when another writer takes it.
 *
 * <p>A transaction lands at most once. Before each attempt, the loop reads the log up to its newest
 * commit and checks each new one for a conflict. If an earlier attempt landed but the store's reply
 * was lost, that read finds it by its {@code txnId}. An attempt whose outcome is unknown is
 * repeated only at the same version, which can hold just one commit.
 */
final class CommitLoop {
  private static final int MAX_STORE_FAILURES = 5;

  private final Transaction txn;
  private final TableRef table;
  private final String commitId;
  private @Nullable Snapshot base;
  private final List<Action> actions;
  private int conflicts;
  private List<Action> planned = List.of();
  private long plannedFor = -1;

  /**
   * The failure that leaves it unknown whether we committed the version after {@code base}, or null
   * if we certainly did not.
   */
  private @Nullable IOException unknown;

  CommitLoop(Transaction txn) {
    this.txn = txn;
    this.table = txn.log.table();
    this.commitId = txn.info.path("txnId").asText();
    this.base = txn.read;
    this.actions = List.copyOf(txn.actions);
    if (txn.protocol != null) {
      txn.log.checkReachedThroughItsCatalog(txn.protocol);
    }
  }

  CommitResult run() {
    int lostRaces = 0;
    int failures = 0;
    while (true) {
      IOException failure;
      try {
        Optional<CommitResult> result = attempt();
        if (result.isPresent()) {
          return result.get();
        }
        lostRaces++;
        failure = null;
      } catch (IOException e) {
        failures++;
        failure = e;
      }
      if (failure != null
          && (failures >= MAX_STORE_FAILURES || failure instanceof InterruptedIOException)) {
        throw giveUp(failure);
      }
      if (lostRaces > txn.retries.maxRetries()) {
        return lastLook(lostRaces);
      }
      pause(lostRaces + 3 * failures - 1);
    }
  }

  /** Returns empty after a lost race. */
  private Optional<CommitResult> attempt() throws IOException {
    Optional<CommitResult> earlier = txn.takeFreshTip() ? Optional.empty() : catchUp();
    if (earlier.isPresent()) {
      return earlier;
    }
    Snapshot on = base;
    long version = nextVersion();
    List<Action> all = withPlanned();
    List<Action> lines =
        new CommitBuilder(txn, on, timed(() -> on == null ? 0L : on.timestamp())).build(all);
    CommitOutcome outcome;
    try {
      outcome = timed(() -> table.backend().commit(table, version, lines));
    } catch (InterruptedIOException e) {
      outcome = new CommitOutcome.Unknown(e);
    }
    if (outcome instanceof CommitOutcome.Committed committed) {
      Commit commit = new Commit(version, committed.file(), lines);
      return Optional.of(
          on != null && StalledCommits.follows(committed, on)
              ? new CommitResult(commit, on.plus(commit), conflicts)
              : result(commit));
    } else if (outcome instanceof CommitOutcome.Failed failed) {
      throw failed.cause();
    } else if (outcome instanceof CommitOutcome.Unknown lost) {
      unknown = lost.cause();
      throw lost.cause();
    }
    // The version exists, but it may be ours: the store's client can retry a put that succeeded.
    // The outcome stays unknown until catchUp has read that commit.
    unknown = new FileAlreadyExistsException(txn.log.commitFile(version).toString());
    return Optional.empty();
  }

  private List<Action> withPlanned() throws IOException {
    // Plan only once for each version. An earlier attempt at this version may yet land, and
    // planning again could delete files that it names.
    if (txn.plan != null && base != null && plannedFor != nextVersion()) {
      planned = txn.plan.actionsAfter(base);
      plannedFor = nextVersion();
    }
    List<Action> all = Stream.concat(actions.stream(), planned.stream()).toList();
    return Stream.concat(all.stream(), txn.marks.marksAfter(base, all).stream()).toList();
  }

  private CommitResult lastLook(int lostRaces) {
    try {
      return catchUp()
          .orElseThrow(
              () ->
                  new ConcurrentCommitException(
                      "Cannot commit to "
                          + table
                          + ": other writers took the next version "
                          + lostRaces
                          + " times, last version "
                          + (nextVersion() - 1)
                          + ". Nothing was committed. Raise 'sink.commit.max-retries', or commit less often.",
                      nextVersion() - 1));
    } catch (IOException e) {
      throw giveUp(e);
    }
  }

  /** Checks each commit that we have not seen, and returns ours if it is among them. */
  private Optional<CommitResult> catchUp() throws IOException {
    for (Optional<Commit> next = timed(this::next); next.isPresent(); next = timed(this::next)) {
      Commit winner = next.get();
      if (commitId.equals(winner.info().txnId())) {
        return Optional.of(result(winner));
      }
      unknown = null;
      Snapshot before = base;
      if (before == null) {
        throw new ProtocolChangedException(
            ReadSet.message(table, winner, "created the table first", "Run the operation again"),
            winner.version());
      }
      Snapshot after = before.plus(winner);
      checkTable(winner, before, after);
      txn.reads.check(winner, before.metadata(), actions);
      base = after;
      conflicts++;
    }
    return Optional.empty();
  }

  private Optional<Commit> next() {
    if (base != null) {
      return txn.log.next(base);
    }
    // Version 0 of a table that exists may have been cleaned up.
    return txn.log.exists()
        ? Optional.of(txn.log.commit(txn.log.history().earliestCommit()))
        : Optional.empty();
  }

  private void checkTable(Commit winner, Snapshot before, Snapshot after) {
    if (!after.protocol().equals(before.protocol())) {
      after.checkWritable();
      if (txn.protocol != null) {
        throw new ProtocolChangedException(
            ReadSet.message(
                table, winner, "changed the table's protocol", "Run the operation again"),
            winner.version());
      }
    }
    if (!txn.follow(before.metadata(), after.metadata())) {
      throw new MetadataChangedException(
          ReadSet.message(
              table, winner, "changed the table's schema or properties", "Run the operation again"),
          winner.version());
    }
    for (Action ours : actions) {
      if (ours instanceof SetTransaction mark
          && winner.all(SetTransaction.class).stream()
              .anyMatch(theirs -> theirs.appId().equals(mark.appId()))) {
        throw new ConcurrentTransactionException(
            ReadSet.message(
                table,
                winner,
                "was written under the same appId " + mark.appId(),
                "Two jobs may have started from one savepoint; stop one"),
            winner.version());
      } else if (ours instanceof DomainMetadata domain
          && winner.all(DomainMetadata.class).stream()
              .anyMatch(theirs -> theirs.domain().equals(domain.domain()))) {
        throw new MetadataChangedException(
            ReadSet.message(
                table, winner, "changed the domain " + domain.domain(), "Run the operation again"),
            winner.version());
      }
    }
  }

  private CommitResult result(Commit commit) throws IOException {
    Snapshot before = base;
    Snapshot committed = before == null ? Snapshot.first(txn.log, commit) : before.plus(commit);
    // Until it is confirmed, a failure of the store must not be reported as "nothing was
    // committed".
    unknown = new FileAlreadyExistsException(commit.file().location().toString());
    return timed(
        () -> {
          StalledCommits.confirm(txn.log, before, committed);
          return new CommitResult(commit, committed, conflicts);
        });
  }

  private long nextVersion() {
    return base == null ? 0 : base.version() + 1;
  }

  private DeltaException giveUp(IOException cause) {
    if (unknown != null) {
      return new CommitStateUnknownException(
          "The commit of version "
              + nextVersion()
              + " to "
              + table
              + " may or may not have landed: "
              + cause.getMessage()
              + ". A restarted sink finds out by itself; otherwise look for txnId "
              + commitId
              + " in that version before writing again.",
          cause);
    }
    return new DeltaException(
        "Cannot commit to "
            + table
            + ": "
            + cause.getMessage()
            + ". Nothing was committed. Check the store, then try again.",
        cause);
  }

  private void pause(int retry) {
    try {
      Thread.sleep(txn.retries.pauseMillis(retry));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw giveUp(new InterruptedIOException("the task was cancelled"));
    }
  }

  private <T> T timed(Supplier<T> step) throws IOException {
    try {
      return Deadline.call(txn.retries.timeout(), step);
    } catch (DeltaException e) {
      if (e.getCause() instanceof IOException) {
        throw new IOException(e.getMessage(), e);
      }
      throw e;
    }
  }
}
