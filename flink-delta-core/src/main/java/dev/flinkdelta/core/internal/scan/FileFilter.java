package dev.flinkdelta.core.internal.scan;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.stats.FileStats;
import dev.flinkdelta.core.internal.stats.StatsReader;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Judges files by their partition values and statistics. It never rejects one that matches. */
public final class FileFilter {
  private final Predicate predicate;
  private final CharPredicates chars;
  private final ZoneId zone;
  private final Map<ColumnPath, StructField> partitionColumns = new HashMap<>();
  private final @Nullable StatsReader stats;
  private final GeneratedPartitions generated;

  /** Why a file can be skipped, if it can. */
  public enum Verdict {
    READ,
    SKIP_BY_PARTITION,
    SKIP_BY_STATISTICS
  }

  /** Prepares a filter; the zone is that of partition timestamps stored without one. */
  public FileFilter(Metadata metadata, Predicate predicate, ZoneId zone) {
    this.chars = new CharPredicates(metadata.schema(), predicate);
    this.predicate = chars.forValues(column -> metadata.isPartitionColumn(column.names().get(0)));
    this.zone = zone;
    List<ColumnPath> dataColumns = new ArrayList<>();
    for (ColumnPath column : predicate.columns()) {
      if (metadata.isPartitionColumn(column.names().get(0))) {
        partitionColumns.put(column, metadata.schema().find(column).orElseThrow());
      } else {
        dataColumns.add(column);
      }
    }
    generated = new GeneratedPartitions(metadata, dataColumns, predicate);
    stats = dataColumns.isEmpty() ? null : new StatsReader(metadata.schema(), dataColumns);
  }

  public boolean mightMatch(FileAction file) {
    return judge(file) == Verdict.READ;
  }

  /** Returns false for a file that is kept only because the predicate fails on its partition. */
  public boolean isCertainAbout(FileAction file) {
    return !mightMatch(file)
        || predicate.canEvaluate(column -> bounds(file, column, FileStats.UNKNOWN));
  }

  public Verdict judge(FileAction file) {
    if (!predicate.mightMatch(column -> bounds(file, column, FileStats.UNKNOWN))) {
      return Verdict.SKIP_BY_PARTITION;
    }
    if (stats != null) {
      FileStats parsed =
          stats.read(
              file instanceof AddFile add
                  ? add.stats()
                  : file instanceof RemoveFile remove ? remove.stats() : null);
      if (!predicate.mightMatch(column -> bounds(file, column, parsed))) {
        return Verdict.SKIP_BY_STATISTICS;
      }
    }
    return Verdict.READ;
  }

  /** Returns a file's value of a partition column. */
  public static @Nullable Object partitionValue(FileAction file, StructField column, ZoneId zone) {
    String name = column.physicalName();
    String text = file.partitionValues().get(name);
    if (text == null) {
      for (Map.Entry<String, @Nullable String> entry : file.partitionValues().entrySet()) {
        text = entry.getKey().equalsIgnoreCase(name) ? entry.getValue() : text;
      }
    }
    return PartitionValues.parse(column.type(), text, zone);
  }

  /** Spells the values one way, since engines write the same timestamp or decimal differently. */
  public static Map<String, @Nullable String> partitionValues(
      FileAction file, StructType columns, ZoneId zone) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (StructField column : columns.fields()) {
      Object value = partitionValue(file, column, zone);
      values.put(column.name(), PartitionValues.format(column.type(), value));
    }
    return values;
  }

  private Bounds bounds(FileAction file, ColumnPath column, FileStats parsed) {
    StructField partition = partitionColumns.get(column);
    if (partition == null) {
      return generated.narrow(parsed.bounds(column), file, column);
    }
    return file.size() < 0
        ? Bounds.UNKNOWN
        : Bounds.exactly(chars.pad(column, partitionValue(file, partition, zone)));
  }
}
