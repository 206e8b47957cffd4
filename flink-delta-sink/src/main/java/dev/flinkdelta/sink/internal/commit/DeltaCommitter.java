package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StorageClients;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SchemaDrift;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.Route;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.time.TimePlan;
import dev.flinkdelta.sink.internal.upkeep.Upkeep;
import dev.flinkdelta.sink.internal.write.DeadLetters;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits each committable exactly once.
 *
 * <p>Flink hands them over in order, and hands over again after a restore any that it is unsure of.
 * One is skipped only on {@link CommitProof}'s proof. Every other trouble fails the job, and no
 * data file is ever deleted here, because a failed commit may be tried again or may have landed.
 */
public final class DeltaCommitter implements Committer<Committable> {
  private static final Logger LOG = LoggerFactory.getLogger(DeltaCommitter.class);

  private final SinkSpec spec;
  private final String jobId;
  private final long restoredCheckpointId;
  private final LatestSnapshots tables;
  private final RetryPolicy retries;
  private final LogUpkeep upkeep = LogUpkeep.background();
  private final CommitMetrics metrics;
  private final ProgressCommitter progress;
  private final StorageClients.Lease storage;
  private final Map<Location, Upserts> upserts = new HashMap<>();
  private final Map<Location, CutRecorder> cuts = new HashMap<>();

  /**
   * Compacts and vacuums routed tables and the dead-letter table. The writers do that for the
   * sink's own table.
   */
  private final Upkeep otherTables;

  private CommitAction amendment = (transaction, snapshot, committable) -> {};

  /** Takes the id of the checkpoint that the job was restored from, or 0. */
  public DeltaCommitter(
      SinkSpec spec, TimePlan time, String jobId, long restoredCheckpointId, MetricGroup group) {
    this.spec = spec;
    this.jobId = jobId;
    this.restoredCheckpointId = restoredCheckpointId;
    this.tables = new LatestSnapshots(spec);
    this.retries = DeltaOptions.retryPolicy(spec.options());
    this.metrics = new CommitMetrics(group, upkeep, DeadLetters.table(spec).orElse(null));
    this.progress =
        new ProgressCommitter(spec, time, tables, upkeep, restoredCheckpointId > 0, group);
    this.otherTables = Upkeep.sole(spec, group);
    this.storage = spec.table().ownStorage();
  }

  /** Adds a step that is staged after the rows of each append. */
  public DeltaCommitter amendedBy(CommitAction step) {
    amendment = step;
    return this;
  }

  @Override
  public void commit(Collection<CommitRequest<Committable>> requests) throws IOException {
    for (CommitRequest<Committable> request : requests) {
      if (!commit(request.getCommittable())) {
        request.signalAlreadyCommitted();
      }
    }
  }

  /** Returns false if there was nothing left to do. */
  public boolean commit(Committable committable) throws IOException {
    if (committable.results().isEmpty()) {
      progress.advance(committable);
      return true;
    }
    resolve(committable);
    boolean committed = commitRows(committable);
    progress.landed(committable, tables.known(committable.table()).orElseThrow());
    return committed;
  }

  /** Finds a table in the sink's catalog, where it may have replaced one that was dropped. */
  private void resolve(Committable committable) {
    Location table = committable.table();
    String id = committable.after().tableId();
    if (!(committable.route() instanceof Route.Named route)) {
      return;
    } else if (!spec.requireCatalog().resolve(route.name(), table)) {
      throw LatestSnapshots.replaced(table, id, Optional.empty());
    } else if (tables.known(table).filter(known -> !known.metadata().id().equals(id)).isPresent()) {
      tables.forget(table);
      Optional.ofNullable(upserts.remove(table)).ifPresent(Upserts::close);
    }
  }

  private boolean commitRows(Committable committable) throws IOException {
    long start = System.nanoTime();
    for (int attempt = 0; ; attempt++) {
      Optional<Snapshot> latest = tables.latest(committable.table());
      if (isDone(committable, latest)) {
        return false;
      }
      if (attempt == 0 && committable.version() <= restoredCheckpointId) {
        checkFilesExist(committable);
      }
      boolean appends = committable.basis().mode().appends();
      try {
        CommitResult result =
            appends ? append(committable, latest.orElseThrow()) : overwrite(committable);
        tables.remember(result.snapshot());
        metrics.conflicts(result.conflicts());
        metrics.committed(result, start);
        LOG.info("Committed {} as {}.", committable, result.snapshot());
        if (committable.streaming() && !committable.table().equals(spec.table().root())) {
          otherTables.tend(committable.table());
        }
        return true;
      } catch (ConcurrentCommitException e) {
        metrics.conflicts(1);
        // A plain ConcurrentCommitException means that the retries have been used up already.
        boolean again =
            appends ? e.getClass() != ConcurrentCommitException.class : latest.isEmpty();
        if (!again || attempt >= retries.maxRetries()) {
          throw e;
        }
      }
    }
  }

