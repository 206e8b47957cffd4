package dev.flinkdelta.sink.internal.mirror;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.sink.internal.evolve.JsonFormat;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Reconciles the type that a column has in the source with the one that it has in the table. */
public final class ColumnTypes {
  private static final List<DataType> WHOLE =
      List.of(PrimitiveType.BYTE, PrimitiveType.SHORT, PrimitiveType.INTEGER, PrimitiveType.LONG);

  private ColumnTypes() {}

  /**
   * Returns the type that a column needs to hold all values of another type: its own, or one that
   * Delta can widen it to. Returns null if there is none, so that only some values will fit.
   */
  public static @Nullable DataType holding(DataType column, DataType values) {
    if (column.equals(values)
        || column == PrimitiveType.STRING
        || TypeWidening.isWidening(values, column)) {
      return column;
    } else if (TypeWidening.isWidening(column, values)) {
      return values;
    } else if (column instanceof StructType a && values instanceof StructType b) {
      return struct(a, b);
    } else if (column instanceof ArrayType a && values instanceof ArrayType b) {
      DataType elements = holding(a.elementType(), b.elementType());
      return elements == null ? null : new ArrayType(elements, a.containsNull());
    } else if (column instanceof MapType a && values instanceof MapType b) {
      DataType keys = holding(a.keyType(), b.keyType());
      DataType entries = holding(a.valueType(), b.valueType());
      return keys == null || entries == null
          ? null
          : new MapType(keys, entries, a.valueContainsNull());
    }
    DecimalType a = asDecimal(column);
    DecimalType b = asDecimal(values);
    if (a == null || b == null) {
      return null;
    }
    int scale = Math.max(a.scale(), b.scale());
    int precision = scale + Math.max(a.precision() - a.scale(), b.precision() - b.scale());
    return precision > DecimalType.MAX_PRECISION ? null : new DecimalType(precision, scale);
  }

  private static @Nullable StructType struct(StructType column, StructType values) {
    List<StructField> fields = new ArrayList<>(column.fields());
    for (StructField field : values.fields()) {
      int index = column.indexOf(field.name());
      if (index < 0) {
        fields.add(field);
        continue;
      }
      DataType type = holding(column.field(index).type(), field.type());
      if (type == null) {
        return null;
      }
      fields.set(index, column.field(index).withType(type));
    }
    return new StructType(fields);
  }

  private static @Nullable DecimalType asDecimal(DataType type) {
    if (WHOLE.contains(type)) {
      return new DecimalType(type == PrimitiveType.LONG ? 20 : 10, 0);
    }
    return type instanceof DecimalType decimal ? decimal : null;
  }

  /** Returns a type in which everything may be NULL, and whose fields have no metadata. */
  static DataType loose(DataType type) {
    if (type instanceof StructType struct) {
      return new StructType(
          struct.fields().stream()
              .map(field -> new StructField(field.name(), loose(field.type()), true))
              .toList());
    } else if (type instanceof ArrayType array) {
      return new ArrayType(loose(array.elementType()), true);
    }
    return type instanceof MapType map
        ? new MapType(loose(map.keyType()), loose(map.valueType()), true)
        : type;
  }

  /** Returns the type of rows between operators. Only the writers enforce NOT NULL. */
  static RowType rowType(StructType columns) {
    return FlinkTypes.toFlink((StructType) loose(columns));
  }

  /** Returns what converts values to a column's type, and refuses any that would change. */
  static UnaryOperator<Object> cast(DataType values, StructField column) {
    DataType from = loose(values);
    DataType to = loose(column.type());
    if (from.equals(to)) {
      return UnaryOperator.identity();
    } else if (TypeWidening.isWidening(from, to) && from != PrimitiveType.DATE) {
      LogicalType source = FlinkTypes.toFlink(from, true);
      LogicalType target = FlinkTypes.toFlink(to, true);
      return value -> {
        Object core = FlinkValues.toCore(value, source);
        boolean toDecimal = to instanceof DecimalType && !(core instanceof BigDecimal);
        return Objects.requireNonNull(
            FlinkValues.toFlink(
                toDecimal ? BigDecimal.valueOf(((Number) value).longValue()) : core, target));
      };
    }
    // Any other pair is rare, and takes the rules by which JSON's values go into columns.
    RowType source = rowType(StructType.of(column.withType(from)));
    Function<JsonNode, RowData> reader =
        new JsonFormat().converter(StructType.of(column.withType(to)), new Object[1]);
    return value -> {
      RowData row = reader.apply(Json.parse(RowText.of(GenericRowData.of(value), source)));
      return Objects.requireNonNull(((GenericRowData) row).getField(0));
    };
  }
}
