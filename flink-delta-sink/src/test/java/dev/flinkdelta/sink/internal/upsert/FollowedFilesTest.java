package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.MemoryTempDir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A committer whose store fails while it follows the log. */
class FollowedFilesTest {
  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  @Test
  void noFailedReadOfTheLogLeavesARowTwice() throws IOException {
    int read = 1;
    while (commitsWithAFailedRead(read)) {
      read++;
    }
    assertThat(read).isGreaterThan(3);
  }

  /** Fails one of a first commit's reads of the log, and tells whether it made that many. */
  private boolean commitsWithAFailedRead(int read) throws IOException {
    AtomicInteger untilFailure = new AtomicInteger();
    ItemTable table =
        new ItemTable(
            FaultyStorage.at(
                Files.createDirectory(folder.resolve("read" + read)),
                (call, file) -> {
                  if (call == FaultyStorage.Call.OPEN
                      && FaultyStorage.isCommit(file)
                      && untilFailure.decrementAndGet() == 0) {
                    throw new IOException("The store is down");
                  }
                }));
    table.append(Item.of(1, 5));
    table.append(Item.of(2, 5));
    try (UpsertRig rig = new UpsertRig(table, UpsertRig.BY_ID_AND_REVISION, 1)) {
      rig.delete(Item.of(1, 7));
      // So many changes follow that the delete is applied before the key comes back.
      for (int id = 100; id < 200; id++) {
        rig.delete(Item.of(id, 1));
      }
      // A search by key would keep the old row, which is newer. Only its move leads to it.
      UpsertRig.Checkpoint back = rig.upsert(Item.of(1, 3)).checkpoint();
      long compacted = table.startCompaction().get().version();

      untilFailure.set(read);
      Throwable failure = catchThrowable(() -> rig.commit(back));
      boolean reached = untilFailure.getAndSet(0) <= 0;
      if (failure != null) {
        assertThat(failure).hasMessageContaining("The store is down");
      }
      if (table.log().latest().version() == compacted) {
        rig.commit(back);
      }
      rig.upsert(Item.of(1, 9)).commit();

      assertThat(table.rows())
          .as("read %d failed", read)
          .containsExactlyInAnyOrder(Item.of(1, 9), Item.of(2, 5));
      return reached;
    }
  }

  @Test
  void aVersionThatWasCleanedUpIsMadeUpForBySearching() throws IOException {
    ItemTable table = new ItemTable(folder, "delta.checkpointInterval", "1000");
    table.append(Item.of(1, "old"));
    try (UpsertRig rig = new UpsertRig(table, UpsertRig.BY_ID, 1)) {
      UpsertRig.Checkpoint early = rig.upsert(Item.of(1, "new")).checkpoint();
      table.append(Item.of(2, "old"));
      long compacted = table.startCompaction().get().version();
      CheckpointWriter.write(table.log().latest());
      for (long version = 0; version < compacted; version++) {
        table.ref().storage().delete(table.log().commitFile(version));
      }
      rig.restart(1);

      rig.commit(early);
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "new"), Item.of(2, "old"));
  }
}
