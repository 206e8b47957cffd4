package dev.flinkdelta.core.internal.action;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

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

  /** Returns the clustering by columns of a schema, which must have them. */
  public static Clustering of(StructType schema, List<ColumnPath> columns) {
    return new Clustering(
        columns.stream().map(column -> physical(schema, column).orElseThrow()).toList());
  }

  public DomainMetadata toDomain() {
    ObjectNode configuration = Json.object();
    ArrayNode paths = configuration.putArray("clusteringColumns");
    columns.forEach(column -> paths.add(Json.array(column.names())));
    return new DomainMetadata(DomainMetadata.CLUSTERING, Json.write(configuration), false);
  }

  /** Returns the names that a schema gives the columns, less any column that it lacks. */
  public List<ColumnPath> namesIn(StructType schema) {
    return columns.stream()
        .flatMap(
            column ->
                schema.leaves().keySet().stream()
                    .filter(leaf -> physical(schema, leaf).filter(column::startsWith).isPresent()))
        .toList();
  }

  /** Tells whether a field of a schema is a clustering column, or a struct around one. */
  public boolean uses(StructType schema, ColumnPath field) {
    return physical(schema, field)
        .filter(physical -> columns.stream().anyMatch(column -> column.startsWith(physical)))
        .isPresent();
  }

  private static Optional<ColumnPath> physical(StructType schema, ColumnPath field) {
    return schema
        .along(field)
        .map(chain -> new ColumnPath(chain.stream().map(StructField::physicalName).toList()));
  }
}
