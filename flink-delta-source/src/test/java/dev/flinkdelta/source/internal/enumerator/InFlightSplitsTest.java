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
    InFlightSplits inFlight = failedWithASplitInDoubt();

    assertThat(inFlight.lost(0, THE_SPLIT, 2)).isEmpty();
    assertThat(inFlight.inDoubt()).isFalse();
  }

  @Test
  void aSplitIsLostOnceThoughACheckpointBeganBeforeTheReport() {
    InFlightSplits inFlight = failedWithASplitInDoubt();
    assertThat(inFlight.snapshot(2)).containsExactly(SPLIT);
    assertThat(inFlight.lost(0, NOTHING, 2)).containsExactly(SPLIT);
    inFlight.assigned(List.of(SPLIT), 1);
    inFlight.completed(2);

    inFlight.failed(0);

    assertThat(inFlight.lost(0, NOTHING, 2)).isEmpty();
  }

  @Test
  void aRestoredSplitIsLostOnlyIfNoReaderHoldsIt() {
    FileSplit other = Splits.ofVersion(6);
    InFlightSplits inFlight = new InFlightSplits(List.of(SPLIT, other));

    assertThat(inFlight.lost(0, NOTHING, 2)).isEmpty();
    assertThat(inFlight.inDoubt()).isTrue();
    assertThat(inFlight.lost(1, THE_SPLIT, 2)).containsExactly(other);
  }

  @Test
  void allSplitsOfAnAssignmentThatTheCheckpointOvertookAreLost() {
    List<FileSplit> group = List.of(SPLIT, Splits.ofVersion(6));
    InFlightSplits inFlight = new InFlightSplits(List.of());
    inFlight.assigned(group, 0);
    assertThat(inFlight.snapshot(1)).isEqualTo(group);
    inFlight.completed(1);
    inFlight.failed(0);

    assertThat(inFlight.lost(0, NOTHING, 2)).isEqualTo(group);
  }

  private static InFlightSplits failedWithASplitInDoubt() {
    InFlightSplits inFlight = new InFlightSplits(List.of());
    inFlight.assigned(List.of(SPLIT), 0);
    inFlight.snapshot(1);
    inFlight.completed(1);
    inFlight.failed(0);
    assertThat(inFlight.inDoubt()).isTrue();
    return inFlight;
  }
}
