package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table's CLUSTER BY. A definition asks for it with {@link TableProperties#CLUSTERING_COLUMNS},
 * because properties pass through Flink's catalogs, plans and checkpoints. The commit turns that
 * request into the clustering domain, and does not store it.
 */
public final class ClusterBy {
  public static final String KEY = TableProperties.CLUSTERING_COLUMNS.key();

  /** Spark takes no more, and each further column weakens the others. */
  private static final int MAX_COLUMNS = 4;

  private ClusterBy() {}

  /** Returns the clustering columns under today's names; none if the table is not clustered. */
  public static List<ColumnPath> columns(Metadata metadata) {
    Clustering clustering = metadata.clustering();
    return clustering == null ? List.of() : clustering.namesIn(metadata.schema());
  }

  /** Returns a table's properties, with the request that would cluster another table alike. */
  public static Map<String, String> properties(Metadata metadata) {
    Map<String, String> properties = new TreeMap<>(metadata.configuration());
    List<ColumnPath> columns = columns(metadata);
    properties.compute(KEY, (key, old) -> columns.isEmpty() ? null : ColumnPath.toList(columns));
    return properties;
  }

  /** Tells whether declared properties ask for another clustering than a table has. */
  public static boolean contradicts(Map<String, String> declared, Metadata table) {
    return declared.containsKey(KEY)
        && !ColumnPath.toList(TableProperties.CLUSTERING_COLUMNS.get(declared))
            .equalsIgnoreCase(ColumnPath.toList(columns(table)));
  }

  /** Tells whether metadata holds a request. A value that another engine has stored is none. */
  public static boolean isRequested(@Nullable Metadata previous, Metadata next) {
    String wanted = next.configuration().get(KEY);
    return wanted != null
        && (previous == null || !wanted.equals(previous.configuration().get(KEY)));
  }

  /** Checks the request, if there is one, and finds the physical names of its columns. */
  static Metadata complete(@Nullable Metadata previous, Metadata next) {
    if (!isRequested(previous, next)) {
      return next;
    }
    List<ColumnPath> typed = TableProperties.CLUSTERING_COLUMNS.get(next);
    if (!typed.isEmpty() && !next.partitionColumns().isEmpty()) {
      throw new DeltaException(
          "a partitioned table cannot be clustered. Create the table with CLUSTER BY alone, or run"
              + " OPTIMIZE with ZORDER BY.");
    } else if (typed.size() > MAX_COLUMNS) {
      throw new DeltaException(
          "CLUSTER BY takes up to %d columns, not %d. Keep those that filters name most often."
              .formatted(MAX_COLUMNS, typed.size()));
    }
    List<ColumnPath> exact =
        OrderingColumns.resolve(next, typed, column -> "it cannot be clustered by " + column);
    return next.withClustering(Clustering.of(next.schema(), exact));
  }
}
