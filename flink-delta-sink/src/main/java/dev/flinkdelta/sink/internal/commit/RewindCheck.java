package dev.flinkdelta.sink.internal.commit;

import static dev.flinkdelta.sink.internal.state.StreamPosition.NONE;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether a table is ahead of a stream's state, as after a start from an old savepoint.
 */
record RewindCheck(SinkSpec spec, LatestSnapshots tables) {
  private static final Logger LOG = LoggerFactory.getLogger(RewindCheck.class);

  /** Returns the position to go on from, or stops the job. */
  StreamPosition check(StreamPosition position, Snapshot snapshot) {
    Location table = snapshot.table().root();
    String tableId = snapshot.metadata().id();
    boolean allowRewind = spec.options().get(DeltaOptions.SINK_ALLOW_REWIND);
    if (!position.tableId().equals(tableId) && !allowRewind) {
      throw LatestSnapshots.replaced(table, position.tableId(), Optional.of(snapshot));
    }
    Optional<String> rewind =
        position.tableId().equals(tableId)
            ? rewind(position, snapshot)
            : Optional.of("the table was dropped and recreated");
    if (rewind.isEmpty()) {
      return position.at(position.version(), snapshot.version());
    } else if (!allowRewind) {
      throw new DeltaException(
          "Cannot write to %s: %s. This job was started from an older savepoint, or another job was started from the same one. Start from the newest savepoint, or set 'sink.allow-rewind' = 'true' to write the rows since then again."
              .formatted(table, rewind.get()));
    }
    String fresh = Gather.newAppId();
    LOG.warn("Going on in {} under the new appId {}, because {}.", table, fresh, rewind.get());
    return new StreamPosition(table, tableId, fresh, NONE, snapshot.version());
  }

  /** Returns why the table is, or may be, ahead of a position. */
  private Optional<String> rewind(StreamPosition position, Snapshot snapshot) {
    String state =
        position.version() == NONE
            ? "the job's state knows none"
            : "the job's state ends at checkpoint " + position.version();
    Optional<SetTransaction> mark = snapshot.transaction(position.appId());
    if (mark.isPresent()) {
      return mark.filter(txn -> txn.version() > position.version())
          .map(
              txn ->
                  "it holds checkpoint %d of appId %s, but %s"
                      .formatted(txn.version(), txn.appId(), state));
    } else if (position.version() == NONE
        && !TableProperties.TRANSACTION_RETENTION.isSet(snapshot.metadata())) {
      return Optional.empty();
    }
    // The txn entry may have expired, so search the commits themselves for a later one.
    LogSearch later =
        LogSearch.after(
            position.logVersion(),
            snapshot,
            tables,
            commit ->
                commit.all(SetTransaction.class).stream()
                    .anyMatch(
                        txn ->
                            txn.appId().equals(position.appId())
                                && txn.version() > position.version()));
    return switch (later) {
      case ABSENT -> Optional.empty();
      case FOUND ->
          Optional.of("it holds later commits of appId " + position.appId() + ", but " + state);
      case LOG_GONE ->
          Optional.of(
              "it may hold later commits of appId %s, whose txn entry has expired and whose part of the log is gone, and %s"
                  .formatted(position.appId(), state));
    };
  }
}
