package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A predicate that holds for every row that a Flink filter keeps.
 *
 * @param exact whether it holds for no other row
 */
public record Condition(Predicate predicate, boolean exact) {
  static final Condition UNKNOWN = new Condition(Predicate.TRUE, false);

  static Condition and(List<Condition> terms) {
    return new Condition(
        Predicate.and(terms.stream().map(Condition::predicate).toList()), allExact(terms));
  }

  /** Flink spells IN as a chain of ORs, which becomes one sorted list again here. */
  static Condition or(List<Condition> terms) {
    Map<ColumnPath, List<Object>> lists = new LinkedHashMap<>();
    List<Predicate> others = new ArrayList<>();
    for (Condition term : terms) {
      if (term.predicate() instanceof Predicate.Compare test && test.op() == Predicate.Op.EQ) {
        lists.computeIfAbsent(test.column(), column -> new ArrayList<>()).add(test.value());
      } else {
        others.add(term.predicate());
      }
    }
    lists.forEach((column, values) -> others.add(new Predicate.In(column, values)));
    return new Condition(Predicate.or(others), allExact(terms));
  }

  private static boolean allExact(List<Condition> terms) {
    return terms.stream().allMatch(Condition::exact);
  }
}
