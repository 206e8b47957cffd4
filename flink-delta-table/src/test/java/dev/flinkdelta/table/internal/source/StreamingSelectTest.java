package dev.flinkdelta.table.internal.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.format.testing.ModelTable.row;
import static dev.flinkdelta.table.testing.SqlSession.take;
import static dev.flinkdelta.table.testing.SqlSession.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.table.internal.Staging;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.testing.SqlSession;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestCluster.class)
class StreamingSelectTest {
  private static final String COLUMNS = "id BIGINT, v INT, p STRING";

  private final SqlSession sql = SqlSession.streaming();
  @TempDir Path dir;

  @Test
  void selectFollowsTheTableWithItsFilterAndTheCommitOfEachRow() {
    ModelTable table = new ModelTable(dir, ModelTable.SCHEMA, List.of("p")).append(ids(0, 3));
    sql.run("CREATE TABLE t (" + COLUMNS + ", commit_version BIGINT METADATA VIRTUAL)" + with(dir));
    CloseableIterator<Row> rows =
        sql.start("SELECT id, commit_version FROM t WHERE p = 'p1'").collect();
    assertThat(take(rows, 1)).containsExactly("1, 1");

    table.append(ids(3, 4)).append(ids(4, 6));

    assertThat(take(rows, 1)).containsExactly("4, 3");
  }

  @Test
  void timeTravelEndsEvenInAStreamingJob() {
    ModelTable.create(dir).append(ids(0, 1)).append(ids(1, 2));
    sql.run("CREATE TABLE t (id BIGINT)" + with(dir, "versionAsOf", "1"));

    assertThat(sql.query("SELECT * FROM t")).containsExactly("0");
  }

  @ParameterizedTest(name = "vectors {0}, feed {1}{2}")
  @CsvSource({"false, false, ''", "true, true, ', PRIMARY KEY (id) NOT ENFORCED'"})
  void groupByOverAChangelogStaysRight(String vectors, String feed, String key) {
    ModelTable table =
        ModelTable.create(
            dir, "delta.enableDeletionVectors", vectors, "delta.enableChangeDataFeed", feed);
    table.append(ids(0, 30));
    sql.run(
        "CREATE TABLE t ("
            + COLUMNS
            + key
            + ")"
            + with(dir, "scan.changelog", "true", "endingVersion", "5", "scan.parallelism", "3"));
    CloseableIterator<Row> changes =
        sql.start("SELECT p, COUNT(*), SUM(v), MAX(id) FROM t WHERE id < 28 GROUP BY p").collect();

    table.update(row -> (Long) row.get(0) < 9, 2).compact();
    table.delete(row -> row.get(2).equals("p1")).delete(row -> (Long) row.get(0) > 20);

    List<String> result = new ArrayList<>();
    changes.forEachRemaining(
        change -> {
          if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
            result.add(SqlSession.text(change));
          } else {
            assertThat(result.remove(SqlSession.text(change))).isTrue();
          }
        });
    assertThat(result).containsExactlyInAnyOrder("p0, 7, 6, 18", "p2, 7, 6, 20");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "ts TIMESTAMP_LTZ(3), t AS ts + INTERVAL '0' SECOND | | scan.parallelism=3",
        "ts TIMESTAMP_LTZ(6), t AS CAST(ts AS TIMESTAMP_LTZ(3)) | ts | scan.parallelism=1",
        "millis BIGINT, t AS TO_TIMESTAMP_LTZ(millis, 3) | millis | scan.parallelism=2"
      })
  void backfillDropsNoRowAsLate(String columns, String orderedBy, String option) {
    StructType schema =
        StructType.of(
            new StructField("ts", PrimitiveType.TIMESTAMP, true),
            new StructField("millis", PrimitiveType.LONG, true));
    ModelTable table = new ModelTable(dir, schema, List.of());
    for (long minute : new long[] {3, 1, 2, 0, 1}) {
      table.append(
          LongStream.range(0, 60)
              .map(second -> (minute * 60 + 59 - second) * 1000)
              .mapToObj(millis -> row(millis * 1000, millis))
              .toList());
    }
    sql.run(
        "CREATE TABLE events ("
            + columns
            + ", WATERMARK FOR t AS t - INTERVAL '1' SECOND)"
            + with(dir, option.split("=", 2)));
    CloseableIterator<Row> windows =
        sql.start(
                "SELECT COUNT(*) FROM TUMBLE(TABLE events, DESCRIPTOR(t), INTERVAL '1' MINUTE)"
                    + " GROUP BY window_start, window_end")
            .collect();

    assertThat(take(windows, 3)).containsExactly("60", "120", "60");
    TableSpec spec =
        new TableSpec(
            table.ref(),
            Map.of(),
            sql.env().from("events").getResolvedSchema(),
            List.of(),
            null,
            Map.of(),
            ZoneOffset.UTC,
            purpose -> Staging.NOTHING_LEFT);
    ReadOptions options = ReadOptions.ofSql(table.ref(), Map.of(), true, spec.zone());
    assertThat(new DeclaredColumns(spec, options).timeColumn()).isEqualTo(orderedBy);
  }

  @Test
  void lookupJoinFollowsInsertsUpdatesAndDeletes(@TempDir Path other) {
    ModelTable dim = ModelTable.create(dir, "delta.enableDeletionVectors", "true");
    dim.append(ids(0, 3));
    ModelTable facts = ModelTable.create(other).append(ids(1, 2));
    sql.run(
        "CREATE TABLE dim (" + COLUMNS + ")" + with(dir, "updateCheckIntervalMillis", "1"),
        "CREATE TABLE facts (id BIGINT, p STRING, now AS PROCTIME())" + with(other));
    CloseableIterator<Row> joined =
        sql.start(
                "SELECT f.id, d.id, d.v FROM facts f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.now d"
                    + " ON f.p = d.p")
            .collect();
    assertThat(take(joined, 1)).containsExactly("1, 1, 0");

    dim.append(ids(4, 5)).update(row -> row.get(0).equals(4L), 9).compact();
    dim.delete(row -> row.get(0).equals(1L));

    // The cache follows within its interval, so a lookup may still see an older version.
    for (long id = 4; ; id += 6) {
      facts.append(List.of(row(id, 0, "p1"), row(id + 1, 0, "none")));
      List<String> rows = new ArrayList<>();
      while (!rows.contains(id + 1 + ", null, null")) {
        rows.addAll(take(joined, 1));
      }
      if (rows.equals(List.of(id + ", 4, 9", id + 1 + ", null, null"))) {
        return;
      }
    }
  }
}
