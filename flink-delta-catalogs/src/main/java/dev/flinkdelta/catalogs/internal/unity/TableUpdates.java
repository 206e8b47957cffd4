package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import io.unitycatalog.client.delta.model.DeltaRemoveDomainMetadataUpdate;
import io.unitycatalog.client.delta.model.DeltaRemovePropertiesUpdate;
import io.unitycatalog.client.delta.model.DeltaSetDomainMetadataUpdate;
import io.unitycatalog.client.delta.model.DeltaSetPartitionColumnsUpdate;
import io.unitycatalog.client.delta.model.DeltaSetPropertiesUpdate;
import io.unitycatalog.client.delta.model.DeltaSetProtocolUpdate;
import io.unitycatalog.client.delta.model.DeltaSetSchemaUpdate;
import io.unitycatalog.client.delta.model.DeltaSetTableCommentUpdate;
import io.unitycatalog.client.delta.model.DeltaTableMetadata;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;
import io.unitycatalog.client.delta.model.DeltaUpdateSnapshotVersionUpdate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Works out what the catalog must be told so that its copy of a table's definition is the log's.
 */
final class TableUpdates {
  /** The server derives these from the protocol, the domains and the commits, and takes none. */
  private static final Pattern DERIVED =
      Pattern.compile(
          "clusteringColumns|delta\\.(feature\\..*|min(Reader|Writer)Version|clusteringColumns|lastUpdateVersion"
              + "|lastCommitTimestamp|rowTracking\\.rowIdHighWaterMark)");

  private TableUpdates() {}

  static Map<String, String> properties(Metadata metadata) {
    Map<String, String> own = new HashMap<>(metadata.configuration());
    own.keySet().removeIf(DERIVED.asMatchPredicate());
    return own;
  }

  /** Returns the updates that go with a commit to a managed table. */
  static List<DeltaTableUpdate> ofCommit(DeltaLog log, Commit commit) {
    List<DeltaTableUpdate> updates = new ArrayList<>();
    Metadata after = commit.first(Metadata.class).orElse(null);
    if (after != null) {
      Metadata before = log.snapshotAt(commit.version() - 1).metadata();
      if (!after.schema().equals(before.schema())
          || !after.partitionColumns().equals(before.partitionColumns())) {
        updates.addAll(ofColumns(after));
      }
      updates.addAll(ofProperties(properties(before), properties(after)));
      if (!Objects.equals(before.description(), after.description())) {
        updates.add(ofComment(after));
      }
    }
    commit.first(Protocol.class).map(TableUpdates::ofProtocol).ifPresent(updates::add);
    updates.addAll(ofDomains(commit.all(DomainMetadata.class)));
    return updates;
  }

  /** Returns the updates that bring the copy of an external table up to a snapshot. */
  static List<DeltaTableUpdate> toCatchUp(DeltaTableMetadata stored, Snapshot latest) {
    Metadata metadata = latest.metadata();
    // Properties that never were in the log are the catalog's own, and stay.
    History history = latest.log().history();
    long copiedAt = requireNonNullElse(stored.getLastCommitVersion(), 0L);
    Snapshot before =
        latest
            .log()
            .snapshotAt(Math.min(latest.version(), Math.max(copiedAt, history.earliestVersion())));
    Map<String, String> copy = new HashMap<>(stored.getProperties());
    Map<String, String> wanted = properties(metadata);
    copy.keySet()
        .removeIf(
            key -> !wanted.containsKey(key) && !properties(before.metadata()).containsKey(key));

    List<DeltaTableUpdate> updates = new ArrayList<>(ofProperties(copy, wanted));
    // The catalog spells columns in its own way, so the log tells what its copy has.
    if (before.version() != copiedAt
        || !metadata.schema().equals(before.schema())
        || !metadata.partitionColumns().equals(before.metadata().partitionColumns())) {
      updates.addAll(ofColumns(metadata));
    }
    if (!Objects.equals(before.metadata().description(), metadata.description())) {
      updates.add(ofComment(metadata));
    }
    if (!before.protocol().equals(latest.protocol())) {
      updates.add(ofProtocol(latest.protocol()));
    }
    Optional<DomainMetadata> clustering = latest.domain(DomainMetadata.CLUSTERING);
    if (!clustering.equals(before.domain(DomainMetadata.CLUSTERING))) {
      DomainMetadata removal = new DomainMetadata(DomainMetadata.CLUSTERING, "", true);
      updates.addAll(ofDomains(List.of(clustering.orElse(removal))));
    }
    if (!updates.isEmpty()) {
      updates.add(ofVersion(latest));
    }
    return updates;
  }

  /** Says which version of an external table the catalog's copy shows. */
  static DeltaTableUpdate ofVersion(Snapshot snapshot) {
    return new DeltaUpdateSnapshotVersionUpdate()
        .lastCommitVersion(snapshot.version())
        .lastCommitTimestampMs(snapshot.timestamp());
  }

  static List<DeltaTableUpdate> ofProperties(
      Map<String, String> before, Map<String, String> after) {
    Map<String, String> changed = new HashMap<>(after);
    changed.entrySet().removeAll(before.entrySet());
    List<String> removed = before.keySet().stream().filter(key -> !after.containsKey(key)).toList();
    List<DeltaTableUpdate> updates = new ArrayList<>();
    if (!changed.isEmpty()) {
      updates.add(new DeltaSetPropertiesUpdate().updates(changed));
    }
    if (!removed.isEmpty()) {
      updates.add(new DeltaRemovePropertiesUpdate().removals(removed));
    }
    return updates;
  }

  private static List<DeltaTableUpdate> ofColumns(Metadata metadata) {
    return List.of(
        new DeltaSetSchemaUpdate().columns(UnityTypes.columns(metadata.schema())),
        new DeltaSetPartitionColumnsUpdate().partitionColumns(metadata.partitionColumns()));
  }

  private static DeltaTableUpdate ofComment(Metadata metadata) {
    return new DeltaSetTableCommentUpdate().comment(requireNonNullElse(metadata.description(), ""));
  }

  private static DeltaTableUpdate ofProtocol(Protocol protocol) {
    return new DeltaSetProtocolUpdate().protocol(UnityTypes.protocol(protocol));
  }

  private static List<DeltaTableUpdate> ofDomains(List<DomainMetadata> domains) {
    List<DeltaTableUpdate> updates = new ArrayList<>();
    UnityTypes.domains(domains)
        .ifPresent(live -> updates.add(new DeltaSetDomainMetadataUpdate().updates(live)));
    List<String> removed =
        domains.stream()
            .filter(domain -> domain.removed() && UnityTypes.isKept(domain))
            .map(DomainMetadata::domain)
            .toList();
    if (!removed.isEmpty()) {
      updates.add(new DeltaRemoveDomainMetadataUpdate().domains(removed));
    }
    return updates;
  }
}
