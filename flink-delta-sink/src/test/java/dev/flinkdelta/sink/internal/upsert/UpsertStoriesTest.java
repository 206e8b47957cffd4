package dev.flinkdelta.sink.internal.upsert;

import static dev.flinkdelta.sink.internal.upsert.UpsertRig.BY_ID;
import static dev.flinkdelta.sink.internal.upsert.UpsertRig.BY_ID_AND_REVISION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.index.KeyLoader;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.upsert.ItemTable.Change;
import dev.flinkdelta.sink.internal.upsert.UpsertRig.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpsertStoriesTest {
  @TempDir Path folder;

  private ItemTable table;
  private UpsertRig rig;

  @BeforeEach
  void start() throws IOException {
    table = new ItemTable(folder, "delta.enableChangeDataFeed", "true");
    rig = new UpsertRig(table, BY_ID, 2);
  }

  @AfterEach
  void stop() throws IOException {
    rig.close();
  }

  @Test
  void twoBatchesOfAnAbortedCheckpointLeaveOnlyTheLaterRow() throws IOException {
    Checkpoint aborted = rig.upsert(Item.of(1, "first")).checkpoint();
    rig.commit(aborted, rig.upsert(Item.of(1, "second")).checkpoint());

    assertThat(table.rows()).containsExactly(Item.of(1, "second"));
    assertThat(table.lastChanges()).containsExactly(new Change("insert", Item.of(1, "second")));
  }

  @Test
  void aCheckpointResolvedBeforeItsPredecessorLandsLeavesOneRow() throws IOException {
    Checkpoint first = rig.upsert(Item.of(1, "first"), Item.of(2, "first")).checkpoint();
    Checkpoint second = rig.upsert(Item.of(1, "second")).checkpoint();
    rig.commit(first);

    assertThat(searched(rig.commit(second))).isZero();
    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "second"), Item.of(2, "first"));
  }

  @Test
  void aRestoredCheckpointThatLandsAfterTheWritersStartedIsSearched() throws IOException {
    Checkpoint restored = rig.upsert(Item.of(1, "first"), Item.of(2, "first")).checkpoint();
    rig.restart(3);
    Checkpoint next = rig.upsert(Item.of(1, "second")).delete(Item.of(2, "")).checkpoint();
    rig.commit(restored);

    assertThat(searched(rig.commit(next))).isPositive();
    assertThat(table.rows()).containsExactly(Item.of(1, "second"));
  }

  @Test
  void restartedWritersShareTheLiveKeysAndReportTheirIndexes() throws IOException {
    rig.upsert(items(0, 100, "a")).commit();
    rig.delete(Item.of(5, "")).commit();
    rig.restart(3);

    assertThat(rig.metric("indexKeys").stream().mapToLong(keys -> keys).sum()).isEqualTo(99);
    assertThat(rig.metric("indexBytes")).hasSize(3).allMatch(bytes -> bytes > 0);
    assertThat(rig.metric("indexRebuildMillis")).hasSize(3);
  }

  @Test
  void aWriterThatStartsOnALargeTableFindsItsRows() throws IOException {
    int rows = (int) KeyLoader.KEYS_PER_BUCKET + 10;
    table.append(items(0, rows, "old"));
    table.append(Item.of(7, "twin"));
    rig.restart(1);

    assertThat(searched(rig.upsert(Item.of(7, "new"), Item.of(rows - 1, "new")).commit())).isZero();

    assertThat(rig.metric("indexKeys")).containsExactly((long) rows);
    assertThat(table.rows())
        .hasSize(rows)
        .filteredOn(item -> item.id() == 7 || item.id() == rows - 1)
        .containsExactlyInAnyOrder(Item.of(7, "new"), Item.of(rows - 1, "new"));
  }

  @Test
  void aKeyMovesToAnotherPartition() throws IOException {
    rig.upsert(Item.of(1, "a")).commit();
    rig.upsert(Item.of(1, "a").in("us")).commit();

    assertThat(table.rows()).containsExactly(Item.of(1, "a").in("us"));
    assertThat(table.files()).hasSize(1);
    assertThat(table.lastChanges())
        .containsExactlyInAnyOrder(
            new Change("update_preimage", Item.of(1, "a")),
            new Change("update_postimage", Item.of(1, "a").in("us")));
  }

  @Test
  void aKeyInsertedAndDeletedWithinOneCheckpointLeavesNoRow() throws IOException {
    rig.upsert(Item.of(1, "a"), Item.of(2, "b")).delete(Item.of(1, "other")).commit();

    assertThat(table.rows()).containsExactly(Item.of(2, "b"));
    assertThat(table.lastChanges()).containsExactly(new Change("insert", Item.of(2, "b")));
  }

  @Test
  void aCompactionLandsAfterUpsertsToItsFiles() throws IOException {
    rig.upsert(items(0, 10, "old")).commit();
    rig.upsert(items(10, 20, "old")).commit();
    Supplier<CompactionCommit.Result> compaction = table.startCompaction();
    rig.upsert(items(2, 19, "new")).delete(Item.of(0, "")).commit();
    List<Item> before = table.rows();

    assertThat(compaction.get().added())
        .map(AddFile::deletedRecords)
        .containsExactlyInAnyOrder(10L, 8L);
    assertThat(table.rows()).hasSize(19).containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  void upsertsLandAfterACompactionOfTheirFiles() throws IOException {
    rig.upsert(items(0, 2, "old")).commit();
    rig.upsert(items(2, 3, "old")).commit();
    Checkpoint resolved = rig.upsert(Item.of(1, "new")).delete(Item.of(2, "")).checkpoint();
    Snapshot read = table.log().latest();
    table.startCompaction().get();
    rig.commit(read, List.of(resolved));

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(0, "old"), Item.of(1, "new"));
  }

  @Test
  void aCommitThatLosesRacesReadsEachFileOnce() throws IOException {
    List<String> opened = new ArrayList<>();
    Deque<Item> rivals = new ArrayDeque<>();
    AtomicBoolean racing = new AtomicBoolean();
    FaultyStorage.Hook hook =
        (call, file) -> {
          if (racing.get()) {
            return;
          } else if (call == FaultyStorage.Call.OPEN && file.name().endsWith(".parquet")) {
            opened.add(file.name());
          } else if (call == FaultyStorage.Call.PUT_IF_ABSENT && !rivals.isEmpty()) {
            racing.set(true);
            table.append(rivals.remove());
            racing.set(false);
          }
        };
    rig.close();
    table = new ItemTable(FaultyStorage.at(folder.resolve("raced"), hook));
    rig = new UpsertRig(table, BY_ID, 1);
    Checkpoint resolved = rig.upsert(items(0, 3, "new")).checkpoint();
    table.append(items(0, 100, "old"));
    rivals.addAll(List.of(items(2, 6, "rival")));
    opened.clear();

    assertThat(rig.commit(resolved).version()).isEqualTo(6);

    // Its own file, the large one, and each rival's.
    assertThat(opened).hasSize(6).doesNotHaveDuplicates();
    assertThat(table.rows())
        .filteredOn(item -> item.id() < 3)
        .containsExactlyInAnyOrder(items(0, 3, "new"));
  }

  @Test
  void optimizeKeepsEachWritersKeyRange() throws IOException {
    rig.upsert(items(0, 20, "old")).commit();
    rig.upsert(items(10, 40, "new")).commit();
    List<KeyRange> ranges = table.files().stream().map(KeyRange::of).distinct().toList();

    table.startCompaction().get();

    assertThat(ranges).hasSize(2).doesNotContainNull();
    assertThat(table.files()).map(KeyRange::of).containsExactlyInAnyOrderElementsOf(ranges);
  }

  @Test
  void aFileThatWasThereAtTheStartKeepsItsStatistics() throws IOException {
    table.append(items(0, 3, "old"));
    AddFile old = table.files().get(0);
    rig.restart(1);

    rig.upsert(Item.of(1, "new")).commit();

    AddFile now =
        table.files().stream().filter(it -> it.path().equals(old.path())).findAny().orElseThrow();
    assertThat(now.stats())
        .contains("minValues")
        .isEqualTo(old.withDeletionVector(now.deletionVector(), 3).stats());
  }

  @Test
  void everyDuplicateThatTheTableHeldIsReplaced() throws IOException {
    table.append(Item.of(1, "a"), Item.of(1, "b"), Item.of(1, "c").in("us"), Item.of(2, "a"));
    rig.upsert(Item.of(1, "new")).commit();

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, "new"), Item.of(2, "a"));
    assertThat(table.lastChanges().stream().map(Change::type))
        .containsExactlyInAnyOrder("update_preimage", "update_postimage", "delete", "delete");
  }

  @Test
  void rowsThatARestoreBringsBackAreFoundAgain() throws IOException {
    long version = rig.upsert(items(0, 8, "old")).commit().version();
    rig.delete(Item.of(1, "")).delete(Item.of(2, "")).commit();
    Checkpoint beforeRestore = rig.upsert(Item.of(1, "new")).checkpoint();
    table.restore(version);
    rig.commit(beforeRestore);
    rig.upsert(Item.of(2, "new")).commit();

    assertThat(table.rows()).hasSize(8).contains(Item.of(1, "new"), Item.of(2, "new"));
  }

  @Test
  void aFileWithoutStatisticsGetsTheRowCountThatItsVectorNeeds() throws IOException {
    AddFile bare = table.write(List.of(items(0, 3, "old"))).get(0).withStats(null);
    Transaction.on(table.log().latest()).add(bare).commit();
    rig.upsert(Item.of(1, "new")).commit();

    assertThat(table.rows()).hasSize(3).contains(Item.of(1, "new"));
    assertThat(table.files())
        .filteredOn(file -> file.path().equals(bare.path()))
        .singleElement()
        .extracting(AddFile::stats)
        .isEqualTo("{\"numRecords\":3,\"tightBounds\":false}");
  }

  @Test
  void manyDeletesTravelInAFileThatTheCommitRemoves() throws IOException {
    rig.restart(1);
    for (long id = 0; id < 6_000; id++) {
      rig.delete(Item.of(id, ""));
    }
    Checkpoint deletes = rig.checkpoint();
    assertThat(keyFiles()).isOne();
    table.append(Item.of(5_999, "doomed"), Item.of(6_000, "kept"));
    rig.commit(deletes);

    assertThat(table.rows()).containsExactly(Item.of(6_000, "kept"));
    assertThat(keyFiles()).isZero();
  }

  @Test
  void writersThatGetUnexpectedKeysLeaveTheSearchToTheCommitter() throws IOException {
    rig.upsert(items(0, 40, "old")).commit();
    rig.restart(2);
    rig.dealGroups(group -> group < 2 ? 0 : 1);
    rig.upsert(items(0, 40, "new")).commit();
    assertThat(table.rows()).containsExactlyInAnyOrder(items(0, 40, "new"));

    rig.dealGroups(group -> group / 6);
    rig.restart(2);
    rig.upsert(items(0, 40, "newer")).commit();
    assertThat(table.rows()).containsExactlyInAnyOrder(items(0, 40, "newer"));
  }

  @Test
  void theCommitterRedoesOrderingAgainstRowsThatTheWriterDidNotSee() throws IOException {
    rig.close();
    rig = new UpsertRig(table, BY_ID_AND_REVISION, 2);
    Checkpoint resolved =
        rig.upsert(Item.of(1, 5), Item.of(2, 5)).delete(Item.of(3, 5)).checkpoint();
    table.append(Item.of(1, 9), Item.of(2, 1), Item.of(3, 9));
    rig.commit(resolved);

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, 9), Item.of(2, 5), Item.of(3, 9));
    assertThat(table.lastChanges())
        .containsExactlyInAnyOrder(
            new Change("update_preimage", Item.of(2, 1)),
            new Change("update_postimage", Item.of(2, 5)));
  }

  @Test
  void aRowThatAnotherWriterDeletedNoLongerOutranksAnOlderChange() throws IOException {
    rig.close();
    rig = new UpsertRig(table, BY_ID_AND_REVISION, 1);
    rig.upsert(Item.of(1, 9), Item.of(2, 9)).commit();
    assertThat(rig.upsert(Item.of(1, 5)).checkpoint().attachments()).isEmpty();
    table.delete(id -> id == 1);
    rig.upsert(Item.of(1, 5)).commit();

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(1, 5), Item.of(2, 9));
  }

  @Test
  void aFeedThatWasTurnedOnAfterTheWritersFinishedIsWrittenByTheCommitter() throws IOException {
    table.set("delta.enableChangeDataFeed", "false");
    Checkpoint resolved = rig.upsert(Item.of(1, "a")).checkpoint();
    table.set("delta.enableChangeDataFeed", "true");
    rig.commit(resolved);

    assertThat(table.lastChanges()).containsExactly(new Change("insert", Item.of(1, "a")));
  }

  @Test
  void aKeyColumnMayBeRenamedWhileChangesWait() throws IOException {
    rig.close();
    table = new ItemTable(folder.resolve("mapped"), "delta.columnMapping.mode", "name");
    rig = new UpsertRig(table, BY_ID, 1);
    Checkpoint resolved = rig.upsert(Item.of(1, "new")).checkpoint();
    table.append(Item.of(1, "old"));
    renameKey("id", "code");
    rig.commit(resolved);
    renameKey("code", "id");

    assertThat(table.rows()).containsExactly(Item.of(1, "new"));
  }

  private void renameKey(String from, String to) {
    Snapshot latest = table.log().latest();
    List<StructField> fields =
        latest.schema().fields().stream()
            .map(field -> field.name().equals(from) ? field.withName(to) : field)
            .toList();
    Transaction.on(latest).metadata(latest.metadata().withSchema(new StructType(fields))).commit();
  }

  @Test
  void aKeyIsRefusedUnlessJobAndTableCompareItAlike() {
    Metadata metadata = table.log().latest().metadata();
    String[] id = {"id"};
    BY_ID.check(table.ref(), RowType.of(new LogicalType[] {new IntType()}, id), metadata);

    RowType decimal = RowType.of(new LogicalType[] {new DecimalType(10, 0)}, id);
    assertThatThrownBy(() -> BY_ID.check(table.ref(), decimal, metadata))
        .hasMessageContaining("DECIMAL(10, 0) in the job but BIGINT in the table");
    RowType array = RowType.of(new LogicalType[] {new ArrayType(new IntType())}, id);
    assertThatThrownBy(() -> BY_ID.check(table.ref(), array, metadata))
        .hasMessageContaining("`id` is ARRAY<INT>");
  }

  @Test
  void keysThatAreOrWouldBecomeNullAreBadRows() throws IOException {
    rig.close();
    rig = new UpsertRig(table, new UpsertKey(List.of("region", "id"), "revision"), 1);
    GenericRowData noId = (GenericRowData) Item.of(1, 1).as(RowKind.INSERT);
    noId.setField(2, null);
    GenericRowData noRevision = (GenericRowData) Item.of(1, 1).as(RowKind.DELETE);
    noRevision.setField(3, null);

    assertThat(rig.firstWriter().problem(noId)).contains("`id` is NULL");
    assertThat(rig.firstWriter().problem(noRevision)).contains("`revision` is NULL");
    assertThat(rig.firstWriter().problem(Item.of(1, 1).in("").as(RowKind.INSERT)))
        .contains("`region` is empty");
  }

  @ParameterizedTest
  @CsvSource({"delta.enableDeletionVectors, false", "delta.appendOnly, true"})
  void aTableThatRulesOutUpsertsIsRefusedWithTheProperty(String property, String value) {
    ItemTable other = new ItemTable(folder.resolve("other"), property, value);

    assertThatThrownBy(() -> new UpsertRig(other, BY_ID, 1))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll("other", property);
  }

  private long keyFiles() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().contains("deleted_keys")).count();
    }
  }

  private static int searched(Commit commit) {
    return Integer.parseInt(commit.info().operationMetrics().get("numFilesSearchedAtCommit"));
  }

  private static Item[] items(long from, long to, String note) {
    return LongStream.range(from, to).mapToObj(id -> Item.of(id, note)).toArray(Item[]::new);
  }
}
