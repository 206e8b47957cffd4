package dev.flinkdelta.format.internal.encode;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * How rows of one type become files of one schema. It is thread-safe, and shared by all such files.
 *
 * <p>Fields match by name at every depth. One that the rows lack is stored as null, and a narrower
 * one is widened. Nothing is dropped or narrowed.
 */
public final class FileLayout {
  private static final int MAX_LEVEL = 100;

  private final StoredField root;
  private final ParquetSchema parquetSchema;
  private final FileSettings settings;
  private final Map<Integer, ColumnHistory> histories = new ConcurrentHashMap<>();
  private final RowGroupSizes rowGroupSizes = new RowGroupSizes();
  private final Set<ColumnPath> statsColumns;
  private final Map<ColumnPath, PhysicalType> boundedColumns = new HashMap<>();

  /**
   * Matches a schema with an input.
   *
   * @param schema the columns that files hold
   * @param unstored the input's other columns
   */
  public FileLayout(StructType schema, RowType input, StructType unstored, FileSettings settings) {
    List<StoredField> columns = fields(ColumnPath.of(), schema, unstored, input, 0, 0);
    StructType stored = (StructType) withoutVoid(schema);
    root = new StoredField(ColumnPath.of(), stored, false, input, -1, 0, 0, columns);
    parquetSchema = new ParquetSchema(stored);
    this.settings = settings;
    Map<ColumnPath, StructField> leaves = stored.leaves();
    leaves.keySet().retainAll(settings.statsColumns());
    this.statsColumns = Set.copyOf(leaves.keySet());
    leaves.forEach(
        (path, leaf) -> {
          if (StatsColumns.hasBounds(leaf.type())) {
            boundedColumns.put(path, PhysicalType.of(leaf.type()));
          }
        });
  }

  ColumnHistory history(int column) {
    return histories.computeIfAbsent(column, key -> new ColumnHistory());
  }

  RowGroupSizes rowGroupSizes() {
    return rowGroupSizes;
  }

  public FileSettings settings() {
    return settings;
  }

  StoredField root() {
    return root;
  }

  ParquetSchema parquetSchema() {
    return parquetSchema;
  }

  Set<ColumnPath> statsColumns() {
    return statsColumns;
  }

  Map<ColumnPath, PhysicalType> boundedColumns() {
    return boundedColumns;
  }

  /** Refuses a field of the input whose values a type of the table cannot all hold. */
  public static void checkFits(ColumnPath path, LogicalType source, DataType type) {
    boolean fits;
    if (type instanceof StructType) {
      fits = source.isAnyOf(LogicalTypeRoot.ROW, LogicalTypeRoot.STRUCTURED_TYPE);
    } else if (type instanceof ArrayType) {
      fits = source.is(LogicalTypeRoot.ARRAY);
    } else if (type instanceof MapType) {
      fits = source.is(LogicalTypeRoot.MAP);
    } else {
      DataType given = FlinkTypes.toDelta(source, path.toString());
      fits = given.equals(type) || TypeWidening.isWidening(given, type);
    }
    if (!fits) {
      throw new DeltaException(
          "column `%s` is %s in the job but %s in the table. Cast it in the query."
              .formatted(path, source.copy(true).asSummaryString(), type));
    }
  }

  private static List<StoredField> fields(
      ColumnPath path,
      StructType struct,
      StructType unstored,
      @Nullable LogicalType source,
      int level,
      int lists) {
    if (source != null) {
      List<String> names = LogicalTypeChecks.getFieldNames(source);
      for (int i = 0; i < names.size(); i++) {
        String name = names.get(i);
        if (FlinkTypes.indexOf(source, name) != i
            || (struct.indexOf(name) < 0 && unstored.indexOf(name) < 0)) {
          throw new DeltaException(
              "the table has no place for column `%s`. Leave it out, or add it to the table."
                  .formatted(path.child(name)));
        }
      }
    }
    List<StoredField> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      if (field.type() != PrimitiveType.VOID) {
        int index = source == null ? -1 : FlinkTypes.indexOf(source, field.name());
        fields.add(field(path, field, source, index, level + 1, lists));
      }
    }
    if (fields.isEmpty()) {
      throw new DeltaException(
          path.names().isEmpty()
              ? "data files need a column that is not a partition column. Add one."
              : "Parquet cannot store `" + path + "`, a row without fields. Add a field to it.");
    }
    return fields;
  }

  private static StoredField field(
      ColumnPath parent,
      StructField field,
      @Nullable LogicalType parentSource,
      int index,
      int level,
      int lists) {
    ColumnPath path = parent.child(field.name());
    if (level > MAX_LEVEL) {
      throw new DeltaException(
          "column `%s` is nested more than %d levels deep. Flatten it, or store it as text."
              .formatted(path.names().get(0), MAX_LEVEL));
    }
    DataType type = field.type();
    if (type == PrimitiveType.VOID) {
      throw new DeltaException(
          "Parquet cannot store `" + path + "`, which has no type. Give it one.");
    }
    LogicalType source =
        parentSource == null || index < 0 ? null : parentSource.getChildren().get(index);
    if (source != null) {
      checkFits(path, source, type);
    }
    List<StoredField> children = List.of();
    if (type instanceof StructType struct) {
      children = fields(path, struct, StructType.of(), source, level, lists);
    } else if (type instanceof ArrayType array) {
      StructField element = new StructField("element", array.elementType(), array.containsNull());
      children = List.of(field(path, element, source, 0, level + 2, lists + 1));
    } else if (type instanceof MapType map) {
      StructField key = new StructField("key", map.keyType(), false);
      StructField value = new StructField("value", map.valueType(), map.valueContainsNull());
      children =
          List.of(
              field(path, key, source, 0, level + 1, lists + 1),
              field(path, value, source, 1, level + 2, lists + 1));
    }
    return new StoredField(path, type, field.nullable(), source, index, level, lists, children);
  }

  private static DataType withoutVoid(DataType type) {
    if (type instanceof StructType struct) {
      return new StructType(
          struct.fields().stream()
              .filter(field -> field.type() != PrimitiveType.VOID)
              .map(field -> field.withType(withoutVoid(field.type())))
              .toList());
    } else if (type instanceof ArrayType array) {
      return new ArrayType(withoutVoid(array.elementType()), array.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(
          withoutVoid(map.keyType()), withoutVoid(map.valueType()), map.valueContainsNull());
    }
    return type;
  }
}
