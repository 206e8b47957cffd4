package dev.flinkdelta.core.internal.stats;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.flinkdelta.core.internal.action.StatsText;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.core.internal.types.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads chosen columns from the statistics of any writer.
 *
 * <p>The bounds it returns always enclose the file's values, so they are wider than the log's where
 * writers lose precision. They are exact for integers and dates.
 */
public final class StatsReader {
  private static final BigDecimal DOUBLE_ERROR = new BigDecimal("3e-16");

  private static final long MINUTE_MICROS = 60_000_000;

  /** The day after the last zone, Liberia's, gave up an offset with seconds. */
  private static final long WHOLE_MINUTE_OFFSETS_SINCE =
      Timestamps.micros(Instant.parse("1972-01-08T00:00:00Z"));

  private final List<Column> columns = new ArrayList<>();
  private final Field root = new Field();

  private record Column(ColumnPath path, DataType type, boolean wasFloat) {}

  /** A wanted column or a struct around one, under physical names. */
  private static final class Field {
    final Map<String, Field> children = new HashMap<>();
    final List<Integer> columns = new ArrayList<>();
  }

  /** Prepares to read some columns, which key the result as they are spelled here. */
  public StatsReader(StructType schema, Collection<ColumnPath> wanted) {
    for (ColumnPath path : wanted) {
      schema
          .along(path)
          .ifPresent(
              chain -> {
                Field field = root;
                for (StructField step : chain) {
                  field = field.children.computeIfAbsent(step.physicalName(), name -> new Field());
                }
                field.columns.add(columns.size());
                StructField leaf = chain.get(chain.size() - 1);
                boolean wasFloat =
                    leaf.metadata()
                        .getOrDefault(StructField.TYPE_CHANGES, "")
                        .contains("\"float\"");
                columns.add(new Column(path, leaf.type(), wasFloat));
              });
    }
  }

  public FileStats read(@Nullable String stats) {
    if (stats == null) {
      return FileStats.UNKNOWN;
    }
    // A filter reads this for every file of the table, so no tree is built.
    @Nullable String[] min = new String[columns.size()];
    @Nullable String[] max = new String[columns.size()];
    @Nullable String[] nulls = new String[columns.size()];
    long records = -1;
    boolean tight = true;
    try (JsonParser parser = Json.MAPPER.getFactory().createParser(stats)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        switch (name) {
          case StatsJson.MIN -> collect(parser, root, min);
          case StatsJson.MAX -> collect(parser, root, max);
          case StatsJson.NULL_COUNT -> collect(parser, root, nulls);
          case StatsText.NUM_RECORDS -> records = parser.getValueAsLong(-1);
          case StatsText.TIGHT_BOUNDS -> tight = parser.getValueAsBoolean(true);
          default -> {}
        }
        parser.skipChildren();
      }
    } catch (IOException | NumberFormatException e) {
      return FileStats.UNKNOWN;
    }
    Map<ColumnPath, ColumnStats> found = new HashMap<>(2 * columns.size());
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      found.put(
          column.path,
          new ColumnStats(bound(min[i], column, -1), bound(max[i], column, 1), count(nulls[i])));
    }
    return new FileStats(records, found, tight);
  }

  /** Consumes the value that the parser is at, and keeps the text of each wanted column in it. */
  private static void collect(JsonParser parser, Field field, @Nullable String[] into)
      throws IOException {
    JsonToken token = parser.currentToken();
    if (token == JsonToken.START_OBJECT) {
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        Field child = field.children.get(name);
        if (child != null) {
          collect(parser, child, into);
        }
        parser.skipChildren();
      }
    } else if (token.isScalarValue() && token != JsonToken.VALUE_NULL) {
      String text =
          token == JsonToken.VALUE_NUMBER_FLOAT
              ? parser.getDecimalValue().toString()
              : parser.getText();
      for (int column : field.columns) {
        into[column] = text;
      }
    }
  }

  private static long count(@Nullable String text) {
    try {
      return text == null ? -1 : Long.parseLong(text);
    } catch (NumberFormatException e) {
      return -1;
    }
  }

  private static @Nullable Object bound(@Nullable String text, Column column, int direction) {
    if (text == null || !StatsColumns.hasBounds(column.type)) {
      return null;
    }
    Object value;
    try {
      value = Values.parse(column.type, text, ZoneOffset.UTC);
    } catch (IllegalArgumentException e) {
      return null;
    }
    if (column.type == PrimitiveType.TIMESTAMP && mayHaveCutOffset(text, (Long) value)) {
      return (Long) value + direction * MINUTE_MICROS;
    } else if (Values.isNaN(value)) {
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

  /**
   * Spark writes local time with the zone's offset cut to minutes, and old offsets had seconds. A
   * checkpoint's struct turns such a bound into UTC, so before 1970 none is taken as exact.
   */
  private static boolean mayHaveCutOffset(String text, long micros) {
    return micros < (text.endsWith("Z") ? 0 : WHOLE_MINUTE_OFFSETS_SINCE);
  }
}
