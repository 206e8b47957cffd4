package dev.flinkdelta.core.internal.txn;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One atomic change to a table: what it read, what it writes, and how it describes itself.
 *
 * <p>A transaction that declares no reads and removes no file is a blind append, which conflicts
 * only with a change of metadata or with its own {@code appId}.
 */
public final class Transaction {
  private static final Duration FRESH_FOR = Duration.ofMillis(100);

  final DeltaLog log;
  final @Nullable Snapshot read;
  final List<Action> actions = new ArrayList<>();
  final ReadSet reads;
  final ObjectNode info = Json.object();
  @Nullable Metadata metadata;
  @Nullable Protocol protocol;

  @Nullable ActionPlanner plan;
  MarkPlanner marks = (tip, others) -> List.of();
  boolean keepsRowIds;
  BiPredicate<Metadata, Metadata> toleratedChange = Metadata::equals;
  RetryPolicy retries = RetryPolicy.DEFAULT;
  LogUpkeep upkeep = LogUpkeep.inline();

  /** Until when, by {@link System#nanoTime}, the version read counts as confirmed to be the tip. */
  private @Nullable Long freshUntil;

  private Transaction(DeltaLog log, @Nullable Snapshot read) {
    this.log = log;
    this.read = read;
    this.reads = new ReadSet(log.table());
    commitId(UUID.randomUUID().toString()).operation("WRITE", Map.of());
  }

  /** Starts a change to a table, and refuses one that we cannot write. */
  public static Transaction on(Snapshot read) {
    read.checkWritable();
    return new Transaction(read.log(), read);
  }

  /**
   * Starts on a snapshot that the caller has only just confirmed to be the newest. A commit that
   * follows at once saves asking the store again.
   */
  public static Transaction onTip(Snapshot newest) {
    Transaction transaction = on(newest);
    transaction.freshUntil = System.nanoTime() + FRESH_FOR.toNanos();
    return transaction;
  }

  /** Starts version 0. If another writer creates the table first, the commit is a conflict. */
  public static Transaction create(DeltaLog log, Metadata metadata) {
    return new Transaction(log, null).metadata(metadata);
  }

  /**
   * Replaces the metadata, completed by {@link MetadataChanges}, and raises the protocol to fit.
   */
  public Transaction metadata(Metadata changed) {
    return store(
        MetadataChanges.prepare(
            log.table().root(), read == null ? null : read.metadata(), changed));
  }

  /** Brings back metadata that the table once had, and so is not checked as an edit would be. */
  public Transaction restoredMetadata(Metadata earlier) {
    return store(
        MetadataChanges.restore(log.table().root(), requireNonNull(read).metadata(), earlier));
  }

  /**
   * Starts a step of turning a table feature on or off. The protocol and the metadata are committed
   * as they are, so this alone can lower the protocol or change the properties that it manages.
   */
  public static Transaction changingFeatures(Snapshot read, Protocol protocol, Metadata metadata) {
    Protocols.checkWritable(read.table().root(), protocol);
    Transaction txn = new Transaction(read.log(), read);
    txn.checkRequiredProperties(metadata);
    txn.protocol = protocol.equals(read.protocol()) ? null : protocol;
    txn.metadata = metadata.equals(read.metadata()) ? null : metadata;
    return txn;
  }

  private Map<String, String> storedProperties() {
    return read == null ? Map.of() : read.metadata().configuration();
  }

  private void checkRequiredProperties(Metadata changed) {
    Map<String, String> stored = storedProperties();
    for (String key : log.table().backend().requiredProperties()) {
      if (stored.containsKey(key) && !stored.get(key).equals(changed.configuration().get(key))) {
        throw new DeltaException(
            "Cannot change %s: its catalog requires '%s' = '%s'. Leave that property as it is."
                .formatted(log.table(), key, stored.get(key)));
      }
    }
  }

  /** Tells, only once, that the first attempt need not confirm the tip again. */
  boolean takeFreshTip() {
    Long until = freshUntil;
    freshUntil = null;
    return until != null && System.nanoTime() - until < 0;
  }

  private Transaction store(Metadata prepared) {
    checkRequiredProperties(prepared);
    Map<String, String> stored = storedProperties();
    Protocol upgraded =
        Protocols.upgrade(read == null ? Protocols.DEFAULT : read.protocol(), stored, prepared);
    protocol = read != null && upgraded.equals(read.protocol()) ? null : upgraded;
    metadata = Protocols.withoutNewRequests(prepared, stored);
    if (ClusterBy.isRequested(read == null ? null : read.metadata(), prepared)
        && TableFeature.CLUSTERING.isSupportedBy(upgraded)) {
      actions.removeIf(Transaction::isClustering);
      add(requireNonNull(prepared.clustering()).toDomain());
    }
    return this;
  }

