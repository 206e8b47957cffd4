package dev.flinkdelta.rows.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.RowLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class RowStoreTest {
  private static final RowType TYPE =
      RowType.of(
          new LogicalType[] {new IntType(), VarCharType.STRING_TYPE}, new String[] {"id", "text"});

  @TempDir Path folder;
  private final RowLocations locations = new RowLocations();
  private final Metadata metadata = Metadata.create(FlinkTypes.toDelta(TYPE), List.of(), Map.of());

  /** The texts reach from nothing to several pages. */
  private static String text(int id) {
    return "x".repeat(id % 50 == 0 ? id % 9000 : id % 40) + id;
  }

  private static RowData row(int id) {
    return GenericRowData.of(id, StringData.fromString(text(id)));
  }

  private LiveFile file(int firstId, int rows) {
    TableRef table = TableRef.of(folder.toString());
    try (TableFileWriter out =
        new TableFileWriter(table.storage(), table.root(), metadata, TYPE, WriteOptions.DEFAULT)) {
      IntStream.range(firstId, firstId + rows).forEach(id -> out.write(row(id)));
      return LiveFile.of(table, out.finish().addFiles(true).get(0));
    }
  }

  private RowStore store(PagePool pool) {
    TableRef table = TableRef.of(folder.toString());
    return new RowStore(
        table,
        new FileRows(table, metadata, TYPE),
        TYPE,
        locations,
        pool,
        row -> row.getInt(0) % 7 != 0);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 20 << 10, 200 << 10, 1 << 30})
  void givesTheFilesRowsWhateverTheBudget(long budget) throws IOException {
    Random random = new Random(budget);
    List<Map.Entry<LiveFile, Integer>> files = new ArrayList<>();
    try (PagePool pool = new PagePool(folder, budget);
        RowStore store = store(pool)) {
      for (int step = 0; step < 40; step++) {
        int first = 1000 * step;
        LiveFile added = file(first, 500);
        long start = locations.place(added);
        files.add(Map.entry(added, first));
        for (int i = 0; i < 500 && step % 2 == 0; i++) {
          store.put(start + i, row(first + i));
        }
        if (random.nextInt(3) == 0 && files.size() > 1) {
          locations.forget(files.remove(random.nextInt(files.size())).getKey().path());
          store.trim();
        }
        Map.Entry<LiveFile, Integer> file = files.get(random.nextInt(files.size()));
        RoaringBitmap asked = RoaringBitmap.bitmapOfUnordered(random.ints(100, 0, 500).toArray());
        RoaringBitmap seen = new RoaringBitmap();
        store.only(
            file.getKey(),
            asked,
            (row, position) -> {
              assertThat(seen.checkedAdd(position)).isTrue();
              assertThat(row.getString(1).toString()).isEqualTo(text(file.getValue() + position));
            });
        assertThat(seen.toArray()).isEqualTo(asked.toArray());
        assertThat(pool.bytes()).isLessThanOrEqualTo(budget);
      }
      files.forEach(file -> locations.forget(file.getKey().path()));
      store.trim();
      assertThat(pool.bytes()).isZero();
    }
  }

  @Test
  void readsAFileOnlyOnce() throws IOException {
    LiveFile file = file(0, 100);
    long start = locations.place(file);
    try (PagePool pool = new PagePool(folder, 1 << 20);
        RowStore store = store(pool)) {
      assertThat(store.get(start + 1).getInt(0)).isEqualTo(1);
      Files.delete(folder.resolve(file.add().path()));
      assertThat(store.get(start + 99).getInt(0)).isEqualTo(99);
      assertThat(store.get(start + 7)).as("a row that is not wanted").isNull();
    }
  }

  @Test
  void readsFromTheTableIfTheDiskTakesNothing() throws IOException {
    LiveFile file = file(0, 100);
    locations.place(file);
    try (PagePool pool = new PagePool(folder.resolve("absent"), 1 << 20);
        RowStore store = store(pool)) {
      List<Integer> ids = new ArrayList<>();
      store.only(file, RoaringBitmap.bitmapOf(3, 4), (row, position) -> ids.add(row.getInt(0)));
      assertThat(ids).containsExactly(3, 4);
      assertThat(store.misses()).isEqualTo(2);
    }
  }
}
