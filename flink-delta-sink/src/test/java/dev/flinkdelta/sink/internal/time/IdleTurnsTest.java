package dev.flinkdelta.sink.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.storage.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdleTurnsTest {
  private final IdleTurns turns = new IdleTurns(0);
  private long now;
  private long checkpointId;

  @Test
  void eachOfManyTablesHasItsTurnBeforeAnyHasASecond() {
    for (int first = 0; first < 500; first += 100) {
      assertThat(checkpoint(45_000, 500, 150)).isEqualTo(range(first, first + 100));
    }

    assertThat(checkpoint(45_000, 500, 150)).startsWith(0, 1, 2);
  }

  @Test
  void aLongRestBuysNoMoreThanHalfAMinute() {
    assertThat(checkpoint(3_600_000, 500, 150)).hasSize(200);
  }

  @Test
  void anOnlyTableNeverWaitsHoweverSlowItIs() {
    for (int i = 0; i < 3; i++) {
      assertThat(checkpoint(0, 1, 60_000)).containsExactly(0);
    }
  }

  /** Returns the tables that had their turn in a checkpoint. */
  private List<Integer> checkpoint(long rest, int tables, long commitMillis) {
    now += rest;
    checkpointId++;
    List<Integer> admitted = new ArrayList<>();
    for (int table = 0; table < tables; table++) {
      if (turns.admits(Location.parse("/lake/t" + table), checkpointId, now)) {
        admitted.add(table);
        now += commitMillis;
      }
    }
    return admitted;
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }
}
