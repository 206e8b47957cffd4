package dev.flinkdelta.table.internal.guard;

import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;

/** A place in a query that may need a guard, depending on the types there. */
sealed interface Site {

  /** Returns the expressions whose types decide it. */
  List<Span> typed();

  /** {@code a + b}, {@code -a} or {@code ABS(a)}; the operator is the index of a token. */
  record Arithmetic(Span whole, int operator) implements Site {
    @Override
    public List<Span> typed() {
      return List.of(whole);
    }
  }

  /** {@code CAST(value AS type)}, or {@code TRY_CAST} if it is lenient. */
  record Cast(Span value, LogicalType type, boolean lenient) implements Site {
    @Override
    public List<Span> typed() {
      return List.of(value);
    }
  }

  /** {@code SUM(value)}; the whole includes a FILTER or OVER. */
  record Sum(Span whole, Span value) implements Site {
    @Override
    public List<Span> typed() {
      return List.of(value);
    }
  }

  /** {@code value IN (SELECT …)}. */
  record InQuery(Span value, Span query) implements Site {
    @Override
    public List<Span> typed() {
      return List.of(value);
    }
  }

  /** A comparison, BETWEEN or IN list, with its left side first. */
  record Comparison(String operator, List<Span> operands) implements Site {
    @Override
    public List<Span> typed() {
      // A list may have thousands of items, and takes its type from its left side.
      return operator.equals("IN") ? operands.subList(0, 1) : operands;
    }
  }
}
