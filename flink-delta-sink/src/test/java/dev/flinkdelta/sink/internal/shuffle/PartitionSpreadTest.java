package dev.flinkdelta.sink.internal.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.util.MathUtils;
import org.junit.jupiter.api.Test;

class PartitionSpreadTest {
  @Test
  void aHotPartitionIsSharedAndEveryOtherHasOneWriter() {
    Random random = new Random(1);
    PartitionSpread spread = new PartitionSpread(8);
    int[] load = new int[8];
    Map<Integer, Set<Integer>> writers = new HashMap<>();
    for (int row = 0; row < 400_000; row++) {
      int partition = random.nextInt(10) < 9 ? 0 : 1 + random.nextInt(50);
      int writer = spread.writerFor(MathUtils.bitMix(partition));
      load[writer]++;
      writers.computeIfAbsent(partition, p -> new HashSet<>()).add(writer);
    }

    assertThat(IntStream.of(load).max().orElseThrow()).isLessThan(400_000 / 8 * 3 / 2);
    writers.remove(0);
    assertThat(writers.values()).hasSize(50).allMatch(used -> used.size() == 1);
  }

  @Test
  void aPartitionThatCoolsDownReturnsToOneWriter() {
    PartitionSpread spread = new PartitionSpread(8);
    IntStream.range(0, 100_000).forEach(row -> spread.writerFor(MathUtils.bitMix(1)));
    IntStream.range(0, 100_000).forEach(row -> spread.writerFor(MathUtils.bitMix(2)));

    assertThat(IntStream.range(0, 20).map(row -> spread.writerFor(MathUtils.bitMix(1))).distinct())
        .hasSize(1);
  }
}
