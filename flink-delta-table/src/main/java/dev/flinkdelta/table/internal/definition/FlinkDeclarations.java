package dev.flinkdelta.table.internal.definition;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import java.util.List;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.catalog.WatermarkSpec;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Stores what a Flink schema has and a Delta schema lacks, in table properties that other engines
 * carry along: the primary key, computed and metadata columns, the watermark, and timestamp
 * precisions. {@link FlinkSchemas} reads them back.
 */
public final class FlinkDeclarations {
  /** The start of every property that is ours. */
  public static final String PREFIX = "flink.";

  /** The key's columns, with commas between them. */
  public static final String PRIMARY_KEY = PrimaryKeys.PROPERTY;

  /** The rest, as one JSON object. */
  public static final String SCHEMA = "flink.schema";

  private static final int MICROSECONDS = 6;

  private FlinkDeclarations() {}

  /** Returns the metadata with the declarations of this schema in place of any earlier ones. */
  public static Metadata store(Metadata metadata, ResolvedSchema schema) {
    ObjectNode json = Json.object();
    String previous = null;
    for (Column column : schema.getColumns()) {
      if (column.isPhysical()) {
        storePrecision(json, column);
      } else {
        ArrayNode columns = json.withArrayProperty("columns");
        columns.add(virtualColumn(column, previous, schema));
      }
      previous = column.getName();
    }
    for (WatermarkSpec watermark : schema.getWatermarkSpecs()) {
      ObjectNode node = json.putObject("watermark").put("column", watermark.getRowtimeAttribute());
      putExpression(node, watermark.getWatermarkExpression(), schema);
    }
    UniqueConstraint key = schema.getPrimaryKey().orElse(null);
    if (key != null && !key.getName().equals("PK_" + String.join("_", key.getColumns()))) {
      json.put("primaryKeyName", key.getName());
    }
    return withJson(PrimaryKeys.with(metadata, key == null ? List.of() : key.getColumns()), json);
  }

  /** Returns the columns of the primary key, which are none if the table has no key. */
  public static List<String> primaryKey(Metadata metadata) {
    return PrimaryKeys.of(metadata);
  }

  /** Returns the metadata with the declarations following a column to its new name. */
  public static Metadata renameColumn(Metadata metadata, String from, String to) {
    ObjectNode json = json(metadata);
    for (JsonNode column : json.path("columns")) {
      renameIn((ObjectNode) column, "after", from, to);
    }
    if (json.get("precisions") instanceof ObjectNode precisions && precisions.has(from)) {
      precisions.set(to, precisions.remove(from));
    }
    List<String> key = primaryKey(metadata).stream().map(c -> c.equals(from) ? to : c).toList();
    return withJson(PrimaryKeys.with(UpsertRules.renameColumn(metadata, from, to), key), json);
  }

  /** Returns the metadata with no precision on record for a column that was dropped or retyped. */
  public static Metadata forgetPrecision(Metadata metadata, String column) {
    ObjectNode json = json(metadata);
    if (json.get("precisions") instanceof ObjectNode precisions) {
      precisions.remove(column);
    }
    return withJson(metadata, json);
  }

  /** Returns the metadata with the declared precision of a stored column on record. */
  public static Metadata recordPrecision(Metadata metadata, Column column) {
    ObjectNode json = json(forgetPrecision(metadata, column.getName()));
    storePrecision(json, column);
    return withJson(metadata, json);
  }

  /** Whether the table has a computed or metadata column of this name, in any case. */
  public static boolean hasVirtualColumn(Metadata metadata, String name) {
    return json(metadata).path("columns").findValuesAsText("name").stream()
        .anyMatch(name::equalsIgnoreCase);
  }

  /** Names a computed column or the watermark that depends on the column, if one does. */
  public static @Nullable String dependent(Metadata metadata, String column) {
    ObjectNode json = json(metadata);
    for (JsonNode computed : json.path("columns")) {
      if (Json.strings(computed.path("uses")).contains(column)) {
        return "the computed column `" + computed.path("name").asText() + "`";
      }
    }
    JsonNode watermark = json.path("watermark");
    boolean used =
        column.equals(Json.text(watermark, "column"))
            || Json.strings(watermark.path("uses")).contains(column);
    return used ? "the watermark" : null;
  }

  static ObjectNode json(Metadata metadata) {
    String text = metadata.configuration().get(SCHEMA);
    return text != null && Json.parse(text) instanceof ObjectNode json ? json : Json.object();
  }

  private static Metadata withJson(Metadata metadata, ObjectNode json) {
    json.properties().removeIf(e -> e.getValue().isContainerNode() && e.getValue().isEmpty());
    return metadata.withProperty(SCHEMA, json.isEmpty() ? null : Json.write(json));
  }

  private static void renameIn(ObjectNode node, String field, String from, String to) {
    if (from.equals(Json.text(node, field))) {
      node.put(field, to);
    }
  }

  private static void storePrecision(ObjectNode json, Column column) {
    LogicalType type = column.getDataType().getLogicalType();
    if (type.is(LogicalTypeFamily.TIMESTAMP)
        && LogicalTypeChecks.getPrecision(type) < MICROSECONDS) {
      json.withObjectProperty("precisions")
          .put(column.getName(), LogicalTypeChecks.getPrecision(type));
    }
  }

  private static ObjectNode virtualColumn(
      Column column, @Nullable String previous, ResolvedSchema schema) {
    ObjectNode node = Json.object().put("name", column.getName()).put("after", previous);
    column.getComment().ifPresent(comment -> node.put("comment", comment));
    if (column instanceof Column.ComputedColumn computed) {
      putExpression(node, computed.getExpression(), schema);
    } else if (column instanceof Column.MetadataColumn metadata) {
      node.put("type", metadata.getDataType().getLogicalType().asSerializableString())
          .put("metadataKey", metadata.getMetadataKey().orElse(null))
          .put("virtual", metadata.isVirtual());
    }
    return node;
  }

  /** Records the columns in use too, because another engine may drop one without telling us. */
  private static void putExpression(
      ObjectNode node, ResolvedExpression expression, ResolvedSchema schema) {
    String sql = expression.asSerializableString();
    List<String> uses =
        Lexer.tokenize(sql).stream()
            .filter(Token::isName)
            .map(Token::value)
            .filter(name -> schema.getColumn(name).isPresent())
            .filter(name -> !name.equals(Json.text(node, "name")))
            .distinct()
            .toList();
    node.put("expression", sql).set("uses", Json.array(uses));
  }
}
