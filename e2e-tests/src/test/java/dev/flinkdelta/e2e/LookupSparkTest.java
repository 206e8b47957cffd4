package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.source.internal.lookup.LookupSpec;
import dev.flinkdelta.source.internal.lookup.SyncLookup;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.functions.FunctionContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LookupSparkTest {
  private static final int ROWS = 40;

  @Test
  void aLookupJoinFollowsWhatSparkDoesToItsTable(@TempDir Path dir) throws Exception {
    String name = Spark.name(dir);
    Spark.sql(
        "CREATE TABLE %s (id BIGINT, code CHAR(4), v BIGINT) USING delta TBLPROPERTIES (delta.enableDeletionVectors = true, delta.columnMapping.mode = 'name')"
            .formatted(name),
        "INSERT INTO %s SELECT id, id, 0 FROM range(0, %d, 1, 2)".formatted(name, ROWS));
    TableRef table = TableRef.of(dir.toString());
    // With no room in the store, every row is found again by its position in Spark's files.
    Map<String, String> options = Map.of("updateCheckIntervalMillis", "10", "row-store.size", "1b");
    ScanSpec scan =
        LogAccess.open(table, ReadOptions.ofSql(table, options, true, ZoneOffset.UTC))
            .select(List.of());
    SyncLookup lookup = new SyncLookup(new LookupSpec(scan, List.of(1), false));
    lookup.open(new FunctionContext(null));
    try {
      // Spark pads a CHAR, and to Flink's = the spaces count.
      assertThat(lookup.lookup(GenericRowData.of(StringData.fromString("7")))).isEmpty();
      awaitRows(lookup, id -> 0L);

      Spark.sql("UPDATE " + name + " SET v = 1 WHERE id % 5 = 0");
      awaitRows(lookup, id -> id % 5 == 0 ? 1L : 0L);

      Spark.sql("RESTORE " + name + " TO VERSION AS OF 1");
      awaitRows(lookup, id -> 0L);

      Spark.sql("OPTIMIZE " + name, "DELETE FROM " + name + " WHERE id % 3 = 0");
      awaitRows(lookup, id -> id % 3 == 0 ? null : 0L);
    } finally {
      lookup.close();
    }
  }

  /** Takes the value of {@code v} for each id, or null if the id has no row. */
  private static void awaitRows(SyncLookup lookup, LongFunction<Long> value) throws Exception {
    List<List<Long>> expected = new ArrayList<>();
    for (long id = 0; id < ROWS; id++) {
      if (value.apply(id) != null) {
        expected.add(List.of(id, value.apply(id)));
      }
    }
    List<List<Long>> found = new ArrayList<>();
    for (int attempt = 0; attempt < 3000 && !found.equals(expected); attempt++) {
      Thread.sleep(10);
      found.clear();
      for (long id = 0; id < ROWS; id++) {
        lookup
            .lookup(GenericRowData.of(StringData.fromString("%-4d".formatted(id))))
            .forEach(row -> found.add(List.of(row.getLong(0), row.getLong(2))));
      }
    }
    assertThat(found).isEqualTo(expected);
  }
}
