package dev.flinkdelta.source.internal.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.source.internal.event.HeldSplits;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.Splits;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class InFlightSplitsTest {
  private static final FileSplit SPLIT = Splits.ofVersion(5);
  private static final HeldSplits NOTHING = new HeldSplits(Set.of());
  private static final HeldSplits THE_SPLIT = new HeldSplits(Set.of(SPLIT.splitId()));

  @Test
  void aSplitThatTheRestartedReaderHoldsIsNotLost() {
    InFlightSplits handovers = failedWithASplitInDoubt();

    assertThat(handovers.lost(0, THE_SPLIT, 2)).isEmpty();
    assertThat(handovers.inDoubt()).isFalse();
  }

  @Test
  void aSplitIsLostOnceThoughACheckpointBeganBeforeTheReport() {
    InFlightSplits handovers = failedWithASplitInDoubt();
    assertThat(handovers.snapshot(2)).containsExactly(SPLIT);
    assertThat(handovers.lost(0, NOTHING, 2)).containsExactly(SPLIT);
    handovers.assigned(SPLIT, 1);
    handovers.completed(2);

    handovers.failed(0);

    assertThat(handovers.lost(0, NOTHING, 2)).isEmpty();
  }

  @Test
  void aRestoredSplitIsLostOnlyIfNoReaderHoldsIt() {
    FileSplit other = Splits.ofVersion(6);
    InFlightSplits handovers = new InFlightSplits(List.of(SPLIT, other));

    assertThat(handovers.lost(0, NOTHING, 2)).isEmpty();
    assertThat(handovers.inDoubt()).isTrue();
    assertThat(handovers.lost(1, THE_SPLIT, 2)).containsExactly(other);
  }

  private static InFlightSplits failedWithASplitInDoubt() {
    InFlightSplits handovers = new InFlightSplits(List.of());
    handovers.assigned(SPLIT, 0);
    handovers.snapshot(1);
    handovers.completed(1);
    handovers.failed(0);
    assertThat(handovers.inDoubt()).isTrue();
    return handovers;
  }
}
