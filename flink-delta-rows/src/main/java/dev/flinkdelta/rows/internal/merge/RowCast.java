package dev.flinkdelta.rows.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.Widening;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.types.FlinkValues;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into what a reader of the table would get if they were written: all its columns, in
 * its order and its types. Fields match by their physical names, so a rename changes nothing.
 */
public final class RowCast {
  @SuppressWarnings(
      "serial") // Flink's interface is serializable, but a cast never leaves its task.
  private record CastingGetter(RowData.FieldGetter getter, UnaryOperator<Object> cast)
      implements RowData.FieldGetter {
    @Override
    public @Nullable Object getFieldOrNull(RowData row) {
      return orNull(cast, getter.getFieldOrNull(row));
    }
  }

  private final int[] sources;
  private final RowData.FieldGetter[] getters;
  private final boolean identity;

  /**
   * Prepares a cast.
   *
   * @param named the table at the time when the rows' names were its own
   * @param target the table now, whose types are the same or wider
   */
  public RowCast(LogicalType rows, StructType named, StructType target) {
    List<String> names = LogicalTypeChecks.getFieldNames(rows);
    Map<String, Integer> byPhysicalName = new HashMap<>();
    for (int i = 0; i < names.size(); i++) {
      int at = i;
      named.find(names.get(i)).ifPresent(field -> byPhysicalName.put(physicalName(field), at));
    }
    sources = new int[target.fields().size()];
    getters = new RowData.FieldGetter[sources.length];
    boolean same = names.size() == sources.length;
    for (int i = 0; i < sources.length; i++) {
      sources[i] = byPhysicalName.getOrDefault(physicalName(target.field(i)), -1);
      same &= sources[i] == i;
      getters[i] = row -> null;
      if (sources[i] >= 0) {
        LogicalType type = rows.getChildren().get(sources[i]).copy(true);
        DataType then = named.find(names.get(sources[i])).orElseThrow().type();
        UnaryOperator<Object> cast = cast(type, then, target.field(i).type());
        RowData.FieldGetter getter = RowData.createFieldGetter(type, sources[i]);
        getters[i] = cast == null ? getter : new CastingGetter(getter, cast);
        same &= cast == null;
      }
    }
    identity = same;
  }

  /** Tells whether the rows have the target's form already. */
  public boolean isIdentity() {
    return identity;
  }

  /** Returns the target's columns that have no value, given those of the rows that have none. */
  public BitSet absent(BitSet absentInRows) {
    BitSet absent = new BitSet();
    for (int i = 0; i < sources.length; i++) {
      absent.set(i, sources[i] < 0 || absentInRows.get(sources[i]));
    }
    return absent;
  }

  public RowData apply(RowData row) {
    if (identity) {
      return row;
    }
    GenericRowData cast = new GenericRowData(row.getRowKind(), getters.length);
    for (int i = 0; i < getters.length; i++) {
      cast.setField(i, getters[i].getFieldOrNull(row));
    }
    return cast;
  }

  /** Returns null if values of the type can be read as the target's, in binary rows too. */
  private static @Nullable UnaryOperator<Object> cast(
      LogicalType type, DataType then, DataType now) {
    List<LogicalType> children = type.getChildren();
    if (then instanceof StructType a && now instanceof StructType b) {
      RowCast fields = new RowCast(type, a, b);
      return fields.identity ? null : row -> fields.apply((RowData) row);
    } else if (then instanceof ArrayType a && now instanceof ArrayType b) {
      UnaryOperator<Object> element = cast(children.get(0), a.elementType(), b.elementType());
      return element == null ? null : array -> each((ArrayData) array, children.get(0), element);
    } else if (then instanceof MapType a && now instanceof MapType b) {
      UnaryOperator<Object> key = cast(children.get(0), a.keyType(), b.keyType());
      UnaryOperator<Object> value = cast(children.get(1), a.valueType(), b.valueType());
      return key == null && value == null
          ? null
          : map ->
              new ArrayMap(
                  each(((MapData) map).keyArray(), children.get(0), key),
                  each(((MapData) map).valueArray(), children.get(1), value));
    }
    LogicalType wide = FlinkTypes.toFlink(now, true);
    if (!FlinkTypes.toDelta(type, "").equals(now) && now != PrimitiveType.VOID) {
      return value ->
          requireNonNull(
              FlinkValues.toFlink(
                  Widening.apply(requireNonNull(FlinkValues.toCore(value, type)), now), wide));
    }
    // A binary row stores a timestamp in milliseconds in another way.
    boolean compact =
        type.is(LogicalTypeFamily.TIMESTAMP)
            && TimestampData.isCompact(LogicalTypeChecks.getPrecision(type));
    return compact ? value -> value : null;
  }

  private static ArrayData each(
      ArrayData array, LogicalType type, @Nullable UnaryOperator<Object> cast) {
    if (cast == null) {
      return array;
    }
    return new GenericArrayData(
        CollectionSteps.elements(array, type).stream().map(value -> orNull(cast, value)).toArray());
  }

  private static @Nullable Object orNull(UnaryOperator<Object> cast, @Nullable Object value) {
    return value == null ? null : cast.apply(value);
  }

  private static String physicalName(StructField field) {
    return field.physicalName().toLowerCase(Locale.ROOT);
  }
}
