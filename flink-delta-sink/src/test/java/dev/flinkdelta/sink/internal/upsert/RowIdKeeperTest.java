package dev.flinkdelta.sink.internal.upsert;

import static dev.flinkdelta.sink.internal.upsert.UpsertRig.BY_ID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.sink.internal.upsert.ItemTable.Tracked;
import dev.flinkdelta.sink.internal.upsert.UpsertRig.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowIdKeeperTest {
  private final AtomicBoolean racing = new AtomicBoolean();
  private final List<Path> filesAtRace = new ArrayList<>();

  @TempDir Path folder;

  private ItemTable table;
  private UpsertRig rig;
  private Item rival = Item.of(9, "rival");

  @BeforeEach
  void start() throws IOException {
    String path =
        FaultyStorage.at(
            folder,
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT_IF_ABSENT && racing.getAndSet(false)) {
                table.merge(id -> id == rival.id(), List.of(rival));
                filesAtRace.addAll(dataFiles());
              }
            });
    table = new ItemTable(path, "delta.enableRowTracking", "true");
    table.append(Item.of(1, "old"));
    rig = new UpsertRig(table, BY_ID, 2);
  }

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }

  @Test
  void aKeyKeepsAnIdThatItsWriterCouldNotKnow() throws IOException {
    Checkpoint insert = rig.upsert(Item.of(2, "first")).checkpoint();
    Checkpoint update = rig.upsert(Item.of(2, "second")).checkpoint();
    Checkpoint move = rig.upsert(Item.of(2, "third").in("us")).checkpoint();
    rig.commit(insert);
    Tracked first = table.trackedRows().get(Item.of(2, "first"));
    rig.commit(update);
    rig.restart(1);
    rig.commit(move);

    assertThat(table.trackedRows())
        .hasSize(2)
        .containsEntry(Item.of(2, "third").in("us"), new Tracked(first.rowId(), 4));
  }

  @Test
  void aKeyThatAnotherWriterDeletedGetsAFreshId() throws IOException {
    Checkpoint update = rig.upsert(Item.of(1, "new")).checkpoint();
    table.delete(id -> true);
    rig.commit(update);

    assertThat(table.trackedRows()).isEqualTo(Map.of(Item.of(1, "new"), new Tracked(1, 3)));
  }

  @Test
  void ofSeveralRowsWithOneKeyTheLowestIdLivesOn() throws IOException {
    table.append(Item.of(1, "double"));
    rig.upsert(Item.of(1, "new")).commit();

    assertThat(table.trackedRows()).isEqualTo(Map.of(Item.of(1, "new"), new Tracked(0, 3)));
  }

  @Test
  void aLostRaceForOtherKeysCopiesNothingAgain() throws IOException {
    racing.set(true);
    rig.upsert(Item.of(1, "new")).commit();

    assertThat(table.trackedRows()).containsEntry(Item.of(1, "new"), new Tracked(0, 3));
    assertThat(dataFiles()).containsExactlyInAnyOrderElementsOf(filesAtRace);
  }

  @Test
  void aLostRaceForTheKeyTakesTheWinnersIdAndLeavesNoCopyBehind() throws IOException {
    rival = Item.of(1, "rival");
    racing.set(true);
    rig.upsert(Item.of(1, "new")).commit();

    assertThat(table.trackedRows()).isEqualTo(Map.of(Item.of(1, "new"), new Tracked(1, 3)));
    assertThat(dataFiles()).hasSameSizeAs(filesAtRace);
  }

  @Test
  void newKeysAreNotCopiedAndUpdatesDoNotPileUpFiles() throws IOException {
    assertThat(rig.upsert(Item.of(2, "new")).commit().all(AddFile.class)).hasSize(1);
    for (int i = 0; i < 5; i++) {
      Commit commit = rig.upsert(Item.of(2, i)).commit();
      assertThat(commit.all(AddFile.class)).allMatch(file -> KeyRange.of(file) != null);
      assertThat(commit.info().operationMetrics())
          .containsEntry("numOutputRows", "1")
          .containsEntry("numFilesSearchedAtCommit", "0");
    }

    assertThat(table.files()).hasSize(3);
  }

  private List<Path> dataFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder.resolve("region=eu"))) {
      return files.toList();
    }
  }
}
