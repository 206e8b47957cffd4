package dev.flinkdelta.core.internal.action;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.Serializable;
import java.util.List;

/**
 * The columns by which a clustered table's files are laid out.
 *
 * @param columns under their physical names; none after {@code CLUSTER BY NONE}
 */
public record Clustering(List<ColumnPath> columns) implements Serializable {
  public Clustering {
    columns = List.copyOf(columns);
  }

  /** Reads the configuration of the domain {@link DomainMetadata#CLUSTERING}. */
  public static Clustering parse(String configuration) {
    return new Clustering(
        Json.parse(configuration)
            .path("clusteringColumns")
            .valueStream()
            .map(names -> new ColumnPath(Json.strings(names)))
            .toList());
  }

  /** Tells whether a field of a schema is a clustering column, or a struct around one. */
  public boolean uses(StructType schema, ColumnPath field) {
    return schema
        .along(field)
        .map(chain -> new ColumnPath(chain.stream().map(StructField::physicalName).toList()))
        .filter(physical -> columns.stream().anyMatch(column -> column.startsWith(physical)))
        .isPresent();
  }
}
