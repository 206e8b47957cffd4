package dev.flinkdelta.core.internal.scan;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.expr.Predicate.Compare;
import dev.flinkdelta.core.internal.expr.Predicate.Op;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StringLimit;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A predicate on Spark's CHAR columns. They are read padded with spaces, a constant is compared
 * with them as if it were padded too, and files and statistics may hold either form.
 */
public final class CharPredicates {
  private final Map<ColumnPath, StringLimit> columns = new HashMap<>();
  private final Predicate predicate;

  public CharPredicates(StructType schema, Predicate predicate) {
    this.predicate = predicate;
    for (ColumnPath column : predicate.columns()) {
      StringLimits.charAt(schema, column).ifPresent(limit -> columns.put(column, limit));
    }
  }

  /** Tells whether the predicate names no CHAR column. */
  public boolean isEmpty() {
    return columns.isEmpty();
  }

  /** Returns a column's value as it is read. */
  public @Nullable Object pad(ColumnPath column, @Nullable Object stored) {
    StringLimit limit = columns.get(column);
    return limit != null && stored instanceof String text ? limit.pad(text) : stored;
  }

  /**
   * Returns the predicate to judge values by.
   *
   * @param padded holds for the columns whose values went through {@link #pad}, where the result is
   *     exact; for the stored values of the others, it only keeps all that may match
   */
  public Predicate forValues(java.util.function.Predicate<ColumnPath> padded) {
    return isEmpty() ? predicate : map(predicate, padded);
  }

  private Predicate map(Predicate term, java.util.function.Predicate<ColumnPath> padded) {
    if (term instanceof Predicate.Junction junction) {
      List<Predicate> terms = junction.terms().stream().map(inner -> map(inner, padded)).toList();
      return term instanceof Predicate.And ? Predicate.and(terms) : Predicate.or(terms);
    }
    boolean exact = term.columns().stream().filter(columns::containsKey).allMatch(padded);
    if (term instanceof Predicate.Leaf leaf) {
      StringLimit limit = columns.get(leaf.column());
      return limit == null ? leaf : exact ? exact(leaf, limit) : loose(leaf, limit);
    }
    return exact ? term : Predicate.TRUE;
  }

  private static Predicate exact(Predicate.Leaf leaf, StringLimit limit) {
    if (leaf instanceof Compare compare) {
      return new Compare(leaf.column(), compare.op(), limit.pad((String) compare.value()));
    } else if (leaf instanceof Predicate.In in) {
      return new Predicate.In(
          leaf.column(), in.values().stream().<Object>map(v -> limit.pad((String) v)).toList());
    }
    return leaf;
  }

  private static Predicate loose(Predicate.Leaf leaf, StringLimit limit) {
    ColumnPath column = leaf.column();
    if (leaf instanceof Predicate.StartsWith startsWith) {
      return new Predicate.StartsWith(column, limit.trim(startsWith.prefix()));
    } else if (leaf instanceof Predicate.In in) {
      return Predicate.or(
          in.values().stream().map(v -> loose(new Compare(column, Op.EQ, v), limit)).toList());
    } else if (!(leaf instanceof Compare)) {
      return leaf;
    }
    Compare compare = (Compare) leaf;
    String text = (String) compare.value();
    Predicate from = new Compare(column, Op.GE, limit.trim(text));
    Predicate to = new Compare(column, Op.LE, limit.pad(text));
    Predicate any = new Predicate.IsNotNull(column);
    return switch (compare.op()) {
      case EQ -> Predicate.and(List.of(from, to));
      case LT, LE -> to;
      // Padding lifts a short value above one that goes on with a control character.
      case GT, GE -> text.chars().anyMatch(c -> c < ' ') ? any : from;
      case NE -> any;
    };
  }
}
