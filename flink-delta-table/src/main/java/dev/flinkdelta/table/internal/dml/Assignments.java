package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.definition.DefaultValues;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;

/** Resolves {@code column = expression} against a table. */
final class Assignments {
  private static final int MAX_NARROW_PRECISION = 18;

  /** An expression that is cast to the SQL type in which its values travel. */
  record NewValue(String sql, String type) {}

  private Assignments() {}

  /**
   * Returns each column as the table spells it, with its new value.
   *
   * @param from gives the tables that the expressions see, for the name of the target
   */
  static Map<ColumnPath, NewValue> resolve(
      StatementRun run, List<Assignment> assignments, Function<String, String> from) {
    TargetTable target = run.target();
    Operation operation = run.operation();
    StructType schema = target.schema();
    Map<ColumnPath, NewValue> resolved = new LinkedHashMap<>();
    for (Assignment assignment : assignments) {
      ColumnPath typed = withoutAlias(target, assignment.column());
      List<StructField> chain = schema.along(typed).orElse(List.of());
      if (chain.isEmpty()) {
        throw operation.refuse(
            target.ref(), "it has no column `" + typed + "`. Choose from " + schema.names() + ".");
      }
      ColumnPath path = new ColumnPath(chain.stream().map(StructField::name).toList());
      if (resolved.keySet().stream()
          .anyMatch(set -> set.startsWith(path) || path.startsWith(set))) {
        throw operation.refuse(target.ref(), "`" + path + "` is set twice. Set it once.");
      }
      String value =
          assignment.isDefault()
              ? defaultOf(run, chain.get(chain.size() - 1), assignment.value(), from)
              : assignment.value();
      DataType shape = FieldOrder.check(run, path, value, from);
      String type = FlinkTypes.toFlink(widest(shape), true).asSerializableString();
      resolved.put(path, new NewValue("CAST(" + value + "\n AS " + type + ")", type));
    }
    return resolved;
  }

  /** Takes the table's alias off the start of a column's name, unless it is a part of that name. */
  static ColumnPath withoutAlias(TargetTable target, List<String> names) {
    ColumnPath typed = new ColumnPath(names);
    return names.size() > 1
            && names.get(0).equalsIgnoreCase(target.alias())
            && target.schema().find(typed).isEmpty()
        ? new ColumnPath(names.subList(1, names.size()))
        : typed;
  }

  /** As in Spark, a column that is called {@code default} comes before the keyword. */
  private static String defaultOf(
      StatementRun run, StructField column, String keyword, Function<String, String> from) {
    String name = SqlText.name(keyword.strip());
    try {
      run.describe(table -> "SELECT " + name + " FROM " + from.apply(table));
      return name;
    } catch (ValidationException | DeltaException noSuchColumn) {
      return DefaultValues.constant(column, run.target().spec().zone());
    }
  }

  /** Flink's CAST hides an overflow, so numbers stay wide and are checked when they are written. */
  private static DataType widest(DataType type) {
    if (type instanceof StructType struct) {
      return new StructType(
          struct.fields().stream()
              .map(f -> new StructField(f.name(), widest(f.type()), true))
              .toList());
    } else if (type instanceof ArrayType array) {
      return new ArrayType(widest(array.elementType()), true);
    } else if (type instanceof MapType map) {
      return new MapType(widest(map.keyType()), widest(map.valueType()), true);
    } else if (type instanceof DecimalType decimal) {
      // Past 38 digits Flink's CAST gives NULL, so what may come near that travels as text.
      return decimal.precision() > MAX_NARROW_PRECISION
          ? PrimitiveType.STRING
          : new DecimalType(DecimalType.MAX_PRECISION, decimal.scale());
    }
    return type == PrimitiveType.BYTE
            || type == PrimitiveType.SHORT
            || type == PrimitiveType.INTEGER
        ? PrimitiveType.LONG
        : type;
  }

  /** Returns the primary key. The table's own counts even if the DDL leaves it out. */
  static List<String> keyOf(TableSpec table, Metadata stored) {
    List<String> own = PrimaryKeys.of(stored);
    return own.isEmpty() ? table.primaryKey() : own;
  }

  /** Refuses an UPDATE of the primary key, which could give two rows one key. */
  static void checkKeyStays(
      TableSpec table, Metadata stored, Collection<ColumnPath> updated, Operation operation) {
    for (String key : keyOf(table, stored)) {
      if (updated.stream().anyMatch(path -> path.startsWith(ColumnPath.of(key)))) {
        throw operation.refuse(
            table.table(),
            "`"
                + key
                + "` is part of the primary key. Insert the row under its new key, and delete the old one.");
      }
    }
  }
}
