package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.partition.PartitionCommitPolicy;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.Progress;
import dev.flinkdelta.sink.internal.time.IdleTurns;
import dev.flinkdelta.sink.internal.time.PartitionMarker;
import dev.flinkdelta.sink.internal.time.PartitionSignals;
import dev.flinkdelta.sink.internal.time.TimePlan;
import dev.flinkdelta.sink.internal.time.WatermarkRecorder;
import dev.flinkdelta.sink.internal.upkeep.AutoExpiry;
import dev.flinkdelta.sink.internal.write.DeadLetters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The committer's work on time: the watermark, done partitions and expiry.
 *
 * <p>It adds its marks to each commit of rows. A checkpoint without rows gets a commit only when
 * one is due, and that commit leaves the stream's own {@code txn} entry alone. So it needs no proof
 * of landing, makes no savepoint look like a rewind, and if it fails, the next checkpoint makes up
 * for it.
 */
final class ProgressCommitter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ProgressCommitter.class);

  /** The marks that one attempt commits, and the table's watermark after it. */
  private record Marks(
      List<WriterWatermark> writers, long watermark, List<PartitionMark> partitions) {
    boolean finishPartitions() {
      return partitions.stream().anyMatch(mark -> mark.state() == PartitionMark.State.DONE);
    }
  }

  private final SinkSpec spec;
  private final LatestSnapshots tables;
  private final LogUpkeep upkeep;
  private final boolean restored;
  private final @Nullable PartitionCommitPolicy policy;
  private final @Nullable PartitionSignals signals;
  private final @Nullable AutoExpiry expiry;
  private final Map<Location, WatermarkRecorder> recorders = new HashMap<>();
  private final Map<Location, PartitionMarker> markers = new HashMap<>();
  private final Map<Location, Long> watermarks = new ConcurrentHashMap<>();
  private final IdleTurns turns = new IdleTurns(System.currentTimeMillis());

  /** The routed tables that were dropped or replaced after their last rows. */
  private final Set<Location> gone = new HashSet<>();

  private final Counter failures;

  ProgressCommitter(
      SinkSpec spec,
      TimePlan plan,
      LatestSnapshots tables,
      LogUpkeep upkeep,
      boolean restored,
      MetricGroup metrics) {
    this.spec = spec;
    this.tables = tables;
    this.upkeep = upkeep;
    this.restored = restored;
    this.policy = PartitionCommitPolicy.of(spec.options()).orElse(null);
    this.signals =
        policy == null
            ? null
            : new PartitionSignals(spec, policy, metrics.counter("numPartitionsDone"));
    this.expiry =
        spec.options().contains(TimeOptions.EXPIRATION_TIME)
            ? new AutoExpiry(spec, plan.storedExpiry(), metrics)
            : null;
    this.failures = metrics.counter("numProgressFailures");
    metrics.gauge(
        "tableWatermark",
        () -> watermarks.values().stream().min(Long::compare).orElse(WriterWatermark.NONE));
  }

  /** Adds the watermark and the partitions' marks to a transaction. */
  Transaction mark(Transaction transaction, Committable committable) {
    boolean replaces = !spec.mode().appends() && !spec.mode().overwrites();
    if (!hasWork(committable) && !replaces) {
      return transaction;
    }
    return transaction.marks(
        (tip, actions) -> {
          Marks marks = marks(tip, actions, committable);
          List<SetTransaction> entries = new ArrayList<>();
          if (replaces && committable.table().equals(spec.table().root())) {
            entries.addAll(Watermarks.of(tip).withdrawn(System.currentTimeMillis()));
          }
          marks.writers().forEach(writer -> entries.addAll(writer.actions()));
          marks.partitions().forEach(partition -> entries.add(partition.action()));
          if (!marks.writers().isEmpty()) {
            transaction.tag(Watermarks.TAG, String.valueOf(marks.watermark()));
          }
          return entries;
        });
  }

  /**
   * Takes the table once a committable's rows are in it, be it from this attempt or an earlier one.
   */
  void landed(Committable committable, Snapshot table) {
    gone.remove(committable.table());
    if (hasWork(committable)) {
      recorder(committable).committed(true, System.currentTimeMillis());
      attempt(committable, () -> follow(committable, table));
    }
  }

  /** Takes a checkpoint without rows. */
  void advance(Committable committable) {
    Location root = committable.table();
    if (gone.contains(root)
        || (!committable.progress().ended()
            && !turns.admits(root, committable.version(), System.currentTimeMillis()))) {
      return;
    }
    attempt(
        committable,
        () -> {
          Optional<Snapshot> known = tables.known(root);
          // Other writers can make a partition due, but never this sink's watermark.
          Snapshot table =
              (policy != null || known.filter(old -> !isWatermarkDue(old, committable)).isEmpty()
                      ? latest(committable)
                      : known)
                  .filter(committable::isFor)
                  .orElse(null);
          if (table == null) {
            return;
          } else if (marks(table, List.of(), committable).finishPartitions()) {
            table = commit(table, committable, "MARK PARTITIONS DONE");
          } else if (isWatermarkDue(table, committable)) {
            table = commit(table, committable, "ADVANCE WATERMARK");
          }
          follow(committable, table);
        });
  }

  private Optional<Snapshot> latest(Committable committable) {
    Location root = committable.table();
    if (!isRouted(root)) {
      return tables.latest(root);
    }
    Optional<Snapshot> latest = tables.latestUnlessGone(root, committable::isFor);
    if (latest.isEmpty()) {
      gone.add(root);
      watermarks.remove(root);
    }
    return latest;
  }

  private boolean isRouted(Location table) {
    return !table.equals(spec.table().root());
  }

  private void follow(Committable committable, Snapshot table) {
    watermarks.put(committable.table(), Watermarks.of(table).ofTable());
    boolean ended = committable.progress().ended();
    if (expiry != null && committable.streaming() && !ended) {
      expiry.tend(table, committable.files());
    }
    if (policy != null && signals != null) {
      marker(committable, policy).signal(table, signals);
      // A stream notes its signals with its next commit, but after the last one there is none.
      if (ended && !marks(table, List.of(), committable).partitions().isEmpty()) {
        marker(committable, policy)
            .signal(commit(table, committable, "MARK PARTITIONS DONE"), signals);
      }
    }
  }

  /** Only the signals of the last commit can fail the job, as nothing would repeat them. */
  private void attempt(Committable committable, Runnable work) {
    try {
      work.run();
    } catch (DeltaException e) {
      if (policy != null && committable.progress().ended()) {
        throw e;
      }
      failures.inc();
      LOG.warn("The progress of {} is held up until the next checkpoint.", committable.table(), e);
    }
  }

  private Snapshot commit(Snapshot table, Committable committable, String operation) {
    Transaction transaction =
        Transaction.on(table)
            .operation(operation, Map.of())
            .tolerates((before, after) -> true)
            .retries(DeltaOptions.retryPolicy(spec.options()))
            .upkeep(upkeep);
    Snapshot committed = mark(transaction, committable).commit().snapshot();
    tables.remember(committed);
    recorder(committable).committed(false, System.currentTimeMillis());
    return committed;
  }

  private Marks marks(@Nullable Snapshot tip, List<Action> actions, Committable committable) {
    long now = System.currentTimeMillis();
    String writer = writer(committable);
    Progress progress = committable.progress();
    Watermarks before = Watermarks.of(tip);
    List<WriterWatermark> records = recorder(committable).records(before, writer, progress, now);
    Watermarks after = before.with(records);
    if (policy == null) {
      return new Marks(records, after.ofTable(), List.of());
    }
    // A writer that ends is not among these, unless it has no watermark and shares a stream's id.
    boolean othersWrite = !after.alive().isEmpty();
    // An overwrite may be about to replace the table's partitioning.
    Metadata metadata =
        tip != null && (actions.isEmpty() || spec.mode().appends())
            ? tip.metadata()
            : committable.basis().metadata();
    PartitionMarker.Moment moment =
        new PartitionMarker.Moment(now, after.ofTable(), progress.ended(), othersWrite);
    return new Marks(
        records,
        after.ofTable(),
        marker(committable, policy).changes(tip, metadata, actions, moment));
  }

  private boolean hasWork(Committable committable) {
    return (committable.progress().hasWatermark() || policy != null || expiry != null)
        && DeadLetters.table(spec)
            .filter(dead -> dead.root().equals(committable.table()))
            .isEmpty();
  }

  private boolean isWatermarkDue(Snapshot table, Committable committable) {
    return recorder(committable)
        .isDue(
            Watermarks.of(table),
            writer(committable),
            committable.progress(),
            System.currentTimeMillis());
  }

  private String writer(Committable committable) {
    return spec.options()
        .getOptional(TimeOptions.WATERMARK_WRITER)
        .orElse(committable.after().appId());
  }

  private WatermarkRecorder recorder(Committable committable) {
    return recorders.computeIfAbsent(
        committable.table(),
        table ->
            new WatermarkRecorder(spec.options(), isRouted(table), System.currentTimeMillis()));
  }

  private PartitionMarker marker(Committable committable, PartitionCommitPolicy rules) {
    return markers.computeIfAbsent(
        committable.table(), table -> new PartitionMarker(spec, rules, restored));
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(expiry, signals);
  }
}
