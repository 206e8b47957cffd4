package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Lays a source's struct over the table's, whose other fields keep their values. */
final class StructOverlay {
  private final List<BiFunction<RowData, RowData, @Nullable Object>> fields = new ArrayList<>();
  private final RowData noneGiven;
  private final RowData noneStored;
  private boolean keepsAny;

  StructOverlay(RowType from, RowType to) {
    noneGiven = new GenericRowData(from.getFieldCount());
    noneStored = new GenericRowData(to.getFieldCount());
    for (RowType.RowField field : to.getFields()) {
      int index = FlinkTypes.indexOf(from, field.getName());
      RowData.FieldGetter stored =
          RowData.createFieldGetter(field.getType().copy(true), fields.size());
      if (index < 0) {
        keepsAny = true;
        fields.add((given, old) -> stored.getFieldOrNull(old));
      } else if (from.getTypeAt(index) instanceof RowType part
          && field.getType() instanceof RowType whole) {
        StructOverlay inner = new StructOverlay(part, whole);
        RowData.FieldGetter getter = RowData.createFieldGetter(part.copy(true), index);
        keepsAny |= inner.keepsAny;
        fields.add(
            (given, old) ->
                inner.apply(
                    (RowData) getter.getFieldOrNull(given), (RowData) stored.getFieldOrNull(old)));
      } else {
        Function<RowData, @Nullable Object> getter = ValueFit.getter(from, field);
        fields.add((given, old) -> getter.apply(given));
      }
    }
  }

  /** As in Spark, a NULL gives NULL only where that loses no field which the source lacks. */
  @Nullable RowData apply(@Nullable RowData given, @Nullable RowData old) {
    if (given == null && (old == null || !keepsAny)) {
      return null;
    }
    GenericRowData row = new GenericRowData(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      row.setField(
          i,
          fields.get(i).apply(given == null ? noneGiven : given, old == null ? noneStored : old));
    }
    return row;
  }
}
