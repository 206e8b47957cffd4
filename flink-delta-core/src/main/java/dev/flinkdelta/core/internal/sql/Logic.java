package dev.flinkdelta.core.internal.sql;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.expr.Predicate.Op;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.internal.types.Values;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Comparisons and three-valued logic, each with what it implies for skipping files. */
record Logic(Casts casts) {
  private static final DataType BOOLEAN = PrimitiveType.BOOLEAN;

  static Term requireBoolean(Term term) {
    if (term.type() != BOOLEAN && term.type() != PrimitiveType.VOID) {
      throw new IllegalArgumentException("a condition must be BOOLEAN, not " + term.type());
    }
    return term;
  }

  static Term not(Term term) {
    return requireBoolean(term)
        .map(BOOLEAN, value -> !(Boolean) value)
        .skipping(term.whenFalse(), term.whenTrue());
  }

  static Term and(List<Term> terms) {
    return terms.size() == 1 ? terms.get(0) : not(or(terms.stream().map(Logic::not).toList()));
  }

  static Term or(List<Term> terms) {
    if (terms.size() == 1) {
      return terms.get(0);
    }
    terms.forEach(Logic::requireBoolean);
    Term.Eval any =
        row -> {
          Boolean result = false;
          for (Term term : terms) {
            Object value = term.eval().on(row);
            if (value == null) {
              result = null;
            } else if ((Boolean) value) {
              return true;
            }
          }
          return result;
        };
    return Term.of(BOOLEAN, terms, any)
        .skipping(
            Predicate.or(terms.stream().map(Term::whenTrue).toList()),
            Predicate.and(terms.stream().map(Term::whenFalse).toList()));
  }

  static Term isNull(Term term) {
    Term test = Term.of(BOOLEAN, List.of(term), row -> term.eval().on(row) == null);
    ColumnPath column = term.column();
    return column == null || !Types.isScalar(term.type())
        ? test
        : test.skipping(new Predicate.IsNull(column), new Predicate.IsNotNull(column));
  }

  Term compare(Term left, Op op, Term right) {
    List<Term> operands = casts.unify(List.of(left, right));
    Term test =
        Term.strict(BOOLEAN, operands, values -> op.holds(Values.compare(values[0], values[1])));
    boolean flipped = left.column() == null;
    ColumnPath column = flipped ? right.column() : left.column();
    DataType type = (flipped ? right : left).type();
    Object literal = column == null ? null : inColumnType(operands.get(flipped ? 0 : 1), type);
    if (column == null || literal == null) {
      return test;
    }
    Op seen = flipped ? op.flip() : op;
    return test.skipping(
        new Predicate.Compare(column, seen, literal),
        new Predicate.Compare(column, seen.negate(), literal));
  }

  /** Returns a constant as a value of a column's type, if bounds can judge it without loss. */
  private static @Nullable Object inColumnType(Term constant, DataType type) {
    Object value = constant.value();
    // Spark orders NaN above every number, and bounds may leave NaN out.
    if (value == null || Values.isFloating(value)) {
      return null;
    } else if (constant.type().equals(type)
        || (Casts.isInteger(type) && Casts.isInteger(constant.type()))) {
      return value;
    }
    return type instanceof DecimalType own
            && constant.type() instanceof DecimalType common
            && common.scale() >= own.scale()
        ? value
        : null;
  }

  Term in(Term value, List<Term> candidates) {
    DataType common =
        casts.unify(Stream.concat(Stream.of(value), candidates.stream()).toList()).get(0).type();
    List<Term> items = candidates.stream().map(item -> casts.cast(item, common)).toList();
    Term any = or(items.stream().map(item -> compare(value, Op.EQ, item)).toList());
    if (!items.stream().allMatch(item -> item.value() != null)) {
      return any;
    }
    // A list may have thousands of constants, which no row should be compared with one by one.
    Set<Object> constants = new TreeSet<>(Values::compare);
    items.forEach(item -> constants.add(item.value()));
    return casts
        .cast(value, common)
        .map(BOOLEAN, constants::contains)
        .skipping(any.whenTrue(), any.whenFalse());
  }

  /** The equality under which two nulls are equal. */
  Term same(Term left, Term right) {
    List<Term> operands = casts.unify(List.of(left, right));
    return Term.of(
        BOOLEAN,
        operands,
        row -> {
          Object a = operands.get(0).eval().on(row);
          Object b = operands.get(1).eval().on(row);
          return (a == null || b == null) ? (a == null && b == null) : Values.compare(a, b) == 0;
        });
  }

  /** Returns the result of the first true condition; the last result is the default. */
  Term choose(List<Term> conditions, List<Term> results) {
    conditions.forEach(Logic::requireBoolean);
    List<Term> unified = casts.unify(results);
    return Term.of(
        unified.get(0).type(),
        Stream.concat(conditions.stream(), unified.stream()).toList(),
        row -> {
          int i = 0;
          while (i < conditions.size() && !Objects.equals(conditions.get(i).eval().on(row), true)) {
            i++;
          }
          return unified.get(i).eval().on(row);
        });
  }
}
