package dev.flinkdelta.core.internal.expr;

import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.Values;
import java.io.Serializable;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A filter that can be judged from {@link Bounds} without reading rows.
 *
 * <p>Columns are logical names. Literals are never null and have the column's type, as {@link
 * dev.flinkdelta.core.internal.types.Values} lists them. There is no NOT: push it down to the
 * leaves, or leave that part of a filter out as {@link #TRUE}.
 */
public sealed interface Predicate extends Serializable
    permits Predicate.Junction, Predicate.Leaf, ComputedPredicate {
  Predicate TRUE = new And(List.of());
  Predicate FALSE = new Or(List.of());

  /** Returns false only if no row within the bounds can make this true. */
  boolean mightMatch(Function<ColumnPath, Bounds> bounds);

  Set<ColumnPath> columns();

  /**
   * Returns false if a {@link ComputedPredicate} fails on these values, and so only might match.
   */
  boolean canEvaluate(Function<ColumnPath, Bounds> bounds);

  static Predicate and(List<Predicate> terms) {
    List<Predicate> kept = terms.stream().filter(term -> !term.equals(TRUE)).toList();
    return kept.size() == 1 ? kept.get(0) : new And(kept);
  }

  static Predicate or(List<Predicate> terms) {
    return terms.contains(TRUE) ? TRUE : terms.size() == 1 ? terms.get(0) : new Or(terms);
  }

  /** The comparison operators. */
  enum Op {
    EQ("="),
    NE("<>"),
    LT("<"),
    LE("<="),
    GT(">"),
    GE(">=");

    private final String symbol;

    Op(String symbol) {
      this.symbol = symbol;
    }

    public String symbol() {
      return symbol;
    }

    /** Tells whether the operator holds for the result of a three-way comparison. */
    public boolean holds(int order) {
      return switch (this) {
        case EQ -> order == 0;
        case NE -> order != 0;
        case LT -> order < 0;
        case LE -> order <= 0;
        case GT -> order > 0;
        case GE -> order >= 0;
      };
    }

    /** Returns the operator that says the same with its operands swapped. */
    public Op flip() {
      return switch (this) {
        case EQ, NE -> this;
        case LT -> GT;
        case LE -> GE;
        case GT -> LT;
        case GE -> LE;
      };
    }

    public Op negate() {
      return switch (this) {
        case EQ -> NE;
        case NE -> EQ;
        case LT -> GE;
        case LE -> GT;
        case GT -> LE;
        case GE -> LT;
      };
    }
  }

  /** Several predicates as one. */
  sealed interface Junction extends Predicate {
    List<Predicate> terms();

    @Override
    default boolean canEvaluate(Function<ColumnPath, Bounds> bounds) {
      return terms().stream().allMatch(term -> term.canEvaluate(bounds));
    }

    @Override
    default Set<ColumnPath> columns() {
      return terms().stream().flatMap(term -> term.columns().stream()).collect(Collectors.toSet());
    }
  }

  /** All of the terms. */
  record And(List<Predicate> terms) implements Junction {
    public And {
      terms = List.copyOf(terms);
    }

    @Override
    public boolean mightMatch(Function<ColumnPath, Bounds> bounds) {
      for (Predicate term : terms) {
        if (!term.mightMatch(bounds)) {
          return false;
        }
      }
      return true;
    }

    @Override
    public String toString() {
      return terms.isEmpty() ? "TRUE" : join(terms, " AND ");
    }
  }

  /** Any of the terms. */
  record Or(List<Predicate> terms) implements Junction {
    public Or {
      terms = List.copyOf(terms);
    }

    @Override
    public boolean mightMatch(Function<ColumnPath, Bounds> bounds) {
      for (Predicate term : terms) {
        if (term.mightMatch(bounds)) {
          return true;
        }
      }
      return false;
    }

    @Override
    public String toString() {
      return terms.isEmpty() ? "FALSE" : join(terms, " OR ");
    }
  }

  /** A test of one column. */
  sealed interface Leaf extends Predicate {
    ColumnPath column();

    boolean mightMatch(Bounds bounds);

    @Override
    default boolean canEvaluate(Function<ColumnPath, Bounds> bounds) {
      return true;
    }

    @Override
    default boolean mightMatch(Function<ColumnPath, Bounds> bounds) {
      return mightMatch(bounds.apply(column()));
    }

    @Override
    default Set<ColumnPath> columns() {
      return Set.of(column());
    }
  }

  /** A column against a literal. */
  record Compare(ColumnPath column, Op op, Object value) implements Leaf {
    @Override
    public boolean mightMatch(Bounds bounds) {
      Object min = bounds.min();
      Object max = bounds.max();
      if (!bounds.mayHaveValues()) {
        return false;
      }
      // Engines disagree on how NaN compares, and some writers leave it out of their bounds.
      if (Values.isNaN(value)
          || (min != null && Values.isNaN(min))
          || (op == Op.NE && Values.isFloating(value))) {
        return true;
      }
      int low = min == null ? -1 : Values.compare(min, value);
      int high = max == null ? 1 : Values.compare(max, value);
      return switch (op) {
        case EQ -> low <= 0 && high >= 0;
        case NE -> low != 0 || high != 0;
        case LT, LE -> op.holds(low);
        case GT, GE -> op.holds(high);
      };
    }

    @Override
    public String toString() {
      return column + " " + op.symbol() + " " + value;
    }
  }

  /** A column that equals one of the literals, which are kept sorted. */
  record In(ColumnPath column, List<Object> values) implements Leaf {
    public In {
      values = values.stream().sorted(Values::compare).toList();
    }

    @Override
    public boolean mightMatch(Bounds bounds) {
      if (!bounds.mayHaveValues() || values.isEmpty()) {
        return false;
      }
      Object min = bounds.min();
      Object max = bounds.max();
      if (Values.isNaN(values.get(values.size() - 1)) || (min != null && Values.isNaN(min))) {
        return true;
      }
      int found = min == null ? 0 : Collections.binarySearch(values, min, Values::compare);
      int first = found < 0 ? -found - 1 : found;
      return first < values.size() && (max == null || Values.compare(values.get(first), max) <= 0);
    }

    @Override
    public String toString() {
      return column
          + " IN "
          + (values.size() > 10 ? "(" + values.size() + " values)" : join(values, ", "));
    }
  }

  /** A string column that begins with a prefix. */
  record StartsWith(ColumnPath column, String prefix) implements Leaf {
    @Override
    public boolean mightMatch(Bounds bounds) {
      return bounds.mayHaveValues()
          && (!(bounds.min() instanceof String min)
              || min.startsWith(prefix)
              || Values.compare(min, prefix) < 0)
          && (!(bounds.max() instanceof String max) || Values.compare(max, prefix) >= 0);
    }

    @Override
    public String toString() {
      return column + " STARTS WITH " + prefix;
    }
  }

  /** A column that is null. */
  record IsNull(ColumnPath column) implements Leaf {
    @Override
    public boolean mightMatch(Bounds bounds) {
      return bounds.mayHaveNulls();
    }

    @Override
    public String toString() {
      return column + " IS NULL";
    }
  }

  /** A column that is not null. */
  record IsNotNull(ColumnPath column) implements Leaf {
    @Override
    public boolean mightMatch(Bounds bounds) {
      return bounds.mayHaveValues();
    }

    @Override
    public String toString() {
      return column + " IS NOT NULL";
    }
  }

  private static String join(List<?> terms, String separator) {
    return terms.stream().map(Object::toString).collect(Collectors.joining(separator, "(", ")"));
  }
}
