package dev.flinkdelta.core.internal.txn;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Builds the actions of one commit attempt. It adds what depends on the version being attempted:
 * the commit info, the in-commit timestamp and row ids.
 */
final class CommitBuilder {
  private static final String ENGINE =
      CommitInfo.OUR_ENGINE
          + Objects.requireNonNullElse(
              CommitBuilder.class.getPackage().getImplementationVersion(), "dev");

  private static final String HIGH_WATER_MARK = "rowIdHighWaterMark";
  private static final String ROWS_PRESERVED = "delta.rowTracking.preserved";

  /** Tells Spark that a change of metadata need not fail a writer that generates no values. */
  private static final String ONLY_IDENTITY_MARKS = "delta.identity.schemaUpdate";

  private final Transaction txn;
  private final @Nullable Snapshot base;
  private final long version;
  private final long now = System.currentTimeMillis();
  private final long inCommitTimestamp;
  private final Metadata metadata;
  private final Protocol protocol;

  CommitBuilder(Transaction txn, @Nullable Snapshot base, long baseTimestamp) {
    this.txn = txn;
    this.base = base;
    version = base == null ? 0 : base.version() + 1;
    inCommitTimestamp = Math.max(now, baseTimestamp + 1);
    metadata =
        txn.metadata != null
            ? noteProtection(noteTimestampSwitch(txn.metadata))
            : requireNonNull(base).metadata();
    protocol = txn.protocol != null ? txn.protocol : requireNonNull(base).protocol();
  }

  List<Action> build(List<Action> actions) {
    check(actions);
    List<Action> lines = new ArrayList<>();
    if (txn.protocol != null) {
      lines.add(protocol);
    }
    if (txn.metadata != null) {
      lines.add(metadata);
    }
    boolean tracksRows =
        TableFeature.ROW_TRACKING.isSupportedBy(protocol)
            && !TableProperties.ROW_TRACKING_SUSPENDED.get(metadata);
    lines.addAll(tracksRows ? withRowIds(actions) : withoutRowIds(actions));
    lines.add(0, info(actions, lines.size() + 1));
    return lines;
  }

  private CommitInfo info(List<Action> actions, int lineCount) {
    boolean removes = actions.stream().anyMatch(RemoveFile.class::isInstance);
    ObjectNode info = Json.object();
    if (TableFeature.IN_COMMIT_TIMESTAMP.isSupportedBy(protocol)
        && TableProperties.IN_COMMIT_TIMESTAMPS.get(metadata)) {
      info.put("inCommitTimestamp", inCommitTimestamp);
    }
    info.put("timestamp", now).setAll(txn.info.deepCopy());
    if (txn.read != null) {
      info.put("readVersion", txn.read.version());
    }
    info.put("isolationLevel", txn.reads.isolation.toString())
        .put("isBlindAppend", !removes && txn.reads.isEmpty() && txn.plan == null)
        .put("engineInfo", ENGINE);
    ObjectNode tags =
        info.withObjectProperty("tags").put(CommitInfo.ACTION_COUNT_TAG, String.valueOf(lineCount));
    if (TableProperties.ROW_TRACKING.get(metadata) && !tags.has(ROWS_PRESERVED)) {
      tags.put(ROWS_PRESERVED, String.valueOf(txn.keepsRowIds || !removes));
    }
    if (base != null
        && txn.metadata != null
        && !metadata.equals(base.metadata())
        && IdentityMarks.onlyAdvanced(base.metadata(), metadata)) {
      tags.put(ONLY_IDENTITY_MARKS, "true");
    }
    return new CommitInfo(info.removeNulls());
  }

  private Metadata noteTimestampSwitch(Metadata changed) {
    if (base == null
        || !TableProperties.IN_COMMIT_TIMESTAMPS.get(changed)
        || TableProperties.IN_COMMIT_TIMESTAMPS.get(base.metadata())) {
      return changed;
    }
    return changed
        .withProperty(
            TableProperties.IN_COMMIT_TIMESTAMPS_SINCE_VERSION.key(), String.valueOf(version))
        .withProperty(
            TableProperties.IN_COMMIT_TIMESTAMPS_SINCE.key(), String.valueOf(inCommitTimestamp));
  }

