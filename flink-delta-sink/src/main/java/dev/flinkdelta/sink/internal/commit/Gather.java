package dev.flinkdelta.sink.internal.commit;

import static dev.flinkdelta.sink.internal.state.StreamPosition.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.sink.internal.plan.SchemaDrift;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.GatherState;
import dev.flinkdelta.sink.internal.state.Progress;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.write.DeadLetters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Turns all writers' results into one committable for each table and checkpoint, and owns the
 * stream's identity.
 *
 * <p>A committable in a completed checkpoint must be committed, or the job can never go on. So all
 * that could refuse one is checked here first, where failing only costs a replay: a table that was
 * replaced, one that is ahead of this state, and one whose rules have changed.
 */
public final class Gather {
  private final SinkSpec spec;
  private final LatestSnapshots tables;
  private final RewindCheck rewinds;
  private final SinkTables named;
  private final String appId;
  private final Map<Location, StreamPosition> positions = new LinkedHashMap<>();
  private final Map<Location, List<WriteResult>> pending = new LinkedHashMap<>();

  private final Set<String> removed = new HashSet<>();
  private boolean overwritten;

  public Gather(SinkSpec spec, GatherState state) {
    this.spec = spec;
    this.tables = new LatestSnapshots(spec);
    this.rewinds = new RewindCheck(spec, tables);
    this.named = new SinkTables(spec, state.named());
    this.appId = state.appId();
    state.positions().forEach(position -> positions.put(position.table(), position));
    state.held().forEach(this::add);
    this.overwritten = state.overwritten();
  }

  public static String newAppId() {
    return "flink-" + UUID.randomUUID();
  }

  public GatherState state() {
    return new GatherState(
        appId,
        List.copyOf(positions.values()),
        pending.values().stream().flatMap(List::stream).toList(),
        overwritten,
        named.state());
  }

  public void add(WriteResult result) {
    if (!named.note(result) || (!result.basis().mode().appends() && isRepeat(result))) {
      return;
    }
    List<WriteResult> results = pending.computeIfAbsent(result.table(), t -> new ArrayList<>());
    if (results.isEmpty() || !sameFiles(results.get(results.size() - 1), result)) {
      results.add(
          new WriteResult(
              result.table(),
              result.basis(),
              new ArrayList<FileAction>(),
              new ArrayList<>(),
              result.route()));
    }
    WriteResult last = results.remove(results.size() - 1);
    Metadata both =
        IdentityMarks.furthest(last.basis().metadata(), result.basis().metadata()).orElseThrow();
    WriteResult merged =
        new WriteResult(
            last.table(),
            last.basis().withMetadata(both),
            last.files(),
            last.upserts(),
            last.route());
    results.add(merged);
    merged.files().addAll(result.files());
    merged.upserts().addAll(result.upserts());
  }

  /**
   * Tells whether an overwrite's result has been received before. A writer that is restored after
   * its input has ended sends its final results again.
   */
  private boolean isRepeat(WriteResult result) {
    List<String> removals =
        result.files().stream().filter(RemoveFile.class::isInstance).map(FileAction::path).toList();
    if (overwritten && removals.isEmpty() && !result.isEmpty()) {
      throw new DeltaException(
          "Cannot overwrite %s: this job's state is from after its overwrite. Start it again without its state."
              .formatted(result.table()));
    }
    return overwritten || (!removals.isEmpty() && !removed.addAll(removals));
  }

  private static boolean sameFiles(WriteResult a, WriteResult b) {
    return a.basis().change() == b.basis().change()
        && a.basis().mode().equals(b.basis().mode())
        && IdentityMarks.furthest(a.basis().metadata(), b.basis().metadata()).isPresent()
        && Objects.equals(a.route(), b.route());
  }

  /**
   * Stops if a table has commits of this stream that the state does not know. A table that is gone
   * is left alone: it matters only if it gets rows again.
   */
  public void checkPositions() {
    List<Location> all = new ArrayList<>(positions.keySet());
    if (!all.contains(spec.table().root()) && spec.catalog() == null) {
      all.add(spec.table().root());
    }
    all.removeIf(table -> !named.resolve(table));
    for (Location table : all) {
      // Load the table anew, because advancing the cached snapshot fails if the table was dropped.
      tables
          .timed(table, () -> tables.log(table).latestIfExists())
          .ifPresent(snapshot -> positions.put(table, checkedPosition(snapshot)));
    }
  }

  /** Does what keeps idle tables, and their cuts, readable after a restore. */
  public void tendIdleTables() {
    checkPositions();
    named.renewCuts();
  }

