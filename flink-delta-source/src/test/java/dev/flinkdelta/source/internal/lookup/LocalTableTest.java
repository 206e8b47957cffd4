package dev.flinkdelta.source.internal.lookup;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.format.testing.ModelTable.row;
import static dev.flinkdelta.source.internal.lookup.LookupTask.spec;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalTableTest {
  private static final List<Integer> BY_ID = List.of(0);

  @TempDir Path dir;

  @Test
  void sharesDivideTheTableAndAStrangeKeyWidensOneForAWhile() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 8000));
    LookupSpec spec = spec(table, BY_ID);
    KeyRouter router = new KeyRouter(spec);
    try (LookupTask all = new LookupTask(spec);
        LookupTask task = new LookupTask(spec, new KeyShare(1, 1, 8), Duration.ofDays(1));
        LookupTask brief = new LookupTask(spec, new KeyShare(1, 1, 8), Duration.ZERO)) {
      Map<Integer, List<Long>> routed =
          LongStream.range(0, 8000)
              .boxed()
              .collect(Collectors.groupingBy(id -> router.taskOf(all.probe(id), 8)));
      for (long id : routed.get(1)) {
        assertThat(task.lookup(id)).isEqualTo(ids(id, id + 1));
      }
      assertThat(task.gauge("numCachedRecords"))
          .isEqualTo(routed.get(1).size())
          .isBetween(900L, 1100L);
      assertThat(task.gauge("rowStoreBytes")).isLessThan(all.gauge("rowStoreBytes") / 6);
      assertThat(task.gauge("indexBytes")).isLessThan(all.gauge("indexBytes") / 6);

      assertThat(task.lookup(routed.get(2).get(0))).hasSize(1);
      assertThat(task.gauge("numCachedRecords")).isBetween(2800L, 3200L);
      assertThat(task.lookup(routed.get(7).get(0))).hasSize(1);
      assertThat(task.gauge("numCachedRecords")).isEqualTo(8000);

      assertThat(brief.lookup(routed.get(7).get(0))).hasSize(1);
      brief.await("numCachedRecords", rows -> rows == routed.get(1).size());
    }
  }

  @Test
  void aSpentBudgetReadsTheTableAndKeepsTheRowsLastUsed() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 2000));
    try (LookupTask task =
        new LookupTask(
            spec(table, BY_ID, "row-store.size", "16 kb", "lookup.cache.max-rows", "2"))) {
      for (long id : new long[] {0, 1997, 1998, 1997, 1998}) {
        assertThat(task.lookup(id)).isEqualTo(ids(id, id + 1));
      }
      assertThat(task.gauge("rowStoreMisses")).isEqualTo(2);

      task.lookup(1999L);
      task.lookup(1997L);
      assertThat(task.gauge("rowStoreMisses")).isEqualTo(4);
      assertThat(task.gauge("rowStoreBytes")).isEqualTo(16 << 10);
    }
  }

  @Test
  void aCompactedFileGetsTheRoomOfThoseItReplaces() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 2000));
    try (LookupTask task = new LookupTask(spec(table, BY_ID, "row-store.size", "100 kb"))) {
      long whole = task.gauge("rowStoreBytes");
      assertThat(whole).isBetween(60_000L, 90_000L);

      task.catchUpWith(table.compact());
      // A later version comes only after the file has had its turn.
      task.catchUpWith(table.append(ids(2000, 2001)));

      for (long id = 0; id < 2000; id++) {
        assertThat(task.lookup(id)).isEqualTo(ids(id, id + 1));
      }
      assertThat(task.gauge("rowStoreMisses")).isZero();
    }
  }

  @Test
  void replacedRowsGiveTheirRoomBack() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1000));
    try (LookupTask task = new LookupTask(spec(table, BY_ID))) {
      long rows = task.gauge("rowStoreBytes");
      long index = task.gauge("indexBytes");
      for (int round = 0; round < 5; round++) {
        task.catchUpWith(table.overwrite(ids(0, 1000)));
      }
      task.await("rowStoreBytes", bytes -> bytes == rows);
      assertThat(task.gauge("indexBytes")).isEqualTo(index);
    }
  }

  @Test
  void manyRowsOfAKeyAreReadAsTheyAreTakenAndStayOfOneVersion() throws Exception {
    int count = 5 * KeyRows.BATCH_ROWS;
    ModelTable table = ModelTable.create(dir).append(ids(0, count));
    SyncLookup lookup = new SyncLookup(spec(table, List.of(1)));
    lookup.open(new FunctionContext(null));
    try {
      assertThat(lookup.lookup(GenericRowData.of(0)).size()).isEqualTo(count);
      Iterator<RowData> rows = lookup.lookup(GenericRowData.of(0)).iterator();
      Set<Long> found = new HashSet<>(Set.of(rows.next().getLong(0)));

      // Two tasks keep the same pace, so the first has very likely loaded the version by then.
      try (LookupTask other = new LookupTask(spec(table, List.of(1)))) {
        other.catchUpWith(table.overwrite(ids(-count, -1)));
      }
      rows.forEachRemaining(row -> found.add(row.getLong(0)));

      assertThat(found).isEqualTo(LongStream.range(0, count).boxed().collect(Collectors.toSet()));
    } finally {
      lookup.close();
    }
  }

  @Test
  void keysWithOneHashKeepTheirOwnRows() throws Exception {
    StructType pair =
        StructType.of(
            new StructField("a", PrimitiveType.LONG, true),
            new StructField("b", PrimitiveType.LONG, true));
    ModelTable table = new ModelTable(dir, pair, List.of());
    LookupSpec spec = spec(table, List.of(0, 1));
    // The hash mixes in one word after the other, so the second can cancel a change of the first.
    long twin = afterFirstWord(1) ^ afterFirstWord(2);
    RowKey one = new RowKey();
    RowKey other = new RowKey();
    spec.probeKeys().encode(GenericRowData.of(1L, 0L), one);
    spec.probeKeys().encode(GenericRowData.of(2L, twin), other);
    assertThat(other.hash).isEqualTo(one.hash);

    table.append(List.of(row(1L, 0L), row(2L, twin)));
    try (LookupTask task = new LookupTask(spec)) {
      assertThat(task.lookup(1L, 0L)).containsExactly(row(1L, 0L));
      assertThat(task.lookup(2L, twin)).containsExactly(row(2L, twin));
    }
  }

  /** Returns the state of a two-word key's hash after its first word. */
  private static long afterFirstWord(long value) {
    long seed = 0x9E3779B97F4A7C15L;
    WordBuffer word = new WordBuffer();
    word.appendWord(value ^ Long.MIN_VALUE ^ (8 * seed) ^ (16 * seed));
    return word.hash();
  }

  @Test
  void aTaskStaysAtItsVersionOrStopsAtItsEnd() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1)).append(ids(1, 2));
    try (LookupTask past = new LookupTask(spec(table, BY_ID, "versionAsOf", "1"));
        LookupTask ending = new LookupTask(spec(table, BY_ID, "endingVersion", "3"));
        LookupTask following = new LookupTask(spec(table, BY_ID))) {
      following.catchUpWith(table.append(ids(2, 3)).append(ids(3, 4)));
      ending.await("cachedVersion", version -> version > 2);

      assertThat(past.lookup(0L)).hasSize(1);
      assertThat(past.lookup(1L)).isEmpty();
      assertThat(ending.lookup(2L)).hasSize(1);
      assertThat(ending.lookup(3L)).isEmpty();
    }
  }

  @Test
  void aVersionThatCannotBeReadFailsTheNextLookup() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1));
    try (LookupTask task = new LookupTask(spec(table, BY_ID))) {
      table.alter(old -> old.withSchema(StructType.of(ModelTable.SCHEMA.fields().get(0))));
      task.await("cachedVersion", version -> version < 0);

      assertThatThrownBy(() -> task.lookup(0L)).hasMessageContaining("column `v` was dropped");
    }
  }

  @Test
  void aTableThatWasRecreatedOrLostAFileIsRefused() throws Exception {
    ModelTable table = ModelTable.create(dir).append(ids(0, 1));
    LookupSpec spec = spec(table, BY_ID);
    String file = table.files().get(0).path();
    Files.delete(dir.resolve(file));
    assertThatThrownBy(() -> new LookupTask(spec)).hasMessageContainingAll(dir.toString(), file);

    table.ref().storage().deleteRecursively(table.ref().root());
    ModelTable.create(dir);
    assertThatThrownBy(() -> new LookupTask(spec)).hasMessageContaining("dropped and recreated");
  }
}
