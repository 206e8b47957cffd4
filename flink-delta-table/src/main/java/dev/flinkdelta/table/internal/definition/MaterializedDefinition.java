package dev.flinkdelta.table.internal.definition;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.flink.MaterializedApi;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.CatalogMaterializedTable.LogicalRefreshMode;
import org.apache.flink.table.catalog.CatalogMaterializedTable.RefreshMode;
import org.apache.flink.table.catalog.CatalogMaterializedTable.RefreshStatus;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What makes a Delta table one of Flink's materialized tables: its query, and the state of its
 * refresh. It is one property in the log, so every metastore can hold such a table, and a new query
 * commits together with its new columns.
 *
 * @param name the name that it was created under, as {@code database.table}
 * @param query the query that the refresh runs, with all names in full
 * @param unit the freshness counts these: SECOND, MINUTE, HOUR or DAY
 * @param handler the gateway's handle of the job or workflow, in Base64
 * @param types the query's types where Delta stores another, such as VARCHAR(10). Flink takes a new
 *     query only if the old columns keep exactly their types.
 */
public record MaterializedDefinition(
    String name,
    String query,
    String originalQuery,
    String freshness,
    String unit,
    RefreshMode mode,
    RefreshStatus status,
    @Nullable String handlerDescription,
    @Nullable String handler,
    Map<String, String> types) {

  public static final String PROPERTY = FlinkDeclarations.PREFIX + "materializedTable";

  private static final Logger LOG = LoggerFactory.getLogger(MaterializedDefinition.class);
  private static final int FORMAT = 1;

  public static MaterializedDefinition of(String name, ResolvedCatalogMaterializedTable table) {
    Map<String, String> types = new TreeMap<>();
    for (Column column : table.getResolvedSchema().getColumns()) {
      LogicalType type = column.getDataType().getLogicalType().copy(true);
      if (column.isPhysical()
          && !type.equals(FlinkTypes.toFlink(FlinkTypes.toDelta(type, column.getName()), true))) {
        types.put(column.getName(), type.asSerializableString());
      }
    }
    byte[] handler = table.getSerializedRefreshHandler();
    return new MaterializedDefinition(
        name,
        table.getDefinitionQuery(),
        MaterializedApi.originalQuery(table),
        MaterializedApi.count(table.getDefinitionFreshness()),
        MaterializedApi.unit(table.getDefinitionFreshness()),
        table.getRefreshMode(),
        table.getRefreshStatus(),
        table.getRefreshHandlerDescription().orElse(null),
        handler == null ? null : Base64.getEncoder().encodeToString(handler),
        types);
  }

  /** Returns a table's definition. A table with one that cannot be read opens as a plain table. */
  public static Optional<MaterializedDefinition> in(Metadata metadata) {
    try {
      return Optional.ofNullable(metadata.configuration().get(PROPERTY))
          .map(text -> parse(Json.parse(text)));
    } catch (DeltaException | IllegalArgumentException e) {
      LOG.warn("Cannot read '{}' of table {}: {}", PROPERTY, metadata.id(), e.getMessage());
      return Optional.empty();
    }
  }

  public String toJson() {
    return Json.write(
        Json.object()
            .put("format", FORMAT)
            .put("name", name)
            .put("query", query)
            .put("originalQuery", originalQuery.equals(query) ? null : originalQuery)
            .put("freshness", freshness)
            .put("unit", unit)
            .put("mode", mode.name())
            .put("status", status.name())
            .put("handlerDescription", handlerDescription)
            .put("handler", handler)
            .set("types", Json.object(types)));
  }

  /** Describes the table to Flink, given its description as a plain table. */
  public CatalogMaterializedTable describe(CatalogTable plain, Metadata metadata) {
    return MaterializedApi.builder(query, originalQuery)
        .schema(withDeclaredTypes(plain.getUnresolvedSchema(), metadata))
        .comment(plain.getComment())
        .partitionKeys(plain.getPartitionKeys())
        .options(plain.getOptions())
        .freshness(MaterializedApi.freshness(freshness, unit))
        // Never AUTOMATIC, or a session with another threshold would choose the mode anew.
        .logicalRefreshMode(LogicalRefreshMode.valueOf(mode.name()))
        .refreshMode(mode)
        .refreshStatus(status)
        .refreshHandlerDescription(handlerDescription)
        .serializedRefreshHandler(handler == null ? null : Base64.getDecoder().decode(handler))
        .build();
  }

  private static MaterializedDefinition parse(JsonNode json) {
    if (json.path("format").asInt() != FORMAT) {
      throw new DeltaException("Its format is unknown.");
    }
    String query = Json.requiredText(json, "query");
    return new MaterializedDefinition(
        Json.requiredText(json, "name"),
        query,
        Objects.requireNonNullElse(Json.text(json, "originalQuery"), query),
        Json.requiredText(json, "freshness"),
        Json.requiredText(json, "unit"),
        RefreshMode.valueOf(Json.requiredText(json, "mode")),
        RefreshStatus.valueOf(Json.requiredText(json, "status")),
        Json.text(json, "handlerDescription"),
        Json.text(json, "handler"),
        Json.map(json.path("types")));
  }

  private Schema withDeclaredTypes(Schema stored, Metadata metadata) {
    Schema.Builder schema = Schema.newBuilder();
    for (Schema.UnresolvedColumn column : stored.getColumns()) {
      Optional<DataType> type =
          metadata.schema().find(column.getName()).flatMap(this::declaredType);
      if (type.isPresent()) {
        schema.column(column.getName(), type.get()).withComment(column.getComment().orElse(null));
      } else {
        schema.fromColumns(List.of(column));
      }
    }
    stored
        .getWatermarkSpecs()
        .forEach(spec -> schema.watermark(spec.getColumnName(), spec.getWatermarkExpression()));
    stored
        .getPrimaryKey()
        .ifPresent(key -> schema.primaryKeyNamed(key.getConstraintName(), key.getColumnNames()));
    return schema.build();
  }

  /** Another engine may have changed the column since. */
  private Optional<DataType> declaredType(StructField field) {
    return Optional.ofNullable(types.get(field.name()))
        .map(TypeSyntax::parse)
        .filter(
            type -> field.type().equals(FlinkTypes.toDelta(type.getLogicalType(), field.name())))
        .map(type -> field.nullable() ? type : type.notNull());
  }
}