  /** Checkpoints are protected up to the very commit that drops a feature, wherever it lands. */
  private Metadata noteProtection(Metadata changed) {
    TableProperty<Long> before = TableProperties.PROTECTED_BEFORE_VERSION;
    return base != null && before.get(changed) > before.get(base.metadata())
        ? changed.withProperty(before.key(), String.valueOf(version))
        : changed;
  }

  /** A file may have been read before row tracking was dropped, and must not bring its ids back. */
  private static List<Action> withoutRowIds(List<Action> actions) {
    return actions.stream()
        .map(
            action ->
                action instanceof AddFile add && add.baseRowId() != null
                    ? add.withoutRowIds()
                    : action)
        .toList();
  }

  private List<Action> withRowIds(List<Action> actions) {
    long before =
        Optional.ofNullable(base)
            .flatMap(snapshot -> snapshot.domain(DomainMetadata.ROW_TRACKING))
            .map(domain -> Json.parse(domain.configuration()).path(HIGH_WATER_MARK).asLong(-1))
            .orElse(-1L);
    long highest = before;
    List<Action> assigned = new ArrayList<>();
    for (Action action : actions) {
      if (action instanceof AddFile add && add.baseRowId() == null) {
        assigned.add(add.withRowIds(highest + 1, version));
        highest +=
            add.numRecords()
                .orElseThrow(
                    () ->
                        refuse(
                            "row tracking needs the row count of "
                                + add.path()
                                + ", which has no statistics. Rewrite the file with OPTIMIZE"));
      } else {
        assigned.add(action);
      }
    }
    if (highest > before) {
      assigned.add(
          new DomainMetadata(
              DomainMetadata.ROW_TRACKING,
              Json.write(Json.object().put(HIGH_WATER_MARK, highest)),
              false));
    }
    return assigned;
  }

  /** The last guard against a commit that the protocol forbids. */
  private void check(List<Action> actions) {
    Optional<String> forIceberg = IcebergRules.refusal(base, metadata, actions);
    if (forIceberg.isPresent()) {
      throw refuse(forIceberg.get());
    }
    Set<String> partitionKeys =
        metadata.partitionSchema().fields().stream()
            .map(field -> field.physicalName().toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    // Append-only is judged by the metadata before this commit. Otherwise REPLACE TABLE could drop
    // the property and remove the rows in one step.
    Metadata before = base == null ? metadata : base.metadata();
    Set<String> added = new HashSet<>();
    for (Action action : actions) {
      if (action instanceof RemoveFile remove
          && remove.dataChange()
          && TableProperties.APPEND_ONLY.get(before)) {
        throw refuse(
            "it is append-only, so rows cannot be changed or deleted. Set 'delta.appendOnly' = 'false' to allow that");
      } else if (action instanceof AddFile add) {
        if (!added.add(add.path())) {
          throw new IllegalStateException(
              "A commit to " + txn.log.table() + " adds " + add.path() + " twice");
        } else if (add.deletionVector() != null
            && !TableFeature.DELETION_VECTORS.isSupportedBy(protocol)) {
          throw refuse(
              "it does not allow deletion vectors. Set 'delta.enableDeletionVectors' = 'true'");
        } else if (add.deletionVector() != null
            && TableProperties.SYMLINK_MANIFESTS.get(metadata)) {
          throw refuse(
              "its manifests cannot express deletion vectors. Set '"
                  + TableProperties.SYMLINK_MANIFESTS.key()
                  + "' = 'false'");
        } else if (!add.partitionValues().keySet().stream()
            .map(key -> key.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet())
            .equals(partitionKeys)) {
          throw refuse(
              add.path()
                  + " is partitioned by "
                  + add.partitionValues().keySet()
                  + ", but the table by "
                  + metadata.partitionColumns()
                  + ". Start the job again with the table's partitioning");
        }
      }
    }
  }

  private DeltaException refuse(String causeAndRemedy) {
    return new DeltaException("Cannot commit to " + txn.log.table() + ": " + causeAndRemedy + ".");
  }
}
