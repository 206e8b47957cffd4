package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.ProtocolLowering;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * ALTER TABLE ... DROP FEATURE: removes a feature's traces from the table, and then lowers the
 * protocol.
 *
 * <p>Older versions still use the feature, and a reader that lacks it must never replay them. So
 * either checkpoints are written in front of them and protected from clean-up, or with TRUNCATE
 * HISTORY the protocol is lowered only once they have left the log.
 */
public final class DropFeature {
  /** Spark falls back on older checkpoints twice, if it cannot read the newest. */
  private static final int BARRIER_CHECKPOINTS = 3;

  private static final Logger LOG = LoggerFactory.getLogger(DropFeature.class);

  private final TableRef table;
  private final DroppableFeature feature;
  private final boolean truncateHistory;

  private DropFeature(TableRef table, DroppableFeature feature, boolean truncateHistory) {
    this.table = table;
    this.feature = feature;
    this.truncateHistory = truncateHistory;
  }

  public static void run(Session session, TableRef table, String name, boolean truncateHistory) {
    Snapshot snapshot = table.log().latest();
    DropFeature drop = new DropFeature(table, find(snapshot, name), truncateHistory);
    drop.check(snapshot);
    try {
      drop.prepare(session, snapshot);
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot drop the feature %s of %s: %s. The protocol is unchanged. Check the store, and run the statement again."
              .formatted(name, table, e),
          e);
    }
    drop.lowerProtocol();
  }

  private static DroppableFeature find(Snapshot snapshot, String name) {
    Set<String> present = Protocols.features(snapshot.protocol());
    List<String> removable =
        present.stream().filter(it -> DroppableFeature.named(it).isPresent()).toList();
    String choice =
        removable.isEmpty()
            ? "It has none that can be dropped."
            : "Of its features, these can be dropped: " + String.join(", ", removable) + ".";
    if (name.toLowerCase(Locale.ROOT).startsWith("delta.")) {
      throw refusal(
          snapshot.table(),
          name,
          "that names a table property, which UNSET TBLPROPERTIES removes. " + choice);
    } else if (present.stream().noneMatch(name::equalsIgnoreCase)) {
      throw refusal(snapshot.table(), name, "its protocol has no such feature. " + choice);
    }
    return DroppableFeature.named(name)
        .orElseThrow(
            () -> refusal(snapshot.table(), name, "Delta has no way to drop that one. " + choice));
  }

  private void check(Snapshot snapshot) {
    boolean isProtection = feature == DroppableFeature.CHECKPOINT_PROTECTION;
    List<String> dependents =
        Protocols.features(snapshot.protocol()).stream()
            .filter(feature.neededBy::contains)
            .toList();
    if (!dependents.isEmpty()) {
      throw refuse("its features " + dependents + " need it. Drop those first, or keep it.");
    } else if (truncateHistory && !feature.concernsReaders && !isProtection) {
      throw refuse("only writers need it, so the history can stay. Leave out TRUNCATE HISTORY.");
    } else if (isProtection && !truncateHistory) {
      throw refuse("it can go only with the versions that it protects. Add TRUNCATE HISTORY.");
    } else if (truncateHistory) {
      UpkeepKind.LOG_CLEANUP.checkPermittedOn(table);
    }
    Protocols.checkWritable(table.root(), lowered(snapshot));
  }

  private void prepare(Session session, Snapshot snapshot) throws IOException {
    boolean wasInUse = truncateHistory && feature.isUsedIn(snapshot);
    new TraceRemoval(session, feature, snapshot).run();
    if (feature == DroppableFeature.CHECKPOINT_PROTECTION) {
      new HistoryTruncation(table, feature).requireNothingProtected(snapshot);
    } else if (truncateHistory) {
      new HistoryTruncation(table, feature).requireNoUse(wasInUse);
    }
    for (int i = 0; protectsCheckpoints() && i < BARRIER_CHECKPOINTS; i++) {
      commitCheckpoint(table);
    }
  }

  private void lowerProtocol() {
    Snapshot read = table.log().latest();
    if (feature.isUsedIn(read)) {
      throw usedAgain();
    }
    Metadata metadata = feature.withoutProperties(read.metadata());
    if (protectsCheckpoints()) {
      metadata =
          metadata.withProperty(
              TableProperties.PROTECTED_BEFORE_VERSION.key(), String.valueOf(read.version() + 1));
    }
    AtomicLong checked = new AtomicLong(read.version());
    Snapshot dropped =
        Transaction.changingFeatures(read, lowered(read), metadata)
            .operation(
                "DROP FEATURE",
                Map.of(
                    "featureName",
                    feature.logName,
                    "truncateHistory",
                    String.valueOf(truncateHistory)))
            .planned(tip -> lastActions(tip, checked))
            .commit()
            .snapshot();
    if (protectsCheckpoints()) {
      try {
        // Some readers check every protocol that they replay, and not just the newest.
        CheckpointWriter.write(dropped);
      } catch (IOException e) {
        LOG.warn(
            "The feature {} is dropped, but the checkpoint of {} failed.",
            feature.logName,
            dropped,
            e);
      }
    }
  }

  /** Checks the commits that came first, and returns what goes together with the feature. */
  private List<Action> lastActions(Snapshot tip, AtomicLong checked) {
    for (; checked.get() < tip.version(); checked.incrementAndGet()) {
      if (tip.log().commit(checked.get() + 1).actions().stream().anyMatch(feature::isUsedBy)) {
        throw usedAgain();
      }
    }
    return tip
        .domain(DomainMetadata.ROW_TRACKING)
        .filter(domain -> feature == DroppableFeature.ROW_TRACKING)
        .stream()
        .<Action>map(domain -> new DomainMetadata(domain.domain(), domain.configuration(), true))
        .toList();
  }

  private boolean protectsCheckpoints() {
    return feature.concernsReaders && !truncateHistory;
  }

  private Protocol lowered(Snapshot snapshot) {
    return ProtocolLowering.without(snapshot.protocol(), feature.logName, protectsCheckpoints());
  }

  /** Makes an empty commit, and writes its checkpoint. */
  static Snapshot commitCheckpoint(TableRef table) throws IOException {
    Snapshot empty =
        Transaction.on(table.log().latest())
            .operation("Empty Commit", Map.of())
            .commit()
            .snapshot();
    CheckpointWriter.write(empty);
    return empty;
  }

  private DeltaException usedAgain() {
    return refuse(
        "another writer has used it again meanwhile. Stop that writer, and run the statement again.");
  }

  private DeltaException refuse(String causeAndRemedy) {
    return refusal(table, feature.logName, causeAndRemedy);
  }

  static DeltaException refusal(TableRef table, String feature, String causeAndRemedy) {
    return new DeltaException(
        "Cannot drop the feature " + feature + " of " + table + ": " + causeAndRemedy);
  }
}
