package dev.flinkdelta.format.internal.vector;

import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The values at one index of several vectors. */
public final class VectorRow extends VectorView implements RowData {
  private final Vector[] fields;
  private final int index;
  private RowKind kind = RowKind.INSERT;

  public VectorRow(Vector[] fields, int index) {
    this.fields = fields;
    this.index = index;
  }

  @Override
  Vector vector(int pos) {
    return fields[pos];
  }

  @Override
  int index(int pos) {
    return index;
  }

  @Override
  public int getArity() {
    return fields.length;
  }

  @Override
  public RowKind getRowKind() {
    return kind;
  }

  @Override
  public void setRowKind(RowKind kind) {
    this.kind = kind;
  }
}
