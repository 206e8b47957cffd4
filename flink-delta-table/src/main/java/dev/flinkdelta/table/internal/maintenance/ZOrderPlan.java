package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.OrderingColumns;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/** Checks the columns of a Z-order, and chooses the partitions that are not in that order yet. */
final class ZOrderPlan {
  /** The columns and the file size that a file was clustered for. */
  private static final String LAYOUT_TAG = "flinkDelta.zOrder";

  /** Shared by the files that were clustered together. */
  private static final String RUN_TAG = "flinkDelta.zOrderRun";

  private final List<ColumnPath> columns;
  private final String layout;
  private final String run = UUID.randomUUID().toString();

  ZOrderPlan(Snapshot snapshot, List<ColumnPath> typed) {
    Metadata metadata = snapshot.metadata();
    Function<ColumnPath, String> refusal =
        column -> "Cannot Z-order " + snapshot.table() + " by " + column;
    if (snapshot.supports(TableFeature.CLUSTERING)) {
      throw new DeltaException(
          refusal.apply(typed.get(0))
              + ": the table has its own CLUSTER BY. Run OPTIMIZE without ZORDER BY.");
    }
    columns = OrderingColumns.resolve(metadata, typed, refusal);
    layout =
        Clustering.of(metadata.schema(), columns).columns()
            + "/"
            + TableProperties.TARGET_FILE_SIZE.get(metadata);
  }

  /** Returns the columns as the schema spells them. */
  List<ColumnPath> columns() {
    return columns;
  }

  /** Returns the files of each partition that has changed since it was last clustered this way. */
  List<List<AddFile>> partitions(Collection<AddFile> files) {
    Map<Object, List<AddFile>> partitions = new LinkedHashMap<>();
    files.forEach(
        file ->
            partitions.computeIfAbsent(file.partitionValues(), k -> new ArrayList<>()).add(file));
    return partitions.values().stream().filter(partition -> !isClustered(partition)).toList();
  }

  AddFile tag(AddFile written) {
    return written.withMoreTags(Map.of(LAYOUT_TAG, layout, RUN_TAG, run));
  }

  private boolean isClustered(List<AddFile> partition) {
    return partition.stream()
            .allMatch(
                file -> file.deletedRecords() == 0 && layout.equals(file.tags().get(LAYOUT_TAG)))
        && partition.stream().map(file -> file.tags().get(RUN_TAG)).distinct().count() == 1;
  }
}
