package dev.flinkdelta.table.internal.definition;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Schema.UnresolvedColumn;
import org.apache.flink.table.types.DataType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a table's schema as Flink declared it. Other engines change columns without knowing of
 * {@link FlinkDeclarations}, so a declaration that no longer fits is left out, with a warning: the
 * table must still open.
 */
public final class FlinkSchemas {
  private static final Logger LOG = LoggerFactory.getLogger(FlinkSchemas.class);

  private FlinkSchemas() {}

  /** Returns the stored columns alone, with Delta's types. */
  public static Schema.Builder storedColumns(Metadata metadata) {
    return Schema.newBuilder().fromColumns(stored(metadata, Json.object()));
  }

  /**
   * Returns the schema of the change data feed. It has no primary key, since a key has many
   * changes, and no watermark, since changes do not come in event-time order.
   */
  public static Schema changes(Metadata metadata) {
    return storedColumns(metadata)
        .column(ChangeFile.CHANGE_TYPE, DataTypes.STRING())
        .column(ChangeFile.COMMIT_VERSION, DataTypes.BIGINT())
        .column(ChangeFile.COMMIT_TIMESTAMP, DataTypes.TIMESTAMP_LTZ(6))
        .build();
  }

  /** Returns the whole schema. */
  public static Schema of(Metadata metadata) {
    JsonNode json = FlinkDeclarations.json(metadata);
    List<UnresolvedColumn> columns = stored(metadata, json.path("precisions"));
    List<String> names = new ArrayList<>(metadata.schema().names());
    List<String> available = new ArrayList<>(names);
    for (JsonNode column : json.path("columns")) {
      if (!column.has("expression")) {
        available.add(Json.requiredText(column, "name"));
      }
    }
    for (JsonNode column : json.path("columns")) {
      String name = Json.requiredText(column, "name");
      if (names.contains(name) || !available.containsAll(Json.strings(column.path("uses")))) {
        LOG.warn("Column `{}` of table {} no longer fits its other columns.", name, metadata.id());
        continue;
      }
      String after = Json.text(column, "after");
      int index =
          after == null ? 0 : names.contains(after) ? names.indexOf(after) + 1 : names.size();
      columns.add(index, virtual(name, column));
      names.add(index, name);
    }
    Schema.Builder schema = Schema.newBuilder().fromColumns(columns);
    addWatermark(schema, json, names, metadata);
    addPrimaryKey(schema, json, metadata);
    return schema.build();
  }

  private static List<UnresolvedColumn> stored(Metadata metadata, JsonNode precisions) {
    List<UnresolvedColumn> columns = new ArrayList<>();
    List<String> key = FlinkDeclarations.primaryKey(metadata);
    for (StructField stored : metadata.schema().fields()) {
      // Otherwise Flink would not let an INSERT leave the column out.
      boolean optional = OptionalColumns.isMarked(stored) && !key.contains(stored.name());
      StructField field = optional ? stored.withNullable(true) : stored;
      columns.add(
          new Schema.UnresolvedPhysicalColumn(
              field.name(),
              type(field, precisions.path(field.name())),
              field.comment().orElse(null)));
    }
    return columns;
  }

  private static DataType type(StructField field, JsonNode precision) {
    if (!precision.isInt() || !isTimestamp(field)) {
      return FlinkTypes.toDataType(FlinkTypes.toFlink(field.type(), field.nullable()));
    }
    DataType type =
        field.type() == PrimitiveType.TIMESTAMP
            ? DataTypes.TIMESTAMP_LTZ(precision.asInt())
            : DataTypes.TIMESTAMP(precision.asInt());
    return field.nullable() ? type : type.notNull();
  }

  private static boolean isTimestamp(StructField field) {
    return field.type() == PrimitiveType.TIMESTAMP || field.type() == PrimitiveType.TIMESTAMP_NTZ;
  }

  private static UnresolvedColumn virtual(String name, JsonNode column) {
    Schema.Builder one = Schema.newBuilder();
    if (column.has("expression")) {
      one.columnByExpression(name, Json.requiredText(column, "expression"));
    } else {
      one.columnByMetadata(
          name,
          Json.requiredText(column, "type"),
          Json.text(column, "metadataKey"),
          column.path("virtual").asBoolean());
    }
    return one.withComment(Json.text(column, "comment")).build().getColumns().get(0);
  }

  private static void addWatermark(
      Schema.Builder schema, JsonNode json, List<String> names, Metadata metadata) {
    JsonNode watermark = json.path("watermark");
    String column = Json.text(watermark, "column");
    if (column == null) {
      return;
    }
    boolean fits =
        names.contains(column)
            && names.containsAll(Json.strings(watermark.path("uses")))
            && metadata
                .schema()
                .find(column)
                .map(field -> isTimestamp(field) && json.path("precisions").has(column))
                .orElse(true);
    if (fits) {
      schema.watermark(column, Json.requiredText(watermark, "expression"));
    } else {
      LOG.warn("The watermark of table {} no longer fits its columns.", metadata.id());
    }
  }

  private static void addPrimaryKey(Schema.Builder schema, JsonNode json, Metadata metadata) {
    List<String> key = FlinkDeclarations.primaryKey(metadata);
    if (key.isEmpty()) {
      return;
    }
    List<String> notNull =
        metadata.schema().fields().stream()
            .filter(field -> !field.nullable())
            .map(StructField::name)
            .toList();
    if (notNull.containsAll(key)) {
      schema.primaryKeyNamed(
          json.path("primaryKeyName").asText("PK_" + String.join("_", key)), key);
    } else {
      LOG.warn("The primary key {} of table {} no longer fits its columns.", key, metadata.id());
    }
  }
}
