package dev.flinkdelta.iceberg.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg opens each table by its path, with its own file system, and plans a scan of it. */
class IcebergMetadataHookTest {
  private static final String FORMATS = "delta.universalFormat.enabledFormats";
  private static final String KEPT =
      "delta.universalFormat.config.iceberg.write.metadata.previous-versions-max";
  private static final Configuration HADOOP = new Configuration();

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void icebergSeesTheLiveFilesAfterEachOfOurCommits(long seed) throws IOException {
    Random random = new Random(seed);
    Snapshot table = create(KEPT, "3");
    for (int step = 0; step < 30; step++) {
      List<AddFile> live = table.files().toList();
      AddFile fresh = file(table, "f" + step, "p" + random.nextInt(3), step);
      AddFile old = live.isEmpty() ? null : live.get(random.nextInt(live.size()));
      int kind = old == null ? 0 : random.nextInt(7);
      if (kind == 1) {
        table =
            byAnotherEngine(
                byAnotherEngine(table, old.remove(1, true), fresh), fresh.withDataChange(false));
        continue;
      }
      Transaction txn = Transaction.on(table);
      switch (kind) {
        case 2 -> txn.add(old.remove(1, true)).operation("DELETE", Map.of());
        case 3 ->
            txn.add(List.of(old.remove(1, false), fresh.withDataChange(false)))
                .operation("OPTIMIZE", Map.of());
        case 4 -> txn.add(old.withDataChange(false)).operation("COMPUTE STATS", Map.of());
        case 5 ->
            txn.metadata(
                table
                    .metadata()
                    .withSchema(
                        table
                            .schema()
                            .add(
                                new StructField(
                                    "c" + step, new ArrayType(PrimitiveType.DATE, true), true))));
        default -> txn.add(fresh);
      }
      table = txn.commit().snapshot();
      Table iceberg = iceberg();
      assertThat(names(iceberg.newScan()))
          .as("step " + step)
          .containsExactlyInAnyOrderElementsOf(Logs.paths(table));
      assertThat(iceberg.schema().columns())
          .extracting(column -> column.name())
          .isEqualTo(table.schema().names());
      assertThat(iceberg.properties())
          .containsEntry("delta-version", String.valueOf(table.version()));
      for (var snapshot : iceberg.snapshots()) {
        assertThat(names(iceberg.newScan().useSnapshot(snapshot.snapshotId())))
            .containsExactlyInAnyOrderElementsOf(
                Logs.paths(
                    table
                        .log()
                        .snapshotAt(Long.parseLong(snapshot.summary().get("delta-version")))));
      }
    }
    // Had the history ever started anew, the numbers would have too.
    assertThat(iceberg().currentSnapshot().sequenceNumber()).isGreaterThan(20);
    assertThat(iceberg().snapshots()).hasSize(3);
    assertThat(dir.resolve("metadata").toFile().list((folder, name) -> name.endsWith(".json")))
        .hasSizeLessThan(7);
    assertThat(
            dir.resolve("metadata/manifests")
                .toFile()
                .list((folder, name) -> name.startsWith("snap-")))
        .hasSizeLessThan(20);
  }

  @Test
  void racingWritersConvertEachCommitOnce() throws Exception {
    Snapshot start = create();
    ExecutorService threads = Executors.newFixedThreadPool(3);
    List<Callable<Snapshot>> writers = new ArrayList<>();
    for (String writer : List.of("a", "b", "c")) {
      writers.add(
          () -> {
            Snapshot tip = start;
            for (int i = 0; i < 8; i++) {
              tip = Logs.commit(tip, file(start, writer + i, writer, i));
            }
            return tip;
          });
    }
    for (Future<Snapshot> done : threads.invokeAll(writers)) {
      done.get();
    }
    threads.shutdown();
    assertThat(names(iceberg().newScan())).hasSize(24).doesNotHaveDuplicates();
    assertThat(iceberg().snapshots()).hasSize(25);
    new IcebergMetadataHook().convert(start);
    assertThat(iceberg().properties()).containsEntry("delta-version", "24");
  }

  @Test
  void icebergSkipsFilesByPartitionAndBounds() throws IOException {
    Snapshot table = create();
    Logs.commit(
        table,
        file(table, "low", "a", 0),
        file(table, "high", "a", 100),
        file(table, "other", "b", 100),
        file(table, "none", null, 0));
    TableScan scan = iceberg().newScan();
    assertThat(names(scan.filter(Expressions.equal("id", 109))))
        .containsExactlyInAnyOrder("high", "other");
    assertThat(names(scan.filter(Expressions.equal("p", "a"))))
        .containsExactlyInAnyOrder("low", "high");
    assertThat(names(scan.filter(Expressions.isNull("p")))).containsExactly("none");
    assertThat(names(scan.filter(Expressions.isNull("id")))).isEmpty();
  }

  @Test
  void metadataThatCannotBeFollowedIsWrittenAnew() throws IOException {
    Snapshot table = create();
    table = Logs.commit(table, file(table, "a", "a", 0));
    table.table().storage().deleteRecursively(Location.of(dir.resolve("metadata/manifests")));
    table = Logs.commit(table, file(table, "b", "a", 0));
    assertThat(names(iceberg().newScan())).containsExactlyInAnyOrder("a", "b");

    table.table().storage().deleteRecursively(table.log().folder());
    Snapshot recreated = create();
    Logs.commit(recreated, file(recreated, "c", "a", 0));
    assertThat(names(iceberg().newScan())).containsExactly("c");
  }

  @Test
  void uniFormIsRefusedOverFilesWhoseListsHaveNoIds() {
    Snapshot plain = Logs.create(dir, "delta.columnMapping.mode", "name");
    Snapshot table = Logs.commit(plain, file(plain, "old", "a", 0));
    Metadata wanted =
        table
            .metadata()
            .withProperty("delta.enableIcebergCompatV2", "true")
            .withProperty(FORMATS, "iceberg")
            .withSchema(
                table
                    .schema()
                    .add(new StructField("tags", new ArrayType(PrimitiveType.STRING, true), true)));
    assertThatThrownBy(() -> Transaction.on(table).metadata(wanted).commit())
        .hasMessageContainingAll("old has no ids", "UPGRADE UNIFORM");
  }

  private Snapshot create(String... more) {
    return Logs.create(
        dir,
        Stream.concat(
                Stream.of("delta.enableIcebergCompatV2", "true", FORMATS, "iceberg"),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private static AddFile file(Snapshot table, String name, String partition, long firstId) {
    String stats =
        "{'numRecords':10,'minValues':{'ID':%d},'maxValues':{'ID':%d},'nullCount':{'ID':0}}"
            .formatted(firstId, firstId + 9)
            .replace('\'', '"')
            .replace("ID", table.schema().field(0).physicalName());
    return AddFile.of(
        name,
        Collections.singletonMap(table.schema().field(1).physicalName(), partition),
        100,
        1,
        stats);
  }

  private static Snapshot byAnotherEngine(Snapshot table, Action... actions) throws IOException {
    Files.write(
        Path.of(table.log().commitFile(table.version() + 1).path()),
        Stream.of(actions).map(ActionJson::write).toList());
    return table.log().latest();
  }

  private Table iceberg() {
    return new HadoopTables(HADOOP).load(dir.toString());
  }

  private static List<String> names(TableScan scan) throws IOException {
    List<String> names = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = scan.planFiles()) {
      tasks.forEach(task -> names.add(Location.parse(task.file().location()).name()));
    }
    return names;
  }
}
