package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.cut.Cut;
import dev.flinkdelta.rows.internal.cut.CutTable;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.Route;
import dev.flinkdelta.sink.internal.state.SinkTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Commits the cuts of one database.
 *
 * <p>A cut is a checkpoint's last committable, and no later checkpoint is committed before it. So
 * the newest version of each table holds exactly that checkpoint, whichever attempt committed it.
 */
final class CutRecorder implements CommitAction {
  private static final Duration EXPIRY_INTERVAL = Duration.ofHours(1);

  private final SinkSpec spec;
  private final LatestSnapshots tables;
  private Cut last = new Cut(0, Map.of());
  private Cut staged = last;
  private Instant nextExpiry = Instant.MIN;

  CutRecorder(SinkSpec spec, LatestSnapshots tables) {
    this.spec = spec;
    this.tables = tables;
  }

  @Override
  public void stage(Transaction transaction, Snapshot cuts, Committable committable) {
    long newest = CutTable.newestId(cuts);
    if (last.id() != newest) {
      last = CutTable.read(cuts, newest);
    }
    Map<String, Cut.Member> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    members.putAll(last.members());
    for (SinkTable table : ((Route.Cut) Objects.requireNonNull(committable.route())).changed()) {
      String name = table.name().name();
      members.remove(name);
      versionOf(table)
          .ifPresent(
              found ->
                  members.put(
                      name,
                      new Cut.Member(
                          name, found.version(), found.metadata().id(), found.table().toString())));
    }
    staged = new Cut(newest + 1, members);
    Instant now = Instant.now();
    transaction.operation("RECORD CUT", Map.of("cut", String.valueOf(staged.id())));
    transaction.add(CutTable.write(cuts, staged, committable.version(), now));
    Duration retention = spec.options().get(MirrorOptions.CUTS_RETENTION);
    if (now.isAfter(nextExpiry)) {
      nextExpiry = now.plus(retention.compareTo(EXPIRY_INTERVAL) < 0 ? retention : EXPIRY_INTERVAL);
      transaction.add(CutTable.expire(cuts, now.minus(retention)));
    }
  }

  /** Returns empty for a table that the user has dropped. */
  private Optional<Snapshot> versionOf(SinkTable table) {
    if (!spec.requireCatalog().resolve(table.name(), table.location())) {
      return Optional.empty();
    } else if (!table.awaitsCut()) {
      tables.forget(table.location());
    }
    // A table that this task has committed to was last seen in that commit.
    return tables.known(table.location()).or(() -> tables.latest(table.location()));
  }

  @Override
  public void landed(CommitResult result) {
    last = staged;
  }
}
