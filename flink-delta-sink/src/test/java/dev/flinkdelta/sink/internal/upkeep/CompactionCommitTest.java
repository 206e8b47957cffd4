package dev.flinkdelta.sink.internal.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.compact.RewriteWriter;
import dev.flinkdelta.sink.internal.upsert.Item;
import dev.flinkdelta.sink.internal.upsert.ItemTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactionCommitTest {
  private record Read(RowData row, int input, int position) {}

  @TempDir Path folder;

  @Test
  void foldsInDeletionVectorsAndChangesNoData() throws IOException {
    ItemTable table = filled();
    table.delete(id -> id % 3 == 0);
    List<Item> before = table.rows();

    CompactionCommit.Result result = table.startCompaction().get();

    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(before);
    assertThat(table.files()).singleElement().matches(file -> file.deletionVector() == null);
    assertThat(table.log().commit(result.version()).all(FileAction.class))
        .hasSize(4)
        .noneMatch(FileAction::dataChange);
    assertThat(table.log().commit(result.version()).info().operationMetrics())
        .containsEntry("numRemovedFiles", "3")
        .containsEntry("numAddedFiles", "1");
  }

  @Test
  void carriesDeletionsOverToRowsThatWereShuffledIntoManyFiles() throws IOException {
    ItemTable table = filled();
    table.delete(id -> id % 7 == 0);
    Snapshot read = table.log().latest();
    List<AddFile> inputs = table.files();
    List<Read> rows = read(read, inputs);
    Collections.shuffle(rows, new Random(1));
    List<Rewrite.Output> outputs = new ArrayList<>();
    WriteOptions small = WriteOptions.DEFAULT.withTargetFileSize(4_000);
    try (RewriteWriter writer = new RewriteWriter(table.ref(), read.metadata(), small)) {
      for (List<Read> part : List.of(rows.subList(0, 100), rows.subList(100, rows.size()))) {
        for (Read row : part) {
          writer.write(row.row(), row.input(), row.position());
        }
        outputs.add(writer.finish());
      }
    }
    assertThat(outputs.get(1).files()).hasSizeGreaterThan(1);
    table.delete(id -> id % 5 == 0);
    List<Item> before = table.rows();

    CompactionCommit.commit(read, List.of(new Rewrite(inputs, outputs)), Map.of(), Map.of());

    assertThat(table.rows()).containsExactlyInAnyOrderElementsOf(before);
    assertThat(table.files()).noneMatch(file -> file.dataChange());
  }

  @Test
  void theSecondOfTwoCompactionsOfTheSameFilesLeavesNothingBehind() throws IOException {
    ItemTable table = filled();
    Supplier<CompactionCommit.Result> second = table.startCompaction();
    table.startCompaction().get();

    assertThatThrownBy(second::get).isInstanceOf(ConcurrentCommitException.class);
    assertThat(table.rows()).hasSize(3_000);
    try (Stream<Path> files = Files.list(folder.resolve("region=eu"))) {
      assertThat(files).hasSize(4);
    }
  }

  @Test
  void givesUpWhenItsNewFileWouldHoldRowsThatWerePurgedMeanwhile() throws IOException {
    ItemTable table = filled();
    Supplier<CompactionCommit.Result> compaction = table.startCompaction();
    table.delete(id -> id == 5);
    Snapshot read = table.log().latest();
    List<AddFile> holed = table.files().stream().filter(file -> file.deletedRecords() > 0).toList();
    CompactionCommit.commit(
        read,
        List.of(Rewrite.of(table.ref(), read.metadata(), holed)),
        Transaction.on(read).operation(CompactionCommit.REORG, Map.of()));

    assertThatThrownBy(compaction::get).isInstanceOf(ConcurrentCommitException.class);
    assertThat(table.files()).allMatch(file -> file.deletionVector() == null);
  }

  @Test
  void givesUpWhenARestoreBringsBackRowsThatItLeftOut() throws IOException {
    ItemTable table = filled();
    table.delete(id -> id == 5);
    Supplier<CompactionCommit.Result> compaction = table.startCompaction();
    table.restore(3);

    assertThatThrownBy(compaction::get).isInstanceOf(ConcurrentCommitException.class);
    assertThat(table.rows()).hasSize(3_000);
  }

  @Test
  void refusesARewriteThatLostRows() throws IOException {
    ItemTable table = filled();
    Snapshot read = table.log().latest();
    Rewrite partial = Rewrite.of(table.ref(), read.metadata(), table.files().subList(0, 2));
    List<Rewrite> wrong = List.of(new Rewrite(table.files(), partial.outputs()));

    assertThatThrownBy(() -> CompactionCommit.commit(read, wrong, Map.of(), Map.of()))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining("3000 rows, but 2000");
  }

  @Test
  void keepsRowIdsAndVersionsThroughTwoCompactions() throws IOException {
    ItemTable table = filled("delta.enableRowTracking", "true");
    Map<Long, List<Long>> before = rowIds(table);
    table.startCompaction().get();
    table.append(Item.of(-1, "new"));
    table.startCompaction().get();

    assertThat(table.files()).hasSize(1);
    assertThat(rowIds(table)).hasSize(3_001).containsAllEntriesOf(before);
  }

  private static Map<Long, List<Long>> rowIds(ItemTable table) throws IOException {
    Map<Long, List<Long>> ids = new HashMap<>();
    for (Read read : read(table.log().latest(), table.files())) {
      ids.put(read.row().getLong(2), List.of(read.row().getLong(4), read.row().getLong(5)));
    }
    return ids;
  }

  private static List<Read> read(Snapshot snapshot, List<AddFile> files) throws IOException {
    List<Read> rows = new ArrayList<>();
    RewriteReader reader = new RewriteReader(snapshot.table(), snapshot.metadata());
    for (AddFile file : files) {
      int input = files.indexOf(file);
      reader.read(file, (row, position) -> rows.add(new Read(row, input, position)));
    }
    return rows;
  }

  private ItemTable filled(String... properties) throws IOException {
    ItemTable table = new ItemTable(folder, properties);
    for (long first = 0; first < 3_000; first += 1_000) {
      table.append(
          LongStream.range(first, first + 1_000)
              .mapToObj(id -> Item.of(id, "note " + id))
              .toArray(Item[]::new));
    }
    return table;
  }
}
