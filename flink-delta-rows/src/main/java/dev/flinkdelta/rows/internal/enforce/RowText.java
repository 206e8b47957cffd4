package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.format.internal.json.JsonRows;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowUtils;
import org.jspecify.annotations.Nullable;

/** Spells a bad row as JSON. Flink's own converters trust NOT NULL, which a bad row may break. */
public final class RowText {
  private RowText() {}

  public static String of(RowData row, LogicalType type) {
    return JsonRows.format(external(row, type));
  }

  private static @Nullable Object external(@Nullable Object value, LogicalType type) {
    if (value == null) {
      return null;
    }
    List<LogicalType> children = type.getChildren();
    return switch (type.getTypeRoot()) {
      case CHAR, VARCHAR -> value.toString();
      case DECIMAL -> ((DecimalData) value).toBigDecimal();
      case DATE -> LocalDate.ofEpochDay((Integer) value);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> ((TimestampData) value).toInstant();
      case TIMESTAMP_WITHOUT_TIME_ZONE -> ((TimestampData) value).toLocalDateTime();
      case ARRAY -> list((ArrayData) value, children.get(0));
      case MAP -> map((MapData) value, children.get(0), children.get(1));
      case ROW, STRUCTURED_TYPE -> row((RowData) value, type);
      default -> value;
    };
  }

  private static Row row(RowData row, LogicalType type) {
    List<String> names = LogicalTypeChecks.getFieldNames(type);
    LinkedHashMap<String, Integer> positions = new LinkedHashMap<>();
    names.forEach(name -> positions.put(name, positions.size()));
    Row named =
        RowUtils.createRowWithNamedPositions(row.getRowKind(), new Object[names.size()], positions);
    for (int i = 0; i < names.size(); i++) {
      LogicalType field = type.getChildren().get(i).copy(true);
      named.setField(
          names.get(i), external(RowData.createFieldGetter(field, i).getFieldOrNull(row), field));
    }
    return named;
  }

  private static List<@Nullable Object> list(ArrayData array, LogicalType type) {
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
    List<@Nullable Object> elements = new ArrayList<>();
    for (int i = 0; i < array.size(); i++) {
      elements.add(external(getter.getElementOrNull(array, i), type));
    }
    return elements;
  }

  private static Map<?, ?> map(MapData map, LogicalType keyType, LogicalType valueType) {
    List<@Nullable Object> keys = list(map.keyArray(), keyType);
    List<@Nullable Object> values = list(map.valueArray(), valueType);
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      entries.put(keys.get(i), values.get(i));
    }
    return entries;
  }
}