  /** Returns the committables of a checkpoint. Overwrites wait for the end of the input. */
  public List<Committable> checkpoint(long checkpointId, boolean endOfInput) {
    List<Committable> committables = new ArrayList<>();
    named.cuts(endOfInput).forEach(this::add);
    for (List<WriteResult> results : List.copyOf(pending.values())) {
      WriteResult first = results.get(0);
      if (endOfInput || first.basis().mode().appends()) {
        StreamPosition after = positionFor(results);
        committables.addAll(
            CommitSteps.of(
                new Committable(
                    after,
                    checkpointId,
                    UUID.randomUUID().toString(),
                    System.currentTimeMillis(),
                    true,
                    results)));
        positions.put(first.table(), after.at(checkpointId, after.logVersion()));
        pending.remove(first.table());
        overwritten |= !first.basis().mode().appends();
      }
    }
    return committables;
  }

  /**
   * Returns the committables of a job that has no state. A retry of the job's tasks gets the same
   * ids, so an earlier commit under this {@code appId} is this very one, and no rewind.
   */
  public List<Committable> onlyCommit() {
    List<Committable> committables = new ArrayList<>();
    named.cuts(true).forEach(this::add);
    pending.forEach(
        (table, results) -> {
          WriteBasis basis = results.get(0).basis();
          Optional<Snapshot> latest = latest(table);
          boolean noTrace =
              latest.isPresent()
                  && latest.get().transaction(appId).isEmpty()
                  && !TableProperties.TRANSACTION_RETENTION.isSet(latest.get().metadata());
          boolean retry = latest.flatMap(now -> now.transaction(appId)).isPresent();
          long logVersion = noTrace ? latest.get().version() : retry ? NONE : basis.version();
          committables.addAll(
              CommitSteps.of(
                  new Committable(
                      new StreamPosition(table, basis.metadata().id(), appId, NONE, logVersion),
                      1,
                      UUID.nameUUIDFromBytes((appId + table).getBytes(UTF_8)).toString(),
                      System.currentTimeMillis(),
                      false,
                      results)));
        });
    pending.clear();
    return committables;
  }

  /**
   * Gives the committables the input's progress, and adds one without rows for each other table of
   * the sink. Dead letters are not among those.
   */
  public List<Committable> withProgress(
      List<Committable> rows, long checkpointId, Progress progress) {
    Map<Location, StreamPosition> others = new LinkedHashMap<>(positions);
    rows.forEach(committable -> others.put(committable.table(), committable.after()));
    DeadLetters.table(spec).ifPresent(deadLetters -> others.remove(deadLetters.root()));
    if (others.isEmpty() && spec.catalog() == null) {
      others.put(
          spec.table().root(), new StreamPosition(spec.table().root(), "", appId, NONE, NONE));
    }
    List<Committable> all = new ArrayList<>();
    for (Committable committable : rows) {
      others.remove(committable.table());
      all.add(CommitSteps.isEarly(committable) ? committable : committable.with(progress));
    }
    if (spec.mode().appends()) {
      others
          .values()
          .forEach(
              at -> all.add(new Committable(at, checkpointId, "", 0, true, List.of(), progress)));
    }
    return all;
  }

  private StreamPosition positionFor(List<WriteResult> results) {
    Location table = results.get(0).table();
    WriteBasis basis = results.get(0).basis();
    if (basis.createsTable()) {
      return new StreamPosition(table, basis.metadata().id(), appId, NONE, NONE);
    }
    Optional<Snapshot> latest = latest(table);
    for (WriteResult result : results) {
      String id = result.basis().metadata().id();
      if (latest.isEmpty() || !latest.get().metadata().id().equals(id)) {
        throw LatestSnapshots.replaced(table, id, latest);
      }
    }
    Snapshot snapshot = latest.orElseThrow();
    snapshot.checkWritable();
    if (basis.mode().appends()) {
      SchemaDrift.checkBeforeCheckpoint(snapshot, CommitSteps.last(results));
    }
    return checkedPosition(snapshot);
  }

  private Optional<Snapshot> latest(Location table) {
    if (named.isDropped(table)) {
      tables.forget(table);
    }
    return named.resolve(table) ? tables.latest(table) : Optional.empty();
  }

  private StreamPosition checkedPosition(Snapshot snapshot) {
    Location table = snapshot.table().root();
    String tableId = snapshot.metadata().id();
    StreamPosition known = positions.get(table);
    return known == null || (named.isDropped(table) && !known.tableId().equals(tableId))
        ? rewinds.check(
            new StreamPosition(table, tableId, appId, NONE, snapshot.version()), snapshot)
        : rewinds.check(known, snapshot);
  }
}