  private boolean isDone(Committable committable, Optional<Snapshot> latest) {
    String tableId = committable.after().tableId();
    WriteBasis basis = committable.basis();
    if (latest.isPresent()
        && (latest.get().metadata().id().equals(tableId)
            || (basis.createsTable()
                && latest.get().transaction(committable.after().appId()).isPresent()))) {
      return CommitProof.hasLanded(committable, latest.get(), tables);
    } else if (!basis.createsTable()) {
      throw LatestSnapshots.replaced(committable.table(), tableId, latest);
    } else if (latest.isPresent() && basis.mode().kind() != WriteMode.Kind.CREATE_IF_ABSENT) {
      throw new ConcurrentCommitException(
          "Cannot create %s: another writer created it while this job ran. Nothing was committed. Run the statement again."
              .formatted(committable.table()),
          0);
    }
    return latest.isPresent();
  }

  private CommitResult append(Committable committable, Snapshot latest) throws IOException {
    Transaction transaction = Transaction.onTip(latest).add(markFor(committable, latest));
    Metadata metadata =
        SchemaDrift.metadataToCommit(
            latest,
            committable.results(),
            (rules, result) -> ConstraintRecheck.rows(latest.table(), rules, result, spec.zone()));
    if (!metadata.equals(latest.metadata())) {
      transaction.metadata(metadata);
    }
    CommitAction action = actionFor(committable);
    action.stage(transaction, latest, committable);
    amendment.stage(transaction, latest, committable);
    CommitResult result = commit(transaction, committable);
    action.landed(result);
    return result;
  }

  private CommitAction actionFor(Committable committable) {
    Route.Erasure erasure = committable.results().get(0).erasure();
    if (erasure != null) {
      return new Erasures(spec.tableAt(committable.table()), erasure);
    } else if (committable.route() instanceof Route.Cut) {
      return cuts.computeIfAbsent(committable.table(), table -> new CutRecorder(spec, tables));
    }
    return committable.upserts().isEmpty() ? new Appends() : upserts(committable);
  }

  private Upserts upserts(Committable committable) {
    return upserts.computeIfAbsent(
        committable.table(),
        table -> new Upserts(tables.log(table), spec, committable.basis().metadata()));
  }

  private CommitResult overwrite(Committable committable) throws IOException {
    WriteBasis basis = committable.basis();
    Location table = committable.table();
    Snapshot read =
        basis.createsTable()
            ? null
            : tables.timed(table, () -> tables.log(table).snapshotAt(basis.version()));
    Transaction transaction =
        read == null
            ? Transaction.create(tables.log(table), basis.metadata())
            : Transaction.on(read);
    if (committable.results().size() > 1) {
      throw new DeltaException(
          "Cannot overwrite %s: the job was planned again after it had written files. Start it again without its state."
              .formatted(table));
    } else if (read != null && !basis.metadata().equals(read.metadata())) {
      transaction.metadata(basis.metadata());
    }
    if (basis.change() == WriteBasis.SchemaChange.REPLACE) {
      transaction.dropClustering();
    }
    boolean keyed = !committable.upserts().isEmpty();
    Committable plain = keyed ? upserts(committable).asNewFiles(committable) : committable;
    tables.timed(table, () -> new Overwrites(spec.zone()).stage(transaction, read, plain));
    transaction.isolation(spec.options().get(DeltaOptions.SINK_ISOLATION_LEVEL));
    CommitResult result = commit(transaction.add(CommitProof.markOf(committable)), committable);
    if (keyed) {
      upserts(committable).landed(result);
    }
    return result;
  }

  private CommitResult commit(Transaction transaction, Committable committable) {
    return progress
        .mark(transaction, committable)
        .commitId(committable.commitId())
        .tag("flink.jobId", jobId)
        .tag("flink.checkpointId", String.valueOf(committable.version()))
        .userMetadata(spec.options().get(DeltaOptions.USER_METADATA))
        .retries(retries)
        .upkeep(upkeep)
        .commit();
  }

  /** Returns the {@code txn} action, after checking that this commit is its stream's next. */
  private SetTransaction markFor(Committable committable, Snapshot latest) {
    StreamPosition after = committable.after();
    Optional<SetTransaction> found = latest.transaction(after.appId());
    if (found.isEmpty() || found.get().version() == after.version()) {
      return CommitProof.markOf(committable);
    } else if (!spec.options().get(DeltaOptions.SINK_ALLOW_REWIND)) {
      throw new DeltaException(
          "Cannot commit %s to %s: the table holds checkpoint %d of that appId, which is not the one before. Another job was started from the same savepoint, or this one from an older one. Stop one of them, or set 'sink.allow-rewind' = 'true' to write the rows of both."
              .formatted(committable, committable.table(), found.get().version()));
    }
    // Never lower the txn version: CommitProof takes a lower one as proof that a commit has not
    // landed.
    return found.get().version() < committable.version()
        ? CommitProof.markOf(committable)
        : found.get();
  }

  private void checkFilesExist(Committable committable) {
    for (FileAction file : committable.files()) {
      Location location = committable.table().resolve(file.path());
      if (!(file instanceof RemoveFile) && !tables.exists(committable.table(), location)) {
        throw new DeltaException(
            "Cannot commit %s to %s: its file %s is gone, probably because VACUUM ran while the job was down. Put the file back, or write these rows again from an earlier savepoint."
                .formatted(committable, committable.table(), location));
      }
    }
  }

  @Override
  public void close() {
    upserts.values().forEach(Upserts::close);
    progress.close();
    otherTables.close();
    upkeep.close();
    storage.close();
  }
}
