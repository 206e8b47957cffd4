package dev.flinkdelta.table.internal.command;

import static dev.flinkdelta.core.internal.action.DomainMetadata.CLUSTERING;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/**
 * Makes an earlier version current again, by a new commit that adds and removes the difference in
 * files. No data is copied. The protocol stays as high as it is, so the whole history stays
 * readable.
 */
public final class Restore {
  /** The result's type, with Spark's columns. */
  public static final String RESULT_TYPE =
      "ROW<table_size_after_restore BIGINT, num_of_files_after_restore BIGINT,"
          + " num_removed_files BIGINT, num_restored_files BIGINT, removed_files_size BIGINT,"
          + " restored_files_size BIGINT>";

  public static final DataType RESULT = TypeSyntax.parse(RESULT_TYPE);

  private Restore() {}

  public static Row run(TableRef table, PointInTime point) {
    DeltaLog log = table.log();
    Snapshot target = log.snapshotAt(point.versionIn(log));
    Snapshot current = log.latest();
    Transaction transaction = Transaction.on(current).reads(Predicate.TRUE);

    target.checkWritable();
    if (TableProperties.ROW_TRACKING.get(target.metadata())
        && (!current.supports(TableFeature.ROW_TRACKING)
            || TableProperties.ROW_TRACKING_SUSPENDED.get(current.metadata()))) {
      throw refusal(
          target,
          "it tracked rows, and rowTracking has since been dropped or suspended, so its row ids could be given out twice. Copy its rows with INSERT OVERWRITE.");
    }
    Map<FileKey, AddFile> removed = new LinkedHashMap<>();
    current.files().drain(file -> removed.put(FileKey.of(table.root(), file), file));
    transaction.readsFiles(List.copyOf(removed.values()));
    long filesBefore = removed.size();
    long bytesBefore = bytes(removed.values());
    List<AddFile> restored = new ArrayList<>();
    List<AddFile> renumbered = new ArrayList<>();
    target
        .files()
        .drain(
            file -> {
              AddFile kept = removed.remove(FileKey.of(table.root(), file));
              if (kept == null) {
                restored.add(file.withDataChange(true));
              } else if (!Objects.equals(kept.baseRowId(), file.baseRowId())) {
                renumbered.add(file);
              }
            });
    if (trackingRestarted(target, current)
        && (!renumbered.isEmpty() || lastRowId(target) > lastRowId(current))) {
      throw refusal(
          target,
          "rowTracking has since been dropped and turned on again, so its row ids could be given out twice. Copy its rows with INSERT OVERWRITE.");
    }
    if (!removed.isEmpty() && TableProperties.APPEND_ONLY.get(current.metadata())) {
      throw refusal(target, "it is append-only. Set 'delta.appendOnly' = 'false' first.");
    }
    requirePresent(target, restored);

    Map<String, Long> metrics = new LinkedHashMap<>();
    metrics.put("tableSizeAfterRestore", bytesBefore - bytes(removed.values()) + bytes(restored));
    metrics.put("numOfFilesAfterRestore", filesBefore - removed.size() + restored.size());
    metrics.put("numRemovedFiles", (long) removed.size());
    metrics.put("numRestoredFiles", (long) restored.size());
    metrics.put("removedFilesSize", bytes(removed.values()));
    metrics.put("restoredFilesSize", bytes(restored));

    // Even unchanged metadata would make every other writer's commit a conflict.
    Metadata metadata = RestoredMetadata.of(target, current);
    if (!metadata.equals(current.metadata())) {
      transaction.restoredMetadata(metadata);
    }
    if (!target.domain(CLUSTERING).equals(current.domain(CLUSTERING))) {
      transaction.add(
          target
              .domain(CLUSTERING)
              .orElse(new DomainMetadata(CLUSTERING, "{\"clusteringColumns\":[]}", false)));
    }
    long now = System.currentTimeMillis();
    transaction
        .add(removed.values().stream().map(file -> file.remove(now, true)).toList())
        .add(restored)
        .marks((tip, actions) -> Watermarks.of(tip).withdrawn(now))
        .operation(
            "RESTORE",
            point instanceof PointInTime.Time time
                ? Map.of("timestamp", time.instant().toString())
                : Map.of("version", String.valueOf(target.version())))
        .metrics(metrics)
        .commit();
    return Row.of(metrics.values().toArray());
  }

  /** Turning row tracking on anew gives the hidden column of row ids another name. */
  private static boolean trackingRestarted(Snapshot target, Snapshot current) {
    String key = TableProperties.ROW_ID_COLUMN.key();
    return TableProperties.ROW_TRACKING.get(target.metadata())
        && !Objects.equals(
            target.metadata().configuration().get(key),
            current.metadata().configuration().get(key));
  }

  private static long lastRowId(Snapshot table) {
    return table
        .domain(DomainMetadata.ROW_TRACKING)
        .map(domain -> Json.parse(domain.configuration()).path("rowIdHighWaterMark").asLong(-1))
        .orElse(-1L);
  }

  private static void requirePresent(Snapshot target, List<AddFile> files) {
    TableRef table = target.table();
    Set<Location> needed = new LinkedHashSet<>();
    for (AddFile file : files) {
      needed.add(table.root().resolve(file.path()));
      if (file.deletionVector() != null) {
        DeletionVectors.location(table.root(), file.deletionVector()).ifPresent(needed::add);
      }
    }
    List<Location> missing =
        needed.parallelStream()
            .filter(file -> StoreCalls.read(file, () -> table.storage().stat(file)).isEmpty())
            .toList();
    if (!missing.isEmpty()) {
      throw refusal(
          target,
          missing.size()
              + " of its files are gone, most likely through VACUUM: "
              + missing.stream().limit(3).map(Location::toString).collect(Collectors.joining(", "))
              + ". Choose a later version, or put the files back from a backup.");
    }
  }

  private static long bytes(Collection<AddFile> files) {
    return files.stream().mapToLong(AddFile::size).sum();
  }

  private static DeltaException refusal(Snapshot target, String cause) {
    return new DeltaException(
        "Cannot restore " + target.table() + " to version " + target.version() + ": " + cause);
  }
}
