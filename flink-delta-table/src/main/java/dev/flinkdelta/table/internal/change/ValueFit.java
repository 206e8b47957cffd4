package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Brings a value from the query's type to the table's. Where Flink's CAST would wrap a number
 * around or make it NULL, this throws {@link ArithmeticException}.
 */
@FunctionalInterface
interface ValueFit {
  Object fit(Object value);

  default @Nullable Object fitNullable(@Nullable Object value) {
    return value == null ? null : fit(value);
  }

  /** Returns the conversion, or throws {@link IllegalArgumentException} if there is none. */
  static ValueFit of(LogicalType from, LogicalType to) {
    if (from.is(LogicalTypeFamily.EXACT_NUMERIC) && to.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      return from.copy(true).equals(to.copy(true)) ? value -> value : value -> number(value, to);
    } else if (from.is(LogicalTypeFamily.NUMERIC) && to.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return value -> number(value, to);
    } else if (from.is(LogicalTypeFamily.CHARACTER_STRING) && to instanceof DecimalType) {
      return value -> number(parse(value.toString()), to);
    } else if (both(from, to, LogicalTypeFamily.CHARACTER_STRING)
        || both(from, to, LogicalTypeFamily.BINARY_STRING)) {
      return value -> value;
    } else if (from.getTypeRoot() != to.getTypeRoot()) {
      throw new IllegalArgumentException(
          from.asSummaryString() + " is not " + to.asSummaryString());
    }
    return switch (to.getTypeRoot()) {
      case ROW -> ofRow((RowType) from, (RowType) to);
      case ARRAY -> ofElements(from, to, 0);
      case MAP -> ofMap(ofElements(from, to, 0), ofElements(from, to, 1));
      default -> value -> value;
    };
  }

  private static boolean both(LogicalType from, LogicalType to, LogicalTypeFamily family) {
    return from.is(family) && to.is(family);
  }

  private static BigDecimal parse(String text) {
    BigDecimal number;
    try {
      number = new BigDecimal(text.strip());
    } catch (NumberFormatException e) {
      throw new ArithmeticException();
    }
    // Count the digits first, because rounding a number such as 1E+999999999 would write them all
    // out.
    long digits = (long) number.precision() - number.scale();
    if (digits > DecimalType.MAX_PRECISION && number.signum() != 0) {
      throw new ArithmeticException();
    }
    return digits < -DecimalType.MAX_PRECISION || number.signum() == 0 ? BigDecimal.ZERO : number;
  }

  private static Object number(Object value, LogicalType to) {
    Number number = value instanceof DecimalData decimal ? decimal.toBigDecimal() : (Number) value;
    if (to.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return switch (to.getTypeRoot()) {
        case FLOAT -> (Object) number.floatValue();
        default -> (Object) number.doubleValue();
      };
    }
    BigDecimal exact =
        number instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(number.longValue());
    if (to instanceof DecimalType type) {
      DecimalData fitted = DecimalData.fromBigDecimal(exact, type.getPrecision(), type.getScale());
      if (fitted == null) {
        throw new ArithmeticException();
      }
      return fitted;
    }
    return switch (to.getTypeRoot()) {
      case TINYINT -> (Object) exact.byteValueExact();
      case SMALLINT -> (Object) exact.shortValueExact();
      case INTEGER -> (Object) exact.intValueExact();
      default -> (Object) exact.longValueExact();
    };
  }

  private static ValueFit ofRow(RowType from, RowType to) {
    List<Function<RowData, @Nullable Object>> getters =
        to.getFields().stream().map(field -> getter(from, field)).toList();
    return value -> {
      GenericRowData row = new GenericRowData(getters.size());
      for (int i = 0; i < getters.size(); i++) {
        row.setField(i, getters.get(i).apply((RowData) value));
      }
      return row;
    };
  }

  /** Returns the getter of the field of the same name, fitted; it gives NULL if there is none. */
  static Function<RowData, @Nullable Object> getter(RowType from, RowType.RowField to) {
    int index = FlinkTypes.indexOf(from, to.getName());
    if (index < 0) {
      return row -> null;
    }
    RowData.FieldGetter getter = RowData.createFieldGetter(from.getTypeAt(index).copy(true), index);
    ValueFit fit = of(from.getTypeAt(index), to.getType());
    return row -> fit.fitNullable(getter.getFieldOrNull(row));
  }

  private static ValueFit ofElements(LogicalType from, LogicalType to, int child) {
    LogicalType element = from.getChildren().get(child);
    ArrayData.ElementGetter getter = ArrayData.createElementGetter(element.copy(true));
    ValueFit fit = of(element, to.getChildren().get(child));
    return value -> {
      ArrayData array = (ArrayData) value;
      Object[] elements = new Object[array.size()];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = fit.fitNullable(getter.getElementOrNull(array, i));
      }
      return new GenericArrayData(elements);
    };
  }

  private static ValueFit ofMap(ValueFit keyFit, ValueFit valueFit) {
    return value -> {
      Object[] keys = ((GenericArrayData) keyFit.fit(((MapData) value).keyArray())).toObjectArray();
      Object[] values =
          ((GenericArrayData) valueFit.fit(((MapData) value).valueArray())).toObjectArray();
      Map<Object, Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < keys.length; i++) {
        entries.put(keys[i], values[i]);
      }
      return new GenericMapData(entries);
    };
  }
}
