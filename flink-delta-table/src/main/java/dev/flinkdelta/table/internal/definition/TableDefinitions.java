package dev.flinkdelta.table.internal.definition;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.jspecify.annotations.Nullable;

/** Turns a table that was declared in Flink into the metadata of a new Delta table. */
public final class TableDefinitions {
  private TableDefinitions() {}

  /** Returns the metadata, under a new id. A table with a primary key gets deletion vectors. */
  public static Metadata toMetadata(
      ResolvedSchema schema,
      List<String> partitionKeys,
      @Nullable String comment,
      Map<String, String> properties) {
    Map<String, String> configuration = new HashMap<>(properties);
    if (schema.getPrimaryKey().isPresent()) {
      configuration.putIfAbsent(TableProperties.DELETION_VECTORS.key(), "true");
    }
    Metadata metadata =
        Metadata.create(storedColumns(schema), partitionKeys, configuration)
            .withDescription(comment == null || comment.isEmpty() ? null : comment);
    return FlinkDeclarations.store(ColumnClause.applyOptions(metadata), schema);
  }

  public static StructField toField(Column column) {
    var type = column.getDataType().getLogicalType();
    return new StructField(
            column.getName(), FlinkTypes.toDelta(type, column.getName()), type.isNullable())
        .withMetadataText(StructField.COMMENT, column.getComment().orElse(null));
  }

  private static StructType storedColumns(ResolvedSchema schema) {
    return new StructType(
        schema.getColumns().stream()
            .filter(Column::isPhysical)
            .map(TableDefinitions::toField)
            .toList());
  }
}
