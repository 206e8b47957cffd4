package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A typed part of an expression.
 *
 * @param column set if the term is just a column
 * @param constant whether it reads no column and no clock
 * @param whenTrue holds for every row where the term is true
 * @param whenFalse holds for every row where the term is false
 */
record Term(
    DataType type,
    Eval eval,
    @Nullable ColumnPath column,
    boolean constant,
    Predicate whenTrue,
    Predicate whenFalse) {
  static final Term NULL = literal(PrimitiveType.VOID, null);

  interface Eval {
    @Nullable Object on(IntFunction<@Nullable Object> row);
  }

  /** A function of arguments that are not null. */
  interface Strict {
    @Nullable Object apply(Object[] arguments);
  }

  static Term literal(DataType type, @Nullable Object value) {
    return new Term(type, row -> value, null, true, Predicate.TRUE, Predicate.TRUE);
  }

  static Term column(DataType type, ColumnPath path, int slot) {
    return new Term(type, row -> row.apply(slot), path, false, Predicate.TRUE, Predicate.TRUE);
  }

  static Term clock(DataType type, Supplier<Object> now) {
    return new Term(type, row -> now.get(), null, false, Predicate.TRUE, Predicate.TRUE);
  }

  static Term of(DataType type, List<Term> inputs, Eval eval) {
    return new Term(
        type, eval, null, inputs.stream().allMatch(Term::constant), Predicate.TRUE, Predicate.TRUE);
  }

  /** Returns a term that is null if any input is. */
  static Term strict(DataType type, List<Term> inputs, Strict function) {
    return of(
        type,
        inputs,
        row -> {
          Object[] arguments = new Object[inputs.size()];
          for (int i = 0; i < arguments.length; i++) {
            Object value = inputs.get(i).eval.on(row);
            if (value == null) {
              return null;
            }
            arguments[i] = value;
          }
          return function.apply(arguments);
        });
  }

  Term map(DataType result, Function<Object, @Nullable Object> function) {
    return strict(result, List.of(this), arguments -> function.apply(arguments[0]));
  }

  Term skipping(Predicate ifTrue, Predicate ifFalse) {
    return new Term(type, eval, column, constant, ifTrue, ifFalse);
  }

  /** Returns the value of a constant term, and null for any other. */
  @Nullable Object value() {
    return constant ? eval.on(slot -> null) : null;
  }
}
