package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.format.internal.vector.Vector;
import dev.flinkdelta.format.internal.vector.VectorRow;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** At least one row, in file order. Nothing in it is reused, so rows may be kept or handed on. */
public final class RowBatch {
  private final Vector[] columns;
  private final long firstPosition;
  private final int[] selection;
  private final int size;

  RowBatch(Vector[] columns, long firstPosition, int[] selection, int size) {
    this.columns = columns;
    this.firstPosition = firstPosition;
    this.selection = selection;
    this.size = size;
  }

  public int size() {
    return size;
  }

  /** Returns a new view of a row, whose kind the caller may set. */
  public RowData row(int index) {
    return new VectorRow(columns, selection[index]);
  }

  /** Returns the rows that pass a test, or null if none does. */
  public @Nullable RowBatch only(Predicate<RowData> test) {
    int[] kept =
        IntStream.range(0, size).filter(i -> test.test(row(i))).map(i -> selection[i]).toArray();
    return kept.length == 0 ? null : new RowBatch(columns, firstPosition, kept, kept.length);
  }

  /** Returns a row's position in its file, counting deleted rows too. */
  public long position(int index) {
    return firstPosition + selection[index];
  }
}
