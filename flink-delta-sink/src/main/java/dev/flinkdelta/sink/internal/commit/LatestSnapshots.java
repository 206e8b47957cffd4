package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Deadline;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The newest known snapshot of each table of a sink. No call waits for the store without end. */
final class LatestSnapshots {
  private final SinkSpec spec;
  private final Map<Location, Snapshot> known = new HashMap<>();

  LatestSnapshots(SinkSpec spec) {
    this.spec = spec;
  }

  DeltaLog log(Location table) {
    return spec.tableAt(table).log();
  }

  Optional<Snapshot> latest(Location table) {
    Snapshot before = known.get(table);
    DeltaLog log = log(table);
    Optional<Snapshot> latest =
        timed(
            table, () -> before == null ? log.latestIfExists() : Optional.of(log.advance(before)));
    latest.ifPresent(this::remember);
    return latest;
  }

  /** Returns empty, where {@link #latest} may fail, if the table was dropped or replaced. */
  Optional<Snapshot> latestUnlessGone(Location table, Predicate<Snapshot> isSame) {
    try {
      return latest(table).filter(isSame);
    } catch (DeltaException e) {
      if (timed(table, () -> log(table).latestIfExists()).filter(isSame).isPresent()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Returns the newest snapshot seen so far, without asking the store. */
  Optional<Snapshot> known(Location table) {
    return Optional.ofNullable(known.get(table));
  }

  boolean exists(Location table, Location file) {
    return timed(
        table,
        () -> {
          try {
            return spec.tableAt(table).storage().stat(file).isPresent();
          } catch (IOException e) {
            throw new DeltaException(
                "Cannot look for " + file + ": " + e + ". Check the store.", e);
          }
        });
  }

  void forget(Location table) {
    known.remove(table);
  }

  void remember(Snapshot snapshot) {
    known.put(snapshot.table().root(), snapshot);
  }

  <T> T timed(Location table, Supplier<T> step) {
    try {
      return Deadline.call(spec.options().get(DeltaOptions.COMMIT_TIMEOUT), step);
    } catch (InterruptedIOException e) {
      throw new DeltaException(
          "Cannot read " + table + ": " + e.getMessage() + ". Check the store.", e);
    }
  }

  static DeltaException replaced(Location table, String expectedId, Optional<Snapshot> found) {
    return new DeltaException(
        "Cannot write to %s: the table that this job was writing (id %s) was dropped%s. Start the job again without its state."
            .formatted(
                table,
                expectedId,
                found.map(now -> " and recreated (id " + now.metadata().id() + ")").orElse("")));
  }
}
