package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.encode.BinaryRows;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.BitSet;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.types.RowKind;

/**
 * The form in which changes wait for their key's row: the columns of a schema, then one more whose
 * bits name the absent columns. It is NULL if there are none.
 */
final class ChangeRows {
  /** Shared, so nobody may change it. */
  static final BitSet NONE_ABSENT = new BitSet();

  private final StructType schema;
  private final RowType columns;
  private final BinaryRows binary;
  private final JoinedRowData joined = new JoinedRowData();
  private final GenericRowData mask = new GenericRowData(1);
  private BitSet lastAbsent = NONE_ABSENT;

  ChangeRows(StructType schema) {
    this.schema = schema;
    this.columns = FlinkTypes.toFlink(schema);
    this.binary = new BinaryRows(type());
  }

  StructType schema() {
    return schema;
  }

  /** Returns the type without the last column. */
  RowType columns() {
    return columns;
  }

  /** Returns the type with the last column. */
  RowType type() {
    return RowType.of(
        Stream.concat(
                columns.getChildren().stream(),
                Stream.of(new VarBinaryType(VarBinaryType.MAX_LENGTH)))
            .toArray(LogicalType[]::new));
  }

  /** Returns a change that is valid until the next call. The bits must not change afterwards. */
  BinaryRowData of(RowKind kind, RowData row, BitSet absent) {
    if (!absent.equals(lastAbsent)) {
      mask.setField(0, absent.isEmpty() ? null : absent.toByteArray());
      lastAbsent = absent;
    }
    joined.replace(row, mask).setRowKind(kind);
    return binary.of(joined);
  }

  BitSet absent(RowData change) {
    int last = columns.getFieldCount();
    return change.isNullAt(last) ? NONE_ABSENT : BitSet.valueOf(change.getBinary(last));
  }
}
