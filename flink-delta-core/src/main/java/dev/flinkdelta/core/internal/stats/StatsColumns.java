package dev.flinkdelta.core.internal.stats;

import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses the columns that get statistics in the log. */
public final class StatsColumns {
  private StatsColumns() {}

  /** Returns the leaves that the table's properties name, and its clustering columns. */
  public static Set<ColumnPath> of(Metadata metadata) {
    Set<ColumnPath> all = metadata.dataSchema().leaves().keySet();
    Stream<ColumnPath> leaves = all.stream();
    if (TableProperties.STATS_COLUMNS.isSet(metadata)) {
      List<ColumnPath> named = TableProperties.STATS_COLUMNS.get(metadata);
      leaves = leaves.filter(leaf -> named.stream().anyMatch(leaf::startsWith));
    } else if (TableProperties.INDEXED_COLUMNS.get(metadata) >= 0) {
      leaves = leaves.limit(TableProperties.INDEXED_COLUMNS.get(metadata));
    }
    Clustering clustering = metadata.clustering();
    if (clustering != null) {
      leaves =
          Stream.concat(
              leaves, all.stream().filter(leaf -> clustering.uses(metadata.schema(), leaf)));
    }
    return leaves.collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /** Tells whether the log holds a minimum and a maximum for a type. */
  public static boolean hasBounds(DataType type) {
    return Types.isScalar(type) && type != PrimitiveType.BOOLEAN && type != PrimitiveType.BINARY;
  }
}
