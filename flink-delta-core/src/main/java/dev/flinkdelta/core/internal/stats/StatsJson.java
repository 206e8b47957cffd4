package dev.flinkdelta.core.internal.stats;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.StatsText;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.core.internal.types.Values;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a file's statistics for the log. {@link StatsReader} reads them. */
public final class StatsJson {

  static final String MIN = "minValues";
  static final String MAX = "maxValues";
  static final String NULL_COUNT = "nullCount";

  private static final DateTimeFormatter MILLIS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS", Locale.ROOT);

  private final Map<ColumnPath, List<String>> physicalPaths = new LinkedHashMap<>();
  private final Map<ColumnPath, StructField> leaves;
  private final int prefixLength;

  /** Prepares to write the statistics that a table's properties ask for. */
  public StatsJson(Metadata metadata) {
    leaves = metadata.schema().leaves();
    prefixLength =
        (int) Math.min(Integer.MAX_VALUE, TableProperties.STRING_PREFIX_LENGTH.get(metadata));
    for (ColumnPath column : StatsColumns.of(metadata)) {
      physicalPaths.put(
          column,
          metadata.schema().along(column).orElseThrow().stream()
              .map(StructField::physicalName)
              .toList());
    }
  }

  /**
   * Returns the JSON, with strings and timestamps shortened as the protocol says.
   *
   * <p>For a column that holds NaN, pass NaN as the maximum, or no bounds.
   */
  public String write(FileStats stats) {
    ObjectNode json = Json.object().put(StatsText.NUM_RECORDS, stats.numRecords());
    ObjectNode mins = json.putObject(MIN);
    ObjectNode maxes = json.putObject(MAX);
    ObjectNode nulls = json.putObject(NULL_COUNT);
    physicalPaths.forEach(
        (column, path) -> {
          ColumnStats found = stats.columns().get(column);
          if (found == null) {
            return;
          }
          DataType type = requireNonNull(leaves.get(column)).type();
          Object min = found.min();
          Object max = found.max();
          if (min != null && max != null && StatsColumns.hasBounds(type)) {
            JsonNode low = bound(type, min instanceof String text ? prefix(text) : min);
            JsonNode high = bound(type, max instanceof String text ? upperBound(text) : max);
            // Some readers mishandle a minimum without a maximum.
            if (low != null && high != null) {
              set(mins, path, low);
              set(maxes, path, high);
            }
          }
          if (found.nullCount() >= 0) {
            set(nulls, path, json.numberNode(found.nullCount()));
          }
        });
    return Json.write(json.put(StatsText.TIGHT_BOUNDS, stats.tightBounds()));
  }

  static void set(ObjectNode root, List<String> path, JsonNode value) {
    ObjectNode parent = root;
    for (String name : path.subList(0, path.size() - 1)) {
      parent = parent.withObjectProperty(name);
    }
    parent.set(path.get(path.size() - 1), value);
  }

  /** Returns a bound as JSON, or null where readers have no common spelling for it. */
  public static @Nullable JsonNode bound(DataType type, Object value) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (value instanceof String text) {
      return nodes.textNode(text);
    } else if (value instanceof BigDecimal decimal) {
      return nodes.numberNode(decimal);
    } else if (Values.isFloating(value)) {
      // A float's shortest digits would be no bound once the column is widened to double.
      double number = ((Number) value).doubleValue();
      return Double.isFinite(number) ? nodes.numberNode(number) : null;
    } else if (type == PrimitiveType.DATE) {
      LocalDate date = LocalDate.ofEpochDay((Integer) value);
      return isCommonYear(date) ? nodes.textNode(date.toString()) : null;
    } else if (type == PrimitiveType.TIMESTAMP || type == PrimitiveType.TIMESTAMP_NTZ) {
      LocalDateTime time = Timestamps.dateTime((Long) value);
      return isCommonYear(time.toLocalDate())
          ? nodes.textNode(MILLIS.format(time) + (type == PrimitiveType.TIMESTAMP ? "Z" : ""))
          : null;
    }
    return nodes.numberNode(((Number) value).longValue());
  }

  private static boolean isCommonYear(LocalDate date) {
    return date.getYear() >= 1 && date.getYear() <= 9999;
  }

  private String prefix(String text) {
    return text.codePointCount(0, text.length()) <= prefixLength
        ? text
        : text.substring(0, text.offsetByCodePoints(0, prefixLength));
  }

  // The tail is replaced by a character that is greater than the tail's first.
  private String upperBound(String text) {
    int end = prefix(text).length();
    while (end < text.length() && text.codePointAt(end) == Character.MAX_CODE_POINT) {
      end += 2;
    }
    if (end == text.length()) {
      return text;
    }
    return text.substring(0, end)
        + Character.toString(text.charAt(end) < 0x7F ? 0x7F : Character.MAX_CODE_POINT);
  }
}
