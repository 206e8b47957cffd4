package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Files that were clustered together, marked as Spark's liquid clustering marks them. Each engine
 * therefore takes the other's files as clustered, and may merge them with its own.
 */
public final class ZCube {
  private static final String PROVIDER = "liquid";
  private static final String ID_TAG = "ZCUBE_ID";
  private static final String COLUMNS_TAG = "ZCUBE_ZORDER_BY";

  /** Spark's tag has the columns' names of that day. This one stays true after a rename. */
  private static final String PHYSICAL_COLUMNS_TAG = "flinkDelta.clusterBy";

  private static final List<String> TAGS = List.of(ID_TAG, COLUMNS_TAG, PHYSICAL_COLUMNS_TAG);

  private final String columns;
  private final String physicalColumns;

  /** Describes the cubes of a table's present clustering. */
  public ZCube(Metadata metadata) {
    List<ColumnPath> names = ClusterBy.columns(metadata);
    columns = toJson(names);
    physicalColumns = toJson(Clustering.of(metadata.schema(), names).columns());
  }

  /** Returns the clustering columns as the tags and the history list them. */
  public String columns() {
    return columns;
  }

  /** Marks the new files of a rewrite as one new cube. */
  public Rewrite mark(Rewrite rewrite) {
    Map<String, String> tags =
        Map.of(
            ID_TAG, UUID.randomUUID().toString(),
            COLUMNS_TAG, columns,
            PHYSICAL_COLUMNS_TAG, physicalColumns);
    return rewrite.mapFiles(file -> file.withMoreTags(tags).withClusteringProvider(PROVIDER));
  }

  /** Tells whether a file is in a cube of the present clustering. */
  boolean holds(AddFile file) {
    String physical = file.tags().get(PHYSICAL_COLUMNS_TAG);
    return idOf(file) != null
        && !isForeign(file)
        && (physical == null
            ? columns.equals(file.tags().get(COLUMNS_TAG))
            : physical.equals(physicalColumns));
  }

  static @Nullable String idOf(AddFile file) {
    return file.clusteringProvider() == null ? null : file.tags().get(ID_TAG);
  }

  /** The protocol leaves another implementation's files to it, unless the user asks otherwise. */
  static boolean isForeign(AddFile file) {
    return file.clusteringProvider() != null && !PROVIDER.equals(file.clusteringProvider());
  }

  /** Gives a copy of a file, with the rows in the same order, that file's place in its cube. */
  static AddFile inherit(AddFile original, AddFile copy) {
    if (!PROVIDER.equals(original.clusteringProvider())) {
      return copy;
    }
    Map<String, String> tags = new HashMap<>(original.tags());
    tags.keySet().retainAll(TAGS);
    return copy.withMoreTags(tags).withClusteringProvider(PROVIDER);
  }

  private static String toJson(List<ColumnPath> paths) {
    return Json.write(Json.array(paths.stream().map(ColumnPath::quoted).toList()));
  }
}
