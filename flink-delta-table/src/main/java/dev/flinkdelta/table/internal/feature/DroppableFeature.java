package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The table features that can be dropped, and the traces that each leaves in a log. */
enum DroppableFeature {
  CHECK_CONSTRAINTS("checkConstraints", false),
  CHECKPOINT_PROTECTION("checkpointProtection", false),
  COLUMN_MAPPING("columnMapping", true, "icebergCompatV1", "icebergCompatV2", "icebergCompatV3"),
  COORDINATED_COMMITS("coordinatedCommits-preview", false),
  DELETION_VECTORS("deletionVectors", true),
  DOMAIN_METADATA("domainMetadata", false, "rowTracking", "clustering"),
  IN_COMMIT_TIMESTAMP("inCommitTimestamp", false, "catalogManaged", "coordinatedCommits-preview"),
  MATERIALIZE_PARTITION_COLUMNS("materializePartitionColumns", false),
  REDIRECT("redirectWriterOnly-preview", false),
  ROW_TRACKING("rowTracking", false, "icebergCompatV3"),
  TYPE_WIDENING("typeWidening", true),
  TYPE_WIDENING_PREVIEW("typeWidening-preview", true),
  V2_CHECKPOINT("v2Checkpoint", true),
  VACUUM_PROTOCOL_CHECK(
      "vacuumProtocolCheck", true, "catalogManaged", "coordinatedCommits-preview");

  final String logName;

  /** Whether readers without the feature must be kept from the versions that used it. */
  final boolean concernsReaders;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  final List<String> neededBy;

  DroppableFeature(String logName, boolean concernsReaders, String... neededBy) {
    this.logName = logName;
    this.concernsReaders = concernsReaders;
    this.neededBy = List.of(neededBy);
  }

  static Optional<DroppableFeature> named(String name) {
    return Stream.of(values())
        .filter(feature -> feature.logName.equalsIgnoreCase(name))
        .findFirst();
  }

  /** Tells whether a version uses the feature. This reads the file list only where it must. */
  boolean isUsedIn(Snapshot snapshot) {
    if (isUsedBy(snapshot.metadata()) || snapshot.domains().stream().anyMatch(this::isUsedBy)) {
      return true;
    } else if (this != DELETION_VECTORS && this != ROW_TRACKING) {
      return false;
    }
    try (CloseableIterator<AddFile> files =
        snapshot.files().mapNonNull(file -> isUsedBy(file) ? file : null)) {
      return files.hasNext();
    }
  }

  boolean isUsedBy(Action action) {
    if (action instanceof Metadata metadata) {
      return isAskedForBy(metadata);
    } else if (action instanceof DomainMetadata domain) {
      return this == DOMAIN_METADATA && !domain.removed();
    } else if (this == DELETION_VECTORS) {
      return action instanceof FileAction file && file.deletionVector() != null;
    }
    return this == ROW_TRACKING && action instanceof AddFile file && RowIds.areIn(file);
  }

  private boolean isAskedForBy(Metadata metadata) {
    return switch (this) {
      case CHECK_CONSTRAINTS -> !keys(metadata, TableProperties.CONSTRAINT_PREFIX).isEmpty();
      case COORDINATED_COMMITS -> !keys(metadata, "delta.coordinatedCommits.").isEmpty();
      case REDIRECT -> !keys(metadata, "delta." + logName).isEmpty();
      case COLUMN_MAPPING -> metadata.columnMappingMode() != ColumnMappingMode.NONE;
      case DELETION_VECTORS -> TableProperties.DELETION_VECTORS.get(metadata);
      case IN_COMMIT_TIMESTAMP ->
          TableProperties.IN_COMMIT_TIMESTAMPS.get(metadata)
              || TableProperties.IN_COMMIT_TIMESTAMPS_SINCE.isSet(metadata)
              || TableProperties.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.isSet(metadata);
      case ROW_TRACKING ->
          TableProperties.ROW_TRACKING.get(metadata)
              || !TableProperties.ROW_TRACKING_SUSPENDED.get(metadata);
      case TYPE_WIDENING, TYPE_WIDENING_PREVIEW ->
          TableProperties.TYPE_WIDENING.get(metadata) || NarrowFiles.mayExist(metadata.schema());
      case V2_CHECKPOINT -> TableProperties.CHECKPOINT_POLICY.get(metadata).equals("v2");
      case CHECKPOINT_PROTECTION,
          DOMAIN_METADATA,
          MATERIALIZE_PARTITION_COLUMNS,
          VACUUM_PROTOCOL_CHECK ->
          false;
    };
  }

  /** Returns the metadata without the properties that go in the same commit as the feature. */
  Metadata withoutProperties(Metadata metadata) {
    Map<String, String> kept = new HashMap<>(metadata.configuration());
    kept.keySet().removeIf((TableProperties.FEATURE_PREFIX + logName)::equalsIgnoreCase);
    switch (this) {
      case CHECKPOINT_PROTECTION -> kept.remove(TableProperties.PROTECTED_BEFORE_VERSION.key());
      case MATERIALIZE_PARTITION_COLUMNS ->
          kept.remove("delta.enableMaterializePartitionColumnsFeature");
      case ROW_TRACKING ->
          Stream.of(
                  TableProperties.ROW_TRACKING,
                  TableProperties.ROW_TRACKING_SUSPENDED,
                  TableProperties.ROW_ID_COLUMN,
                  TableProperties.ROW_COMMIT_VERSION_COLUMN)
              .forEach(property -> kept.remove(property.key()));
      default -> {}
    }
    return metadata.withConfiguration(kept);
  }

  static List<String> keys(Metadata metadata, String prefix) {
    return metadata.configuration().keySet().stream()
        .filter(key -> key.startsWith(prefix))
        .toList();
  }
}
