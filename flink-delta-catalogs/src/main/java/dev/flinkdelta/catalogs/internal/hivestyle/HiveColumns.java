package dev.flinkdelta.catalogs.internal.hivestyle;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Spells a table's schema as Hive's columns. Delta readers take the schema from the log, so a
 * column that the catalog cannot keep is left out, and does not stop the table from being
 * registered.
 */
final class HiveColumns {
  /** What Spark and Trino register in the place of a schema. */
  private static final StoredColumn PLACEHOLDER = new StoredColumn("col", "array<string>", null);

  /** Hive's types have no quoting, and it joins the names of columns with commas. */
  private static final Pattern FIELD_NAME = Pattern.compile("[\\p{L}\\p{N}_]+");

  private static final Pattern COLUMN_NAME = Pattern.compile("[^,\\p{Cntrl}]+");
  private static final int COMMENT_LENGTH = 255;

  private HiveColumns() {}

  /**
   * Returns the columns that the catalog should have.
   *
   * @param stored those that it has, whose comments stay where the log has none
   * @param partitionKeys those that another engine registered apart, and that must not come twice
   */
  static List<StoredColumn> of(
      StructType schema,
      List<StoredColumn> stored,
      List<String> partitionKeys,
      ColumnLimits limits) {
    Map<String, @Nullable String> comments = new HashMap<>();
    stored.forEach(column -> comments.put(column.name(), column.comment()));
    List<StoredColumn> columns = new ArrayList<>();
    for (StructField field : schema.fields()) {
      String name = field.name().toLowerCase(Locale.ROOT);
      String type = spell(field.type());
      if (COLUMN_NAME.matcher(name).matches()
          && hasPlainNames(field.type())
          && limits.holds(name, type)
          && partitionKeys.stream().noneMatch(name::equalsIgnoreCase)) {
        Optional<String> comment =
            field.comment().map(HiveColumns::shortLine).filter(limits::encodes);
        columns.add(new StoredColumn(name, type, comment.orElse(comments.get(name))));
      }
    }
    return columns.isEmpty() ? List.of(PLACEHOLDER) : columns;
  }

  private static String shortLine(String comment) {
    String line = comment.replaceAll("\\p{Cntrl}", " ");
    if (line.length() <= COMMENT_LENGTH) {
      return line;
    }
    boolean splitsPair = Character.isLowSurrogate(line.charAt(COMMENT_LENGTH));
    return line.substring(0, splitsPair ? COMMENT_LENGTH - 1 : COMMENT_LENGTH);
  }

  private static boolean hasPlainNames(DataType type) {
    if (type instanceof StructType struct) {
      return struct.size() > 0
          && struct.fields().stream()
              .allMatch(f -> FIELD_NAME.matcher(f.name()).matches() && hasPlainNames(f.type()));
    } else if (type instanceof MapType map) {
      return hasPlainNames(map.keyType()) && hasPlainNames(map.valueType());
    }
    return !(type instanceof ArrayType array) || hasPlainNames(array.elementType());
  }

  private static String spell(DataType type) {
    if (type instanceof StructType struct) {
      return struct.fields().stream()
          .map(field -> field.name().toLowerCase(Locale.ROOT) + ":" + spell(field.type()))
          .collect(Collectors.joining(",", "struct<", ">"));
    } else if (type instanceof MapType map) {
      return "map<" + spell(map.keyType()) + "," + spell(map.valueType()) + ">";
    } else if (type instanceof ArrayType array) {
      return "array<" + spell(array.elementType()) + ">";
    } else if (type instanceof DecimalType decimal) {
      return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
    }
    PrimitiveType primitive = (PrimitiveType) type;
    return switch (primitive) {
      case BYTE -> "tinyint";
      case SHORT -> "smallint";
      case INTEGER -> "int";
      case LONG -> "bigint";
      case TIMESTAMP_NTZ -> "timestamp";
      case VARIANT -> "struct<value:binary,metadata:binary>";
      default -> primitive.logName();
    };
  }
}
