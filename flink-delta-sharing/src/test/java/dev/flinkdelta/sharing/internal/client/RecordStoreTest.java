package dev.flinkdelta.sharing.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RecordStoreTest {

  @Test
  void recordsComeBackFromTheHeapAndTheFileThroughAnyTruncation() throws IOException {
    Random random = new Random(8);
    NavigableMap<Long, byte[]> kept = new TreeMap<>();
    try (RecordStore records = new RecordStore()) {
      for (int i = 0; i < 400; i++) {
        byte[] record = new byte[random.nextInt(random.nextBoolean() ? 10 : 200_000)];
        random.nextBytes(record);
        long place = records.size();
        records.append(record);
        kept.put(place, record);
        assertThat(RecordStore.after(place, record)).isEqualTo(records.size());
        long some = kept.floorKey(random.nextLong(records.size()));
        assertThat(records.read(some)).isEqualTo(kept.get(some));
        if (i % 70 == 69) {
          records.truncate(some);
          kept.tailMap(some).clear();
        }
      }
      assertThat(records.size()).isGreaterThan(2 << 20);
    }
  }
}
