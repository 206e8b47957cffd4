package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Turns rows of one source schema into rows of one table shape, which has all their columns. */
final class RowMapping {
  /** How many of the source's renames and drops came after these rows. */
  final int laterChanges;

  private final TableShape shape;
  private final List<Column> columns = new ArrayList<>();
  private final List<Column> keyColumns = new ArrayList<>();
  private final boolean sameLayout;

  private record Column(int from, int to, RowData.FieldGetter getter, UnaryOperator<Object> cast) {}

  /** Takes a function that gives a column's name in the table, or null if it is not mirrored. */
  RowMapping(StructType source, ColumnNames names, int laterChanges, TableShape shape) {
    this.laterChanges = laterChanges;
    this.shape = shape;
    StructType table = shape.metadata().schema();
    RowType rows = ColumnTypes.rowType(source);
    boolean same = source.size() == table.size();
    for (int from = 0; from < source.size(); from++) {
      String name = names.inTable(source.field(from).name());
      int to = name == null ? -1 : table.indexOf(name);
      same &=
          to == from
              && ColumnTypes.loose(source.field(from).type())
                  .equals(ColumnTypes.loose(table.field(to).type()));
      if (to >= 0) {
        Column column =
            new Column(
                from,
                to,
                RowData.createFieldGetter(rows.getTypeAt(from), from),
                ColumnTypes.cast(source.field(from).type(), table.field(to)));
        columns.add(column);
        if (shape.isKey(to)) {
          keyColumns.add(column);
        }
      }
    }
    this.sameLayout = same;
  }

  /** Gives the name that a source's column has in the table now, or null if it was dropped. */
  interface ColumnNames {
    @Nullable String inTable(String column);
  }

  RowData row(RowData source) {
    return sameLayout ? source : convert(source, columns);
  }

  /** Returns a row that may hold nothing but the key. */
  RowData key(RowData source) {
    return sameLayout ? source : convert(source, keyColumns);
  }

  BitSet columns(BitSet ofSource) {
    if (ofSource.isEmpty()) {
      return ofSource;
    }
    BitSet ofTable = new BitSet();
    columns.stream().filter(c -> ofSource.get(c.from())).forEach(c -> ofTable.set(c.to()));
    return ofTable;
  }

  private RowData convert(RowData source, List<Column> wanted) {
    GenericRowData row = shape.newRow();
    for (Column column : wanted) {
      Object value = column.getter().getFieldOrNull(source);
      row.setField(column.to(), value == null ? null : column.cast().apply(value));
    }
    return row;
  }
}
