package dev.flinkdelta.format.internal.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.vector.Vector;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Drops rows that cannot match before the other columns are decoded. It keeps every row that it
 * cannot judge, and every NaN, on which engines disagree.
 */
final class RowFilter {
  private final BitSet columns = new BitSet();
  private final ToIntFunction<ColumnPath> indexOf;
  private final @Nullable Test test;

  private interface Test {
    boolean keeps(Vector[] batch, int row);
  }

  /** Compares a vector's value with a literal. */
  private interface Order {
    int of(Vector vector, int row);
  }

  /** Prepares a filter; {@code indexOf} gives a column's place in a batch, or -1. */
  RowFilter(Predicate filter, ToIntFunction<ColumnPath> indexOf) {
    this.indexOf = indexOf;
    this.test = compile(filter);
  }

  boolean isEmpty() {
    return test == null;
  }

  boolean needs(int column) {
    return test != null && columns.get(column);
  }

  /** Copies the selected rows that may match to {@code kept}, and returns how many they are. */
  int apply(Vector[] batch, int[] selection, int size, int[] kept) {
    int count = 0;
    for (int i = 0; i < size; i++) {
      int row = selection[i];
      kept[count] = row;
      count += test == null || test.keeps(batch, row) ? 1 : 0;
    }
    return count;
  }

  private @Nullable Test compile(Predicate predicate) {
    if (predicate instanceof Predicate.Leaf leaf) {
      int column = indexOf.applyAsInt(leaf.column());
      if (column < 0) {
        return null;
      }
      columns.set(column);
      return leaf(leaf, column);
    }
    if (!(predicate instanceof Predicate.Junction junction)) {
      return null;
    }
    boolean all = predicate instanceof Predicate.And;
    List<Test> tests = new ArrayList<>();
    for (Predicate term : junction.terms()) {
      Test compiled = compile(term);
      if (compiled != null) {
        tests.add(compiled);
      } else if (!all) {
        return null;
      }
    }
    return tests.isEmpty() ? null : combine(tests.toArray(Test[]::new), all);
  }

  private static Test combine(Test[] tests, boolean all) {
    return (batch, row) -> {
      for (Test term : tests) {
        if (term.keeps(batch, row) != all) {
          return !all;
        }
      }
      return all;
    };
  }

  private static @Nullable Test leaf(Predicate.Leaf leaf, int column) {
    if (leaf instanceof Predicate.IsNull) {
      return (batch, row) -> batch[column].isNull(row);
    } else if (leaf instanceof Predicate.Compare compare && !Values.isNaN(compare.value())) {
      Predicate.Op op = compare.op();
      if (Values.isFloating(compare.value())) {
        double literal = ((Number) compare.value()).doubleValue();
        return (batch, row) ->
            !batch[column].isNull(row) && mayHold(floating(batch[column], row), op, literal);
      }
      Order order = order(compare.value());
      return (batch, row) -> !batch[column].isNull(row) && op.holds(order.of(batch[column], row));
    } else if (leaf instanceof Predicate.In in
        && in.values().stream().noneMatch(Values::isFloating)) {
      Order[] sorted = in.values().stream().map(RowFilter::order).toArray(Order[]::new);
      return (batch, row) -> !batch[column].isNull(row) && contains(sorted, batch[column], row);
    } else if (leaf instanceof Predicate.StartsWith startsWith) {
      byte[] prefix = startsWith.prefix().getBytes(UTF_8);
      return (batch, row) ->
          !batch[column].isNull(row) && compare(batch[column], row, prefix.length, prefix) == 0;
    }
    return (batch, row) -> !batch[column].isNull(row);
  }

  private static double floating(Vector vector, int row) {
    return vector.shape() == Vector.Shape.INTS
        ? Float.intBitsToFloat(vector.ints()[row])
        : Double.longBitsToDouble(vector.longs()[row]);
  }

  private static boolean mayHold(double value, Predicate.Op op, double literal) {
    // Engines also disagree on whether the two zeros are equal.
    return Double.isNaN(value)
        || (value == 0 && literal == 0)
        || op.holds(Double.compare(value, literal));
  }

  private static boolean contains(Order[] sorted, Vector vector, int row) {
    for (int low = 0, high = sorted.length - 1; low <= high; ) {
      int middle = (low + high) >>> 1;
      int order = sorted[middle].of(vector, row);
      if (order == 0) {
        return true;
      } else if (order > 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return false;
  }

  private static Order order(Object literal) {
    if (literal instanceof BigDecimal decimal) {
      return (vector, row) -> vector.bigDecimal(row).compareTo(decimal);
    } else if (literal instanceof Number || literal instanceof Boolean) {
      long number = literal instanceof Number n ? n.longValue() : (Boolean) literal ? 1 : 0;
      return (vector, row) ->
          Long.compare(
              vector.shape() == Vector.Shape.INTS ? vector.ints()[row] : vector.longs()[row],
              number);
    }
    byte[] bytes = literal instanceof String text ? text.getBytes(UTF_8) : (byte[]) literal;
    return (vector, row) -> compare(vector, row, Integer.MAX_VALUE, bytes);
  }

  private static int compare(Vector vector, int row, int maxLength, byte[] literal) {
    int start = vector.offset(row);
    int end = start + Math.min(vector.length(row), maxLength);
    return Arrays.compareUnsigned(vector.array(row), start, end, literal, 0, literal.length);
  }
}
