package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What happens between a writer's merge and its commit. */
class MergeStoriesTest {
  private static final UpsertKey KEY =
      new UpsertKey(List.of("id"), List.of(), false, "aggregation");

  @TempDir(factory = MemoryTempDir.class)
  Path folder;

  private ItemTable table;

  @BeforeEach
  void createTable() {
    table =
        new ItemTable(
            folder,
            ItemEngine.AGGREGATION.propertiesWith(
                "delta.columnMapping.mode=name",
                "delta.enableTypeWidening=true",
                "delta.enableChangeDataFeed=true"));
  }

  private UpsertRig rig(KeptRejections rejections) throws IOException {
    return new UpsertRig(table, KEY, 1, true, rejections);
  }

  private void alter(UnaryOperator<Metadata> change) {
    Snapshot latest = table.log().latest();
    Transaction.on(latest)
        .metadata(
            MetadataChanges.prepare(
                table.ref().root(), latest.metadata(), change.apply(latest.metadata())))
        .commit();
  }

  private List<String> rows() throws IOException {
    Snapshot latest = table.log().latest();
    RowType type = FlinkTypes.toFlink(latest.schema());
    List<String> rows = new ArrayList<>();
    for (AddFile file : table.files()) {
      new FileRows(table.ref(), latest.metadata(), type)
          .allBut(
              file,
              DeletionVectors.read(table.ref(), file.deletionVector()),
              (row, position) -> rows.add(RowText.of(row, type)));
    }
    return rows;
  }

  @Test
  void aCompactionMakesTheCommitterWriteNoRow() throws IOException {
    table.append(Item.of(1, 1));
    table.append(Item.of(2, 2));
    try (UpsertRig rig = rig(new KeptRejections(false))) {
      UpsertRig.Checkpoint merged = rig.upsert(Item.of(1, 10)).checkpoint();
      table.startCompaction().get();
      Commit commit = rig.commit(merged);
      assertThat(commit.info().operationMetrics()).containsEntry("numAddedFiles", "1");
    }
    assertThat(table.rows())
        .containsExactlyInAnyOrder(new Item("eu", "r1,r10", 1, 11), Item.of(2, 2));
  }

  @Test
  void rowsThatABlindAppendHasDoubledAreAllCounted() throws IOException {
    table.append(Item.of(1, 1), Item.of(2, 1));
    table.append(new Item("eu", "r1", 1, 2));
    try (UpsertRig rig = rig(new KeptRejections(false))) {
      UpsertRig.Checkpoint merged = rig.upsert(Item.of(1, 10), Item.of(2, 10)).checkpoint();
      table.append(Item.of(2, 2));
      rig.commit(merged);
    }
    assertThat(table.rows())
        .containsExactlyInAnyOrder(
            new Item("eu", "r1,r1,r10", 1, 13), new Item("eu", "r1,r2,r10", 2, 13));
    assertThat(table.lastChanges())
        .extracting(ItemTable.Change::type)
        .containsExactlyInAnyOrder(
            "delete",
            "delete",
            "update_preimage",
            "update_preimage",
            "update_postimage",
            "update_postimage");
  }

  @Test
  void aChangeThatOverflowsOnlyWithAnothersIsRejectedAlone() throws IOException {
    KeptRejections rejections = new KeptRejections(true);
    try (UpsertRig rig = rig(rejections)) {
      UpsertRig.Checkpoint merged = rig.upsert(Item.of(1, 100), Item.of(1, 3)).checkpoint();
      table.append(new Item("eu", "big", 1, Integer.MAX_VALUE - 5));
      rig.commit(merged);
    }
    assertThat(rejections.reasons()).singleElement().asString().contains("2147483642 + 100");
    assertThat(table.rows()).containsExactly(new Item("eu", "big,r3", 1, Integer.MAX_VALUE - 2));
  }

  @Test
  void aJobKeepsTheValuesOfAColumnThatItDoesNotKnow() throws IOException {
    try (UpsertRig rig = rig(new KeptRejections(false))) {
      UpsertRig.Checkpoint early = rig.upsert(Item.of(1, 1)).checkpoint();
      alter(
          metadata -> {
            List<StructField> fields = new ArrayList<>(metadata.schema().fields());
            fields.set(3, fields.get(3).withName("total").withType(PrimitiveType.LONG));
            fields.add(0, new StructField("extra", PrimitiveType.INTEGER, true));
            return MergeProperties.renameColumn(
                metadata.withSchema(new StructType(fields)), "revision", "total");
          });
      Snapshot latest = table.log().latest();
      try (TableFileWriter out =
          new TableFileWriter(
              table.ref().storage(),
              table.ref().root(),
              latest.metadata(),
              FlinkTypes.toFlink(latest.schema()),
              WriteOptions.DEFAULT)) {
        for (long id = 1; id <= 2; id++) {
          out.write(GenericRowData.of(7, StringData.fromString("eu"), null, id, 5_000_000_000L));
        }
        Transaction.on(latest).add(out.finish().addFiles(true)).commit();
      }
      rig.commit(early);
      rig.upsert(Item.of(2, 2)).commit();
    }
    assertThat(rows())
        .hasSize(2)
        .allMatch(row -> row.matches(".*extra\\W+7.*note\\W+r(\\d).*total\\W+500000000\\1.*"));
  }

  @Test
  void aWriterStopsWhenTheEngineChanges() throws IOException {
    try (UpsertRig rig = rig(new KeptRejections(false))) {
      alter(metadata -> metadata.withProperty("merge-engine", "first-row"));
      assertThatThrownBy(() -> rig.upsert(Item.of(1, 1)).checkpoint())
          .hasMessageContainingAll("is first-row", "planned for aggregation");
    }
  }

  @Test
  void theChangesOfAHotKeyTravelAsOne() throws IOException {
    table.set("fields.note.aggregate-function", "last_value");
    try (UpsertRig rig = rig(new KeptRejections(false))) {
      for (int i = 0; i < 10_000; i++) {
        rig.upsert(Item.of(1, 1));
      }
      UpsertRig.Checkpoint merged = rig.checkpoint();
      assertThat(merged.attachments())
          .singleElement()
          .satisfies(bytes -> assertThat(bytes.length).isLessThan(2_000));
      try (Stream<Path> files = Files.list(folder)) {
        assertThat(files).noneMatch(file -> file.toString().endsWith(".bin"));
      }
      rig.commit(merged);
    }
    assertThat(table.rows()).containsExactly(new Item("eu", "r1", 1, 10_000));
  }
}
