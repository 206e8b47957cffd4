package dev.flinkdelta.table.internal.flink;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.junit.jupiter.api.Test;

class FactoredFiltersTest {
  private static final int TERMS = 7;

  @Test
  void theClausesOfAFilterThatNamesEachTermOnceNameItOnceAgain() {
    for (int seed = 0; seed < 300; seed++) {
      Random random = new Random(seed);
      List<ResolvedExpression> clauses = clausesOfARandomFilter(random, 0, TERMS);
      List<ResolvedExpression> implied =
          clauses.stream().filter(c -> random.nextInt(4) == 0).toList();
      List<ResolvedExpression> remaining =
          clauses.stream().filter(c -> !implied.contains(c)).toList();

      List<ResolvedExpression> factored = FactoredFilters.of(remaining, implied);

      assertThat(factored.stream().flatMap(FactoredFiltersTest::terms))
          .as("seed %d", seed)
          .doesNotHaveDuplicates();
      assertThat(rows(Stream.concat(factored.stream(), implied.stream()).toList()))
          .as("seed %d", seed)
          .isEqualTo(rows(clauses));
    }
  }

  @Test
  void anyClausesKeepTheirMeaning() {
    for (int seed = 0; seed < 3_000; seed++) {
      Random random = new Random(seed);
      List<ResolvedExpression> clauses = new ArrayList<>();
      for (int i = random.nextInt(6); i >= 0; i--) {
        clauses.add(
            or(
                random
                    .ints(1 + random.nextInt(3), 0, 5)
                    .mapToObj(FactoredFiltersTest::term)
                    .toList()));
      }

      assertThat(rows(FactoredFilters.of(clauses, List.of())))
          .as("seed %d", seed)
          .isEqualTo(rows(clauses));
    }
  }

  private static List<ResolvedExpression> clausesOfARandomFilter(Random random, int from, int to) {
    if (to - from == 1) {
      return List.of(term(from));
    }
    int middle = random.nextInt(from + 1, to);
    List<ResolvedExpression> left = clausesOfARandomFilter(random, from, middle);
    List<ResolvedExpression> right = clausesOfARandomFilter(random, middle, to);
    return random.nextBoolean()
        ? Stream.concat(left.stream(), right.stream()).toList()
        : left.stream().flatMap(a -> right.stream().map(b -> or(List.of(a, b)))).toList();
  }

  private static ResolvedExpression term(int index) {
    return new FieldReferenceExpression("c" + index, DataTypes.BOOLEAN(), 0, index);
  }

  private static ResolvedExpression or(List<ResolvedExpression> operands) {
    return CallExpression.permanent(OR, operands, DataTypes.BOOLEAN());
  }

  private static Stream<ResolvedExpression> terms(ResolvedExpression filter) {
    return filter instanceof CallExpression
        ? filter.getResolvedChildren().stream().flatMap(FactoredFiltersTest::terms)
        : Stream.of(filter);
  }

  /** Returns the rows that pass all filters. A row's bits say which terms are true. */
  private static List<Integer> rows(List<ResolvedExpression> filters) {
    return IntStream.range(0, 1 << TERMS)
        .filter(row -> filters.stream().allMatch(f -> holds(f, row)))
        .boxed()
        .toList();
  }

  private static boolean holds(ResolvedExpression filter, int row) {
    if (filter instanceof FieldReferenceExpression term) {
      return (row >> term.getFieldIndex() & 1) == 1;
    }
    Stream<ResolvedExpression> operands = filter.getResolvedChildren().stream();
    return ((CallExpression) filter).getFunctionDefinition().equals(AND)
        ? operands.allMatch(operand -> holds(operand, row))
        : operands.anyMatch(operand -> holds(operand, row));
  }
}
