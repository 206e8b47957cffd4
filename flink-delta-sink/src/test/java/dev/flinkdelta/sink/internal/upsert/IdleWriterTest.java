package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.testing.FaultyStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdleWriterTest {
  @TempDir Path folder;
  private final AtomicBoolean asked = new AtomicBoolean();

  /** Takes a checkpoint each second for ten minutes, and counts those that made a request. */
  private int looks(UpsertRig rig) throws IOException {
    int looks = 0;
    for (int second = 0; second < 600; second++) {
      rig.pass(Duration.ofSeconds(1));
      asked.set(false);
      rig.checkpoint();
      looks += asked.get() ? 1 : 0;
    }
    return looks;
  }

  @Test
  void itLooksOnceAMinuteButAtOnceForAChange() throws IOException {
    ItemTable table = new ItemTable(FaultyStorage.at(folder, (call, file) -> asked.set(true)));
    try (UpsertRig rig = new UpsertRig(table, UpsertRig.BY_ID, 2)) {
      assertThat(looks(rig)).isBetween(20, 30);
      assertThat(looks(rig)).isEqualTo(10);

      table.append(Item.of(1, 1));
      var commit = rig.upsert(Item.of(1, 2)).commit();

      assertThat(table.rows()).containsExactly(Item.of(1, 2));
      assertThat(commit.info().operationMetrics()).containsEntry("numFilesSearchedAtCommit", "0");
    }
  }
}
