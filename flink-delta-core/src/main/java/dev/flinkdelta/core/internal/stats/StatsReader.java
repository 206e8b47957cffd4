package dev.flinkdelta.core.internal.stats;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads chosen columns from the statistics of any writer.
 *
 * <p>The bounds it returns always enclose the file's values, so they are wider than the log's where
 * writers lose precision. They are exact for integers and dates.
 */
public final class StatsReader {
  private static final BigDecimal DOUBLE_ERROR = new BigDecimal("3e-16");

  private final List<Column> columns = new ArrayList<>();
  private final Set<String> topLevel = new HashSet<>();

  private record Column(
      ColumnPath path, List<String> physicalPath, DataType type, boolean wasFloat) {}

  /** Prepares to read some columns, which key the result as they are spelled here. */
  public StatsReader(StructType schema, Collection<ColumnPath> wanted) {
    for (ColumnPath path : wanted) {
      schema
          .along(path)
          .ifPresent(
              chain -> {
                topLevel.add(chain.get(0).physicalName());
                StructField leaf = chain.get(chain.size() - 1);
                boolean wasFloat =
                    leaf.metadata()
                        .getOrDefault(StructField.TYPE_CHANGES, "")
                        .contains("\"float\"");
                columns.add(
                    new Column(
                        path,
                        chain.stream().map(StructField::physicalName).toList(),
                        leaf.type(),
                        wasFloat));
              });
    }
  }

  public FileStats read(@Nullable String stats) {
    if (stats == null) {
      return FileStats.UNKNOWN;
    }
    JsonNode json = parse(stats);
    Map<ColumnPath, ColumnStats> found = new HashMap<>();
    for (Column column : columns) {
      JsonNode nulls = at(json.path(StatsJson.NULL_COUNT), column);
      found.put(
          column.path,
          new ColumnStats(
              bound(json.path(StatsJson.MIN), column, -1),
              bound(json.path(StatsJson.MAX), column, 1),
              nulls.isIntegralNumber() ? nulls.asLong() : -1));
    }
    return new FileStats(
        json.path(StatsJson.NUM_RECORDS).asLong(-1),
        found,
        json.path(StatsJson.TIGHT_BOUNDS).asBoolean(true));
  }

  /** Returns the row count. It stops there, which is usually the first field. */
  public static OptionalLong numRecords(@Nullable String stats) {
    if (stats == null) {
      return OptionalLong.empty();
    }
    try (JsonParser parser = Json.MAPPER.createParser(stats)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        if (parser.nextToken() == JsonToken.VALUE_NUMBER_INT
            && name.equals(StatsJson.NUM_RECORDS)) {
          return OptionalLong.of(parser.getLongValue());
        }
        parser.skipChildren();
      }
      return OptionalLong.empty();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  /** Builds a tree of only the wanted columns, since a filter names few of many. */
  private JsonNode parse(String stats) {
    ObjectNode json = Json.object();
    try (JsonParser parser = Json.MAPPER.createParser(stats)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
          json.set(name, value(parser));
          continue;
        }
        ObjectNode byColumn = json.putObject(name);
        for (String column = parser.nextFieldName();
            column != null;
            column = parser.nextFieldName()) {
          parser.nextToken();
          if (topLevel.contains(column)) {
            byColumn.set(column, value(parser));
          } else {
            parser.skipChildren();
          }
        }
      }
      return json;
    } catch (IOException e) {
      return Json.object();
    }
  }

  private static JsonNode value(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_STRING -> TextNode.valueOf(parser.getText());
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? Json.MAPPER.readTree(parser)
              : JsonNodeFactory.instance.numberNode(parser.getLongValue());
      default -> Json.MAPPER.readTree(parser);
    };
  }

  private static JsonNode at(JsonNode root, Column column) {
    JsonNode node = root;
    for (String name : column.physicalPath) {
      node = node.path(name);
    }
    return node;
  }

  private static @Nullable Object bound(JsonNode root, Column column, int direction) {
    JsonNode node = at(root, column);
    if (!node.isValueNode() || node.isNull() || !StatsColumns.hasBounds(column.type)) {
      return null;
    }
    Object value;
    try {
      value = Values.parse(column.type, node.asText(), ZoneOffset.UTC);
    } catch (IllegalArgumentException e) {
      return null;
    }
    if (Values.isNaN(value)) {
      return null;
    } else if (direction > 0
        && (column.type == PrimitiveType.TIMESTAMP || column.type == PrimitiveType.TIMESTAMP_NTZ)) {
      return Math.floorDiv((Long) value, 1000) * 1000 + 999;
    } else if (column.wasFloat && value instanceof Double number) {
      double asFloat = number.floatValue();
      return direction > 0 ? Math.max(number, asFloat) : Math.min(number, asFloat);
    } else if (value instanceof BigDecimal number
        && number.stripTrailingZeros().precision() <= 17) {
      // Some writers pass decimals through a double, which shows as at most 17 digits.
      BigDecimal error =
          number.abs().multiply(DOUBLE_ERROR).setScale(number.scale(), RoundingMode.HALF_UP);
      return direction > 0 ? number.add(error) : number.subtract(error);
    }
    return value;
  }
}
