package dev.flinkdelta.format.internal.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  private static final long MB = 1 << 20;

  private final MemoryBudget.Heap heap = new MemoryBudget.Heap(96 * MB);
  private final MemoryBudget.Member folds = () -> {};
  private final MemoryBudget.Member files = () -> {};

  @Test
  void allMembersOfAllBudgetsShareAThirdOfTheHeap() {
    List<MemoryBudget> budgets = budgets(8);
    budgets.forEach(budget -> budget.join(files));

    assertThat(budgets).allMatch(budget -> budget.share() == 2 * MB);
  }

  @Test
  void aWriterTooManyIsRefusedUntilAnotherLeaves() {
    List<MemoryBudget> budgets = budgets(32);
    MemoryBudget last = new MemoryBudget(64 * MB, heap);

    assertThatThrownBy(() -> last.join(folds))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll("96 MB has room for 32 writers", "'sink.parallelism'");
    last.leave(folds);
    budgets.get(0).leave(folds);
    last.join(folds);
    assertThat(last.share()).isEqualTo(MB);
  }

  private List<MemoryBudget> budgets(int count) {
    List<MemoryBudget> budgets =
        Stream.generate(() -> new MemoryBudget(64 * MB, heap)).limit(count).toList();
    budgets.forEach(budget -> budget.join(folds));
    return budgets;
  }
}
