package dev.flinkdelta.table.internal.flink;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinition;
import org.apache.flink.table.functions.FunctionDefinition;

/**
 * Puts the filters that Flink offered to a source back into the form in which they were typed.
 *
 * <p>Flink offers {@code a OR (b AND c)} as the clauses {@code a OR b} and {@code a OR c}. If it
 * gets those back, its planner turns the second {@code a} around on each pass, and in some JVMs
 * never notices that nothing has changed. Planning then does not end.
 */
public final class FactoredFilters {
  /** Factoring compares all pairs of terms, so longer filters stay as they are. */
  private static final int MAX_TERMS = 1_000;

  private FactoredFilters() {}

  /**
   * Returns filters that keep the same rows as the remaining ones.
   *
   * @param implied filters that hold for each row already, and may complete a form
   */
  public static List<ResolvedExpression> of(
      List<ResolvedExpression> remaining, List<ResolvedExpression> implied) {
    Map<Set<ResolvedExpression>, ResolvedExpression> needed = new LinkedHashMap<>();
    remaining.forEach(filter -> needed.put(new LinkedHashSet<>(operands(filter, OR)), filter));
    Set<Set<ResolvedExpression>> clauses = new LinkedHashSet<>(needed.keySet());
    implied.forEach(filter -> clauses.add(new LinkedHashSet<>(operands(filter, OR))));
    if (clauses.stream().mapToInt(Set::size).sum() > MAX_TERMS) {
      return remaining;
    }
    List<ResolvedExpression> filters = new ArrayList<>();
    for (List<Set<ResolvedExpression>> group : sharingTerms(clauses)) {
      List<ResolvedExpression> offered =
          group.stream()
              .flatMap(clause -> Optional.ofNullable(needed.get(clause)).stream())
              .toList();
      filters.addAll(offered.size() < 2 ? offered : asOr(group).map(List::of).orElse(offered));
    }
    return filters;
  }

  /** Flattens a chain of one operator, which a long IN list makes thousands deep. */
  public static List<ResolvedExpression> operands(
      ResolvedExpression chain, FunctionDefinition operator) {
    List<ResolvedExpression> operands = new ArrayList<>();
    Deque<ResolvedExpression> open = new ArrayDeque<>(List.of(chain));
    while (!open.isEmpty()) {
      ResolvedExpression next = open.pop();
      if (next instanceof CallExpression call && call.getFunctionDefinition().equals(operator)) {
        List<ResolvedExpression> children = call.getResolvedChildren();
        for (int i = children.size() - 1; i >= 0; i--) {
          open.push(children.get(i));
        }
      } else {
        operands.add(next);
      }
    }
    return operands;
  }

  private static List<List<Set<ResolvedExpression>>> sharingTerms(
      Collection<Set<ResolvedExpression>> clauses) {
    return groups(clauses, (a, b) -> !Collections.disjoint(a, b));
  }

  /** Two terms that never meet in a clause are on the same side of the outermost OR. */
  private static Optional<ResolvedExpression> asOr(List<Set<ResolvedExpression>> clauses) {
    Map<ResolvedExpression, Set<ResolvedExpression>> meets = new LinkedHashMap<>();
    for (Set<ResolvedExpression> clause : clauses) {
      clause.forEach(
          term -> meets.computeIfAbsent(term, t -> new LinkedHashSet<>()).addAll(clause));
    }
    if (meets.size() == 1) {
      return meets.keySet().stream().findAny();
    }
    List<List<ResolvedExpression>> sides =
        groups(meets.keySet(), (a, b) -> !meets.getOrDefault(a, Set.of()).contains(b));
    if (sides.size() == 1) {
      return Optional.empty();
    }
    List<ResolvedExpression> operands = new ArrayList<>();
    double combinations = 1;
    for (List<ResolvedExpression> side : sides) {
      Set<Set<ResolvedExpression>> parts = new LinkedHashSet<>();
      clauses.forEach(
          clause ->
              parts.add(new LinkedHashSet<>(clause.stream().filter(side::contains).toList())));
      if (parts.contains(Set.<ResolvedExpression>of())) {
        return Optional.empty();
      }
      combinations *= parts.size();
      List<Optional<ResolvedExpression>> factors =
          sharingTerms(parts).stream().map(FactoredFilters::asOr).toList();
      if (factors.contains(Optional.<ResolvedExpression>empty())) {
        return Optional.empty();
      }
      operands.add(join(AND, factors.stream().flatMap(Optional::stream).toList()));
    }
    // The OR means the same only if the clauses are all the combinations of its sides' parts.
    return combinations == clauses.size() ? Optional.of(join(OR, operands)) : Optional.empty();
  }

  private static ResolvedExpression join(
      BuiltInFunctionDefinition operator, List<ResolvedExpression> operands) {
    return operands.size() == 1
        ? operands.get(0)
        : CallExpression.permanent(operator, operands, DataTypes.BOOLEAN());
  }

  /** Returns the groups of items that are linked, directly or through others. */
  private static <T> List<List<T>> groups(Collection<T> items, BiPredicate<T, T> linked) {
    List<T> rest = new ArrayList<>(items);
    List<List<T>> groups = new ArrayList<>();
    while (!rest.isEmpty()) {
      List<T> group = new ArrayList<>(List.of(rest.remove(0)));
      for (int i = 0; i < group.size(); i++) {
        T member = group.get(i);
        rest.removeIf(other -> linked.test(member, other) && group.add(other));
      }
      groups.add(group);
    }
    return groups;
  }
}
