package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.MemoryTempDir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A committer that follows the log while its store fails, or after old versions were cleaned up.
 */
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
      UpsertRig.Checkpoint back = deleteAndBringBack(rig);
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
      table.startCompaction().get();
      cleanUpLog(table);
      rig.restart(1);

      rig.commit(early);
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "new"), Item.of(2, "old"));
  }

  @Test
  void aCompactionBesideTheCommitOfAVersionThatWasCleanedUpIsFollowed() throws IOException {
    ItemTable table = new ItemTable(folder, "delta.checkpointInterval", "1000");
    table.append(Item.of(1, 5));
    try (UpsertRig rig = new UpsertRig(table, UpsertRig.BY_ID_AND_REVISION, 1)) {
      UpsertRig.Checkpoint early = rig.upsert(Item.of(3, 5)).checkpoint();
      table.append(Item.of(2, 5));
      cleanUpLog(table);
      rig.restart(1);
      UpsertRig.Checkpoint back = deleteAndBringBack(rig);
      table.startCompaction().get();
      rig.commit(early);
      rig.commit(back);
      rig.upsert(Item.of(1, 9)).commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, 9), Item.of(2, 5), Item.of(3, 5));
  }

  @Test
  void aCompactionAfterAnIdleTimeWhoseLogWasCleanedUpIsFollowed() throws IOException {
    ItemTable table = new ItemTable(folder, "delta.checkpointInterval", "1000");
    table.append(Item.of(1, 5));
    try (UpsertRig rig = new UpsertRig(table, UpsertRig.BY_ID_AND_REVISION, 1)) {
      rig.upsert(Item.of(3, 5)).commit();
      table.append(Item.of(2, 5));
      rig.checkpoint();
      cleanUpLog(table);
      UpsertRig.Checkpoint back = deleteAndBringBack(rig);
      table.startCompaction().get();
      rig.commit(back);
      rig.upsert(Item.of(1, 9)).commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, 9), Item.of(2, 5), Item.of(3, 5));
  }

  /** A search by key would keep the old row, which is newer. Only its move leads to it. */
  private static UpsertRig.Checkpoint deleteAndBringBack(UpsertRig rig) throws IOException {
    rig.delete(Item.of(1, 7));
    // So many changes follow that the delete is applied before the key comes back.
    for (int id = 100; id < 200; id++) {
      rig.delete(Item.of(id, 1));
    }
    return rig.upsert(Item.of(1, 3)).checkpoint();
  }

  private static void cleanUpLog(ItemTable table) throws IOException {
    Snapshot latest = table.log().latest();
    CheckpointWriter.write(latest);
    for (long version = 0; version < latest.version(); version++) {
      table.ref().storage().delete(table.log().commitFile(version));
    }
  }
}