  private static boolean isClustering(Action action) {
    return action instanceof DomainMetadata it && it.domain().equals(DomainMetadata.CLUSTERING);
  }

  /** Ends the clustering of a replaced schema, unless the new metadata has asked for its own. */
  public Transaction dropClustering() {
    if (read != null && actions.stream().noneMatch(Transaction::isClustering)) {
      read.domain(DomainMetadata.CLUSTERING)
          .ifPresent(old -> add(new DomainMetadata(old.domain(), old.configuration(), true)));
    }
    return this;
  }

  /** Adds file, {@code txn} and domain actions. */
  public Transaction add(Collection<? extends Action> more) {
    actions.addAll(more);
    return this;
  }

  public Transaction add(Action action) {
    return add(List.of(action));
  }

  /** Declares that rows matching a predicate were read, so that new ones are a conflict. */
  public Transaction reads(Predicate predicate) {
    reads.add(predicate);
    return this;
  }

  /** Declares that files were read, so that their removal is a conflict. */
  public Transaction readsFiles(Collection<? extends FileAction> files) {
    reads.addFiles(files);
    return this;
  }

  public Transaction isolation(IsolationLevel level) {
    reads.isolation = level;
    return this;
  }

  /** Adds actions that are worked out for each version tried. The plan finds its own conflicts. */
  public Transaction planned(ActionPlanner planner) {
    plan = planner;
    return this;
  }

  /** Adds {@code txn} actions that are worked out for each attempt, after all the others. */
  public Transaction marks(MarkPlanner planner) {
    marks = planner;
    return this;
  }

  /** Declares that, under row tracking, the rows that are updated or copied keep their ids. */
  public Transaction keepsRowIds() {
    keepsRowIds = true;
    return this;
  }

  /**
   * Accepts another writer's change of metadata if the test holds for the metadata before and after
   * it. By default any such change is a conflict, unless it only moves the mark of an identity
   * column.
   */
  public Transaction tolerates(BiPredicate<Metadata, Metadata> change) {
    toleratedChange = change;
    return this;
  }

  /** Returns false if another writer's change of metadata is a conflict. */
  boolean follow(Metadata before, Metadata after) {
    if (before.equals(after)) {
      return true;
    }
    boolean onlyMarks = IdentityMarks.onlyAdvanced(before, after);
    if (metadata == null) {
      return onlyMarks || toleratedChange.test(before, after);
    }
    Optional<Metadata> rebased =
        onlyMarks ? IdentityMarks.rebase(metadata, before, after) : Optional.empty();
    metadata = rebased.orElse(metadata);
    return rebased.isPresent();
  }

  /** Sets the id by which a later attempt, from the same snapshot, recognizes this commit. */
  public Transaction commitId(String id) {
    info.put("txnId", id);
    return this;
  }

  /** Names the operation for the history, as Spark would. */
  public Transaction operation(String name, Map<String, String> parameters) {
    info.put("operation", name).set("operationParameters", Json.object(new TreeMap<>(parameters)));
    return this;
  }

  public Transaction metrics(Map<String, ? extends Number> metrics) {
    new TreeMap<>(metrics)
        .forEach(
            (name, value) ->
                info.withObjectProperty("operationMetrics").put(name, value.toString()));
    return this;
  }

  public Transaction tag(String key, String value) {
    info.withObjectProperty("tags").put(key, value);
    return this;
  }

  public Transaction userMetadata(@Nullable String text) {
    info.put("userMetadata", text);
    return this;
  }

  /** Returns the version that this transaction starts from, unless it creates the table. */
  public Optional<Snapshot> readSnapshot() {
    return Optional.ofNullable(read);
  }

  public Transaction retries(RetryPolicy policy) {
    retries = policy;
    return this;
  }

  /** Sets who writes the checkpoints that fall due. By default that is done before returning. */
  public Transaction upkeep(LogUpkeep keeper) {
    upkeep = keeper;
    return this;
  }

  /**
   * Commits, or finds that a commit with this id landed after the version read.
   *
   * @throws dev.flinkdelta.core.ConcurrentCommitException if another writer's commit conflicts
   * @throws dev.flinkdelta.core.CommitStateUnknownException if it may have landed; keep its files
   */
  public CommitResult commit() {
    CommitResult result = new CommitLoop(this).run();
    upkeep.afterCommit(result.snapshot(), result.commit(), retries.timeout());
    return result;
  }
}
