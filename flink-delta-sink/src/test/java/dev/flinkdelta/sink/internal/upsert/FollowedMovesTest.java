package dev.flinkdelta.sink.internal.upsert;

import static dev.flinkdelta.sink.internal.upsert.UpsertRig.BY_ID;
import static dev.flinkdelta.sink.internal.upsert.UpsertRig.BY_ID_AND_REVISION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.RowMove;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.upsert.ItemTable.Change;
import dev.flinkdelta.sink.internal.upsert.UpsertRig.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Upserts whose rows a compaction moves. */
class FollowedMovesTest {
  private final List<String> opened = new ArrayList<>();

  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  @ParameterizedTest(name = "ordered {0}")
  @ValueSource(booleans = {false, true})
  void neitherWriterNorCommitterReadsACompactedFile(boolean ordered) throws IOException {
    ItemTable table = new ItemTable(FaultyStorage.at(folder, this::noteOpened));
    Random random = new Random(1);
    Map<Long, List<Item>> model = new HashMap<>();
    // Each key starts with two rows, and most keep them through several compactions.
    for (int revision = 0; revision < 2; revision++) {
      List<Item> items = new ArrayList<>();
      for (long id = 0; id < 300; id++) {
        items.add(Item.of(id, revision));
        model.computeIfAbsent(id, absent -> new ArrayList<>()).add(Item.of(id, revision));
      }
      table.merge(id -> false, items);
    }
    try (UpsertRig rig = new UpsertRig(table, ordered ? BY_ID_AND_REVISION : BY_ID, 1)) {
      // Enough files move for the index to be updated more than once.
      for (int revision = 2; revision < 25; revision++) {
        Supplier<CompactionCommit.Result> compaction = table.startCompaction();
        opened.clear();
        List<Checkpoint> checkpoints = new ArrayList<>();
        for (int checkpoint = 0; checkpoint < 2; checkpoint++) {
          for (int change = 0; change < 5; change++) {
            Item item = Item.of(random.nextInt(300), revision);
            rig.upsert(item);
            model.put(item.id(), List.of(item));
          }
          checkpoints.add(rig.checkpoint());
        }
        rig.commit(checkpoints.get(0));
        compaction.get();
        rig.commit(checkpoints.get(1));

        assertThat(opened).isEmpty();
        assertThat(table.rows())
            .containsExactlyInAnyOrderElementsOf(
                model.values().stream().flatMap(List::stream).toList());
      }
    }
  }

