package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.decode.LeafReader;
import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.internal.vector.ConstantVectors;
import dev.flinkdelta.format.internal.vector.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Builds the batches of one file: the filter's columns first, and the rest if any row is left. */
final class BatchReader {
  static final int MAX_ROWS = 2048;

  private static final int[] EVERY_ROW = IntStream.range(0, MAX_ROWS).toArray();

  private interface Column {
    Vector read(int groupStart, int position, int rows) throws IOException;
  }

  private final FileRead read;
  private final int maxRows;
  private final List<Column> columns = new ArrayList<>();
  private final RowFilter filter;
  private final Set<LeafReader> optional = new HashSet<>();

  BatchReader(FileRead read, FileColumns file, long rowCount) {
    this.read = read;
    this.maxRows = (int) Math.min(MAX_ROWS, rowCount);
    List<List<LeafReader>> leaves = new ArrayList<>();
    for (ReadColumn column : read.plan.columns()) {
      int before = file.leaves().size();
      columns.add(
          switch (column.origin()) {
            case POSITION -> BatchReader::positions;
            case CONSTANT -> constant(read.constants.get(column.path().get(0)));
            case TABLE, STORED -> field(column, file);
          });
      leaves.add(List.copyOf(file.leaves().subList(before, file.leaves().size())));
    }
    this.filter = new RowFilter(read.plan.filter(), this::indexOf);
    for (int i = 0; i < leaves.size(); i++) {
      if (!filter.isEmpty() && !filter.needs(i)) {
        optional.addAll(leaves.get(i));
      }
    }
  }

  /** Tells whether a column is decoded only if some row passes the filter. */
  boolean isOptional(LeafReader leaf) {
    return optional.contains(leaf);
  }

  /** Reads the wanted positions from {@code start} up to {@code end}; null if none can match. */
  @Nullable RowBatch read(int groupStart, int start, int end, RoaringBitmap wanted)
      throws IOException {
    int[] selection = EVERY_ROW;
    int size = end - start;
    if (!wanted.contains(start, (long) end)) {
      selection = new int[size];
      size = 0;
      PeekableIntIterator positions = wanted.getIntIterator();
      positions.advanceIfNeeded(start);
      while (positions.hasNext() && positions.peekNext() < end) {
        selection[size++] = positions.next() - start;
      }
    }
    Vector[] vectors = new Vector[columns.size()];
    if (!filter.isEmpty()) {
      for (int i = 0; i < vectors.length; i++) {
        if (filter.needs(i)) {
          vectors[i] = columns.get(i).read(groupStart, start, end - start);
        }
      }
      int[] kept = new int[size];
      size = filter.apply(vectors, selection, size, kept);
      selection = kept;
      read.counters.rowsSkipped.add((long) kept.length - size);
      if (size == 0) {
        return null;
      }
    }
    for (int i = 0; i < vectors.length; i++) {
      if (!filter.needs(i)) {
        vectors[i] = columns.get(i).read(groupStart, start, end - start);
      }
    }
    return new RowBatch(vectors, start, selection, size);
  }

  private Column field(ReadColumn column, FileColumns file) {
    List<StructField> chain = read.plan.resolve(column);
    if (chain.isEmpty()) {
      return constant(null);
    } else if (column.origin() == ReadColumn.Origin.TABLE && read.isPartition(chain.get(0))) {
      return constant(FlinkValues.toFlink(read.partitionValue(chain.get(0)), column.type()));
    }
    FieldReader reader = file.reader(chain);
    return reader == null
        ? constant(null)
        : (groupStart, position, rows) -> reader.read(position - groupStart, rows);
  }

  private Column constant(@Nullable Object value) {
    Vector vector = ConstantVectors.of(value, maxRows);
    return (groupStart, position, rows) -> vector;
  }

  private static Vector positions(int groupStart, int position, int rows) {
    Vector vector = new Vector(Vector.Shape.LONGS, rows);
    Arrays.setAll(vector.longs(), i -> (long) position + i);
    return vector;
  }

  /** Finds a column that is read in the table's own type, which is that of the literals. */
  private int indexOf(ColumnPath path) {
    List<StructField> chain = read.plan.table().schema().along(path).orElse(List.of());
    for (int i = 0; i < columns.size() && !chain.isEmpty(); i++) {
      ReadColumn column = read.plan.columns().get(i);
      if (column.origin() == ReadColumn.Origin.TABLE
          && !read.isPartition(chain.get(0))
          && read.plan.resolve(column).equals(chain)) {
        return i;
      }
    }
    return -1;
  }
}
