package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.maintenance.Reorg;
import dev.flinkdelta.table.internal.session.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Brings a table to a state in which it no longer uses a feature. The first commit stops other
 * writers from using it further, and each step can be repeated if the statement stops midway.
 */
final class TraceRemoval {
  private final Session session;
  private final DroppableFeature feature;
  private Snapshot table;

  TraceRemoval(Session session, DroppableFeature feature, Snapshot table) {
    this.session = session;
    this.feature = feature;
    this.table = table;
  }

  void run() {
    Metadata metadata = table.metadata();
    switch (feature) {
      case CHECK_CONSTRAINTS -> requireNoConstraints();
      case COORDINATED_COMMITS, REDIRECT -> requireUnused();
      case COLUMN_MAPPING -> {
        if (feature.isUsedBy(metadata)) {
          ColumnMappingRemoval.run(session, table, null);
        }
      }
      case DELETION_VECTORS -> purgeVectors();
      case DOMAIN_METADATA -> removeDomains();
      case IN_COMMIT_TIMESTAMP -> stopTimestamps();
      case ROW_TRACKING -> {
        set(
            Map.of(
                TableProperties.ROW_TRACKING.key(),
                "false",
                TableProperties.ROW_TRACKING_SUSPENDED.key(),
                "true"));
        RowIds.remove(table);
      }
      case TYPE_WIDENING, TYPE_WIDENING_PREVIEW -> rewriteNarrowFiles();
      case V2_CHECKPOINT -> {
        if (feature.isUsedBy(metadata)) {
          set(Map.of(TableProperties.CHECKPOINT_POLICY.key(), "classic"));
        }
      }
      case CHECKPOINT_PROTECTION, MATERIALIZE_PARTITION_COLUMNS, VACUUM_PROTOCOL_CHECK -> {}
    }
  }

  private void requireNoConstraints() {
    List<String> names =
        DroppableFeature.keys(table.metadata(), TableProperties.CONSTRAINT_PREFIX).stream()
            .map(key -> key.substring(TableProperties.CONSTRAINT_PREFIX.length()))
            .toList();
    if (!names.isEmpty()) {
      throw refuse(
          "it has the constraints "
              + names
              + ". Drop those first, with ALTER TABLE ... DROP CONSTRAINT.");
    }
  }

  private void requireUnused() {
    if (feature.isUsedBy(table.metadata())) {
      throw refuse(
          "its commits go through a service or another table, which flink-delta cannot reach. Turn that off where it was set up.");
    }
  }

  private void purgeVectors() {
    if (!FlinkDeclarations.primaryKey(table.metadata()).isEmpty()) {
      throw refuse(
          "a table with a primary key needs deletion vectors. Drop the key first, with ALTER TABLE ... DROP PRIMARY KEY.");
    }
    UpkeepKind.OPTIMIZE.checkPermittedOn(table.table());
    unset(table.metadata(), TableProperties.DELETION_VECTORS);
    Reorg.rewrite(session, table.table(), file -> file.deletionVector() != null, null);
    table = table.log().advance(table);
    keepVectorFiles();
  }

  /**
   * The VACUUM of a client that knows no deletion vectors would take their files for strays, though
   * time travel still needs them. So each of those files gets a tombstone of its own.
   */
  private void keepVectorFiles() {
    Location root = table.table().root();
    long now = System.currentTimeMillis();
    long since = now - TableProperties.DELETED_FILE_RETENTION.get(table.metadata()).toMillis();
    Set<String> needed = new TreeSet<>();
    Set<String> kept = new HashSet<>();
    table
        .filesAndTombstones()
        .drain(
            file -> {
              if (file instanceof RemoveFile tombstone && tombstone.deletionTimestamp() > since) {
                DeletionVector vector = tombstone.deletionVector();
                if (vector != null) {
                  DeletionVectors.location(root, vector)
                      .flatMap(root::relativize)
                      .ifPresent(needed::add);
                } else if (!tombstone.extendedFileMetadata()) {
                  kept.add(FileKey.canonicalPath(root, tombstone.path()));
                }
              }
            });
    needed.removeAll(kept);
    if (!needed.isEmpty()) {
      Transaction.on(table)
          .operation("Deletion Vector Tombstones", Map.of())
          .add(
              needed.stream()
                  .map(
                      path ->
                          new RemoveFile(
                              Location.escape(path),
                              Map.of(),
                              -1,
                              now,
                              false,
                              null,
                              Map.of(),
                              null,
                              null,
                              null))
                  .toList())
          .commit();
    }
  }

  @SuppressWarnings("serial") // Its lambda travels only in the graph of the job.
  private void rewriteNarrowFiles() {
    boolean widened = NarrowFiles.mayExist(table.schema());
    if (widened) {
      UpkeepKind.OPTIMIZE.checkPermittedOn(table.table());
    }
    unset(table.metadata(), TableProperties.TYPE_WIDENING);
    if (widened) {
      Reorg.rewrite(session, table.table(), file -> false, NarrowFiles::isNarrow);
      Metadata plain =
          table
              .metadata()
              .withSchema(
                  Types.mapFields(
                      table.schema(),
                      field -> field.withMetadataJson(StructField.TYPE_CHANGES, null)));
      commit(plain, "DROP FEATURE", Map.of());
    }
  }

  private void stopTimestamps() {
    Metadata metadata = table.metadata();
    unset(
        TableProperties.IN_COMMIT_TIMESTAMPS.get(metadata)
            ? metadata.withProperty(TableProperties.IN_COMMIT_TIMESTAMPS.key(), "false")
            : metadata,
        TableProperties.IN_COMMIT_TIMESTAMPS_SINCE,
        TableProperties.IN_COMMIT_TIMESTAMPS_SINCE_VERSION);
  }

  private void removeDomains() {
    List<DomainMetadata> removed =
        table.domains().stream()
            .map(old -> new DomainMetadata(old.domain(), old.configuration(), true))
            .toList();
    if (!removed.isEmpty()) {
      Transaction.on(table)
          .operation(
              "DOMAIN METADATA CLEANUP",
              Map.of("domainMetadataRemovedCount", String.valueOf(removed.size())))
          .add(removed)
          .commit();
    }
  }

  private void set(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(table.metadata().configuration());
    all.putAll(properties);
    commit(
        table.metadata().withConfiguration(all),
        "SET TBLPROPERTIES",
        Map.of("properties", Json.write(Json.object(properties))));
  }

  private void unset(Metadata metadata, TableProperty<?>... properties) {
    List<String> keys = Stream.of(properties).map(property -> property.key()).toList();
    Map<String, String> kept = new HashMap<>(metadata.configuration());
    keys.forEach(kept::remove);
    commit(
        metadata.withConfiguration(kept),
        "UNSET TBLPROPERTIES",
        Map.of("properties", Json.write(Json.array(keys)), "ifExists", "true"));
  }

  private void commit(Metadata changed, String operation, Map<String, String> parameters) {
    if (!changed.equals(table.metadata())) {
      table =
          Transaction.changingFeatures(table, table.protocol(), changed)
              .operation(operation, parameters)
              .commit()
              .snapshot();
    }
  }

  private DeltaException refuse(String causeAndRemedy) {
    return DropFeature.refusal(table.table(), feature.logName, causeAndRemedy);
  }
}