  @Test
  void aDeletedRowIsDeletedWhereItWentEvenIfTheKeyComesBackOlder() throws IOException {
    ItemTable table = new ItemTable(folder, "delta.enableChangeDataFeed", "true");
    table.append(Item.of(1, 5));
    table.append(Item.of(2, 5));
    try (UpsertRig rig = new UpsertRig(table, BY_ID_AND_REVISION, 1)) {
      Checkpoint deleted = rig.delete(Item.of(1, 7)).checkpoint();
      Checkpoint back = rig.upsert(Item.of(1, 3)).checkpoint();
      table.startCompaction().get();

      rig.commit(deleted, back);

      assertThat(table.lastChanges())
          .containsExactlyInAnyOrder(
              new Change("update_preimage", Item.of(1, 5)),
              new Change("update_postimage", Item.of(1, 3)));
      rig.upsert(Item.of(1, 4)).commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, 4), Item.of(2, 5));
  }

  @Test
  void aMergeDoesNotKeepTheCopyOfARowThatItsWriterDropped() throws IOException {
    ItemTable table = new ItemTable(folder, ItemEngine.FIRST_ROW.propertiesWith());
    table.append(Item.of(1, "first"));
    table.append(Item.of(2, "first"));
    long withoutTwin = table.log().latest().version();
    table.append(Item.of(1, "first"));
    UpsertKey key = new UpsertKey(List.of("id"), List.of(), false, "first-row");
    try (UpsertRig rig = new UpsertRig(table, key, 1, true, new KeptRejections(false))) {
      Checkpoint joinsTwins = rig.upsert(Item.of(1, "second")).checkpoint();
      table.restore(withoutTwin);
      table.startCompaction().get();

      rig.commit(joinsTwins);
      rig.upsert(Item.of(1, "third")).commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "first"), Item.of(2, "first"));
  }

  @Test
  void aMergeDoesNotKeepTheCopyOfARowThatALostAttemptDropped() throws IOException {
    Queue<FaultyStorage.Hook> rivals = new ConcurrentLinkedQueue<>();
    FaultyStorage.Hook race =
        (call, file) -> {
          if (call == FaultyStorage.Call.PUT_IF_ABSENT
              && !rivals.isEmpty()
              && FaultyStorage.isCommit(file)) {
            rivals.remove().on(call, file);
          }
        };
    ItemTable table =
        new ItemTable(FaultyStorage.at(folder, race), ItemEngine.FIRST_ROW.propertiesWith());
    table.append(Item.of(2, "first"));
    UpsertKey key = new UpsertKey(List.of("id"), List.of(), false, "first-row");
    try (UpsertRig rig = new UpsertRig(table, key, 1, true, new KeptRejections(false))) {
      Checkpoint early = rig.upsert(Item.of(1, "second")).checkpoint();
      table.append(Item.of(1, "first"));
      long withoutTwin = table.log().latest().version();
      table.append(Item.of(1, "first"));
      rivals.add(
          (call, file) -> {
            table.restore(withoutTwin);
            table.startCompaction().get();
          });
      rig.commit(early);
    }
    assertThat(rivals).isEmpty();
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "first"), Item.of(2, "first"));
  }

  /** A restored batch may be days older than the table, which another job kept compacting. */
  @Test
  void aLongChainOfCopiesIsCovered() {
    FollowedMoves moves = new FollowedMoves(TableRef.of(folder.toString()));
    AddFile add = AddFile.of("any", Map.of(), 1, 0, null);
    LiveFile last = new LiveFile("0", add, 0, true);
    for (int version = 1; version < 20_000; version++) {
      LiveFile copy = new LiveFile(String.valueOf(version), add, version, true);
      moves.add(List.of(new RowMove(last, copy, 0, null)));
      last = copy;
    }
    KeyRange keys = new KeyRange("id", 0, 0);
    assertThat(moves.isCovered(last, new LookupCoverage(keys, 0, Set.of()))).isTrue();
    assertThat(moves.isCovered(last, new LookupCoverage(keys, LookupCoverage.NO_VERSION, Set.of())))
        .isFalse();
  }

  @Test
  void aCopyOfAFileThatTheWriterNeverSawIsRead() throws IOException {
    ItemTable table = new ItemTable(folder);
    table.append(Item.of(1, "old"));
    try (UpsertRig rig = new UpsertRig(table, BY_ID, 1)) {
      Checkpoint early = rig.upsert(Item.of(1, "new"), Item.of(2, "new")).checkpoint();
      table.append(Item.of(2, "unseen"), Item.of(3, "unseen"));
      table.startCompaction().get();

      rig.commit(early);
      rig.upsert(Item.of(3, "new")).commit();
    }
    assertThat(table.rows())
        .containsExactlyInAnyOrder(Item.of(1, "new"), Item.of(2, "new"), Item.of(3, "new"));
  }

  @Test
  void theNewFileIsReadOnceTheOldVectorsAreGone() throws IOException {
    ItemTable table = new ItemTable(folder);
    fillWithAVectorFile(table);
    try (UpsertRig rig = new UpsertRig(table, BY_ID, 1)) {
      Checkpoint early = rig.upsert(Item.of(11, "new")).checkpoint();
      table.startCompaction().get();
      try (Stream<Path> files = Files.list(folder)) {
        List<Path> vectors =
            files.filter(file -> file.toString().contains("deletion_vector")).toList();
        assertThat(vectors).hasSize(1);
        Files.delete(vectors.get(0));
      }

      rig.commit(early);
      rig.upsert(Item.of(13, "new")).commit();
    }
    assertThat(table.rows())
        .hasSize(2_500)
        .filteredOn(item -> item.id() == 11 || item.id() == 13)
        .containsExactlyInAnyOrder(Item.of(11, "new"), Item.of(13, "new"));
  }

  @Test
  void aVectorThatCannotBeReadJustNowFailsOnlyThatCommit() throws IOException {
    AtomicBoolean down = new AtomicBoolean();
    ItemTable table =
        new ItemTable(
            FaultyStorage.at(
                folder,
                (call, file) -> {
                  if (down.get() && file.name().startsWith("deletion_vector")) {
                    throw new IOException("The store is down");
                  }
                }));
    fillWithAVectorFile(table);
    try (UpsertRig rig = new UpsertRig(table, BY_ID, 1)) {
      Checkpoint early = rig.upsert(Item.of(11, "new")).checkpoint();
      table.startCompaction().get();
      down.set(true);

      assertThatThrownBy(() -> rig.commit(early)).hasMessageContaining("The store is down");
      down.set(false);
      rig.commit(early);
    }
    assertThat(table.rows()).hasSize(2_500).contains(Item.of(11, "new"));
  }

  @Test
  void aRestoreUndoesAMove() throws IOException {
    ItemTable table = new ItemTable(folder);
    table.append(Item.of(1, "old"));
    table.append(Item.of(2, "old"));
    try (UpsertRig rig = new UpsertRig(table, BY_ID, 1)) {
      Checkpoint early = rig.upsert(Item.of(1, "new")).checkpoint();
      table.restore(table.startCompaction().get().version() - 1);

      rig.commit(early);
      rig.upsert(Item.of(2, "new")).commit();
    }
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "new"), Item.of(2, "new"));
  }

  private static void fillWithAVectorFile(ItemTable table) throws IOException {
    table.append(
        LongStream.range(0, 5_000).mapToObj(id -> Item.of(id, "old")).toArray(Item[]::new));
    table.delete(id -> id % 2 == 0);
  }

  private void noteOpened(FaultyStorage.Call call, Location file) {
    if (call == FaultyStorage.Call.OPEN
        && file.name().endsWith(".parquet")
        && !file.name().contains("checkpoint")) {
      opened.add(file.name());
    }
  }
}
