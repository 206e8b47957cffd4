package dev.flinkdelta.sharing.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SpoolTest {

  @Test
  void recordsComeBackFromTheHeapAndTheFileThroughAnyTruncation() throws IOException {
    Random random = new Random(8);
    NavigableMap<Long, byte[]> kept = new TreeMap<>();
    try (Spool spool = new Spool()) {
      for (int i = 0; i < 400; i++) {
        byte[] record = new byte[random.nextInt(random.nextBoolean() ? 10 : 200_000)];
        random.nextBytes(record);
        long place = spool.size();
        spool.append(record);
        kept.put(place, record);
        assertThat(Spool.after(place, record)).isEqualTo(spool.size());
        long some = kept.floorKey(random.nextLong(spool.size()));
        assertThat(spool.read(some)).isEqualTo(kept.get(some));
        if (i % 70 == 69) {
          spool.truncate(some);
          kept.tailMap(some).clear();
        }
      }
      assertThat(spool.size()).isGreaterThan(2 << 20);
    }
  }
}
