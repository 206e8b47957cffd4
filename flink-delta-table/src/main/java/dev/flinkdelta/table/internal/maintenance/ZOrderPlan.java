package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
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

  private final List<ColumnPath> columns = new ArrayList<>();
  private final long targetSize;
  private final String layout;
  private final String run = UUID.randomUUID().toString();

  ZOrderPlan(Snapshot snapshot, List<ColumnPath> typed) {
    List<ColumnPath> physical = new ArrayList<>();
    for (ColumnPath column : typed) {
      List<StructField> fields = resolve(snapshot, column);
      ColumnPath exact = path(fields, StructField::name);
      if (columns.contains(exact)) {
        throw refuse(snapshot, column, "it is listed twice. List it once");
      }
      columns.add(exact);
      physical.add(path(fields, StructField::physicalName));
    }
    targetSize = TableProperties.TARGET_FILE_SIZE.get(snapshot.metadata());
    layout = physical + "/" + targetSize;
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

  /** Returns how many files a partition's rows should fill. */
  int fileCount(List<AddFile> partition) {
    double liveBytes = 0;
    for (AddFile file : partition) {
      liveBytes +=
          file.size()
              * (double) liveRows(file)
              / Math.max(1, liveRows(file) + file.deletedRecords());
    }
    return (int)
        Math.max(1, Math.min(Math.rint(liveBytes / targetSize), (double) liveRows(partition)));
  }

  static long liveRows(List<AddFile> files) {
    return files.stream().mapToLong(ZOrderPlan::liveRows).sum();
  }

  AddFile tag(AddFile written) {
    Map<String, String> tags = new HashMap<>(written.tags());
    tags.put(LAYOUT_TAG, layout);
    tags.put(RUN_TAG, run);
    return written.withTags(tags);
  }

  /** A file without statistics counts a row for each 20 bytes. */
  private static long liveRows(AddFile file) {
    return file.numRecords().orElse(1 + file.size() / 20 + file.deletedRecords())
        - file.deletedRecords();
  }

  private boolean isClustered(List<AddFile> partition) {
    return partition.stream()
            .allMatch(
                file -> file.deletedRecords() == 0 && layout.equals(file.tags().get(LAYOUT_TAG)))
        && partition.stream().map(file -> file.tags().get(RUN_TAG)).distinct().count() == 1;
  }

  private static List<StructField> resolve(Snapshot snapshot, ColumnPath column) {
    Metadata metadata = snapshot.metadata();
    if (snapshot.supports(TableFeature.CLUSTERING)) {
      throw refuse(
          snapshot, column, "the table has its own CLUSTER BY. Run OPTIMIZE without ZORDER BY");
    }
    List<StructField> fields = metadata.schema().along(column).orElse(null);
    if (fields == null) {
      List<String> known =
          metadata.schema().leaves().keySet().stream().map(ColumnPath::toString).toList();
      throw refuse(
          snapshot,
          column,
          "there is no such column. The nearest is " + Spelling.nearest(column.toString(), known));
    }
    StructField leaf = fields.get(fields.size() - 1);
    if (metadata.isPartitionColumn(fields.get(0).name())) {
      throw refuse(
          snapshot,
          column,
          "it is a partition column, so files are split by it already. Leave it out");
    }
    if (!StatsColumns.hasBounds(leaf.type())) {
      throw refuse(
          snapshot,
          column,
          "files keep no minimum and maximum of a "
              + leaf.type()
              + ". Choose a number, string, date or timestamp");
    }
    if (!StatsColumns.of(metadata).contains(path(fields, StructField::name))) {
      throw refuse(
          snapshot,
          column,
          "the table keeps no statistics for it, so no file could be skipped. Add it to '"
              + TableProperties.STATS_COLUMNS.key()
              + "'");
    }
    return fields;
  }

  private static ColumnPath path(List<StructField> fields, Function<StructField, String> name) {
    return new ColumnPath(fields.stream().map(name).toList());
  }

  private static DeltaException refuse(
      Snapshot snapshot, ColumnPath column, String causeAndRemedy) {
    return new DeltaException(
        "Cannot Z-order " + snapshot.table() + " by " + column + ": " + causeAndRemedy + ".");
  }
}
