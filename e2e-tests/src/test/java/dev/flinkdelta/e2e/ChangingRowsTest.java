package dev.flinkdelta.e2e;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.ConcurrentDeleteDeleteException;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** UPDATE, DELETE and MERGE, judged by Spark. */
@Tag("slow")
class ChangingRowsTest {
  private static final int MERGES = Integer.getInteger("merges", 3);
  private static final String VECTORS = "'delta.enableDeletionVectors' = 'true'";

  /** Saves Spark a job. The sources here give the same rows each time that they are read. */
  private static final String UNSPOOLED =
      "SET spark.databricks.delta.merge.materializeSource = none";

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void randomMergesGiveSparksRowsAndChangeFeed(boolean vectors) throws IOException {
    Random random = new Random(vectors ? 1 : 2);
    Path theirs = dir.resolve("theirs");
    Path ours = dir.resolve("ours");
    Spark.sql(
        "CREATE TABLE %s (id INT, p STRING, v INT) USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true', %s)"
            .formatted(
                Spark.name(theirs), vectors ? VECTORS : "'delta.columnMapping.mode' = 'name'"),
        "INSERT INTO " + Spark.name(theirs) + " SELECT * FROM " + rows(random, 20));
    try (Stream<Path> tree = Files.walk(theirs)) {
      for (Path file : tree.toList()) {
        Files.copy(file, ours.resolve(theirs.relativize(file)));
      }
    }

    Flink flink = Flink.batch();
    for (int i = 0; i < MERGES; i++) {
      String merge = merge(random);
      var counts =
          supplyAsync(() -> Spark.sql(UNSPOOLED, "MERGE INTO " + Spark.name(theirs) + merge));
      assertThat(flink.sql("MERGE INTO " + Spark.name(ours) + merge))
          .as(merge)
          .isEqualTo(counts.join());
    }

    var rows = supplyAsync(() -> Spark.read(theirs));
    assertThat(Spark.read(ours)).containsExactlyInAnyOrderElementsOf(rows.join());
    var changes = supplyAsync(() -> changes(theirs));
    assertThat(changes(ours)).isNotEmpty().containsExactlyInAnyOrderElementsOf(changes.join());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowIdsAndConstraintsOfSparksTableHold(boolean vectors) {
    String table = Spark.name(dir);
    Spark.sql(
        "CREATE TABLE %s USING delta TBLPROPERTIES ('delta.enableRowTracking' = 'true', 'delta.enableDeletionVectors' = '%s', 'delta.constraints.small' = 'v < 100') AS SELECT id, id AS v FROM range(0, 4, 1, 1)"
            .formatted(table, vectors));
    Flink flink = Flink.batch();

    flink.sql(
        "DELETE FROM " + table + " WHERE id = 0",
        "MERGE INTO "
            + table
            + " t USING (VALUES (2), (9)) s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 20 WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, 0)");

    assertThatThrownBy(() -> flink.sql("UPDATE " + table + " SET v = 100"))
        .hasMessageContaining("small");
    assertThat(
            Spark.sql(
                "SELECT concat_ws(' ', id, v, least(_metadata.row_id, 4), _metadata.row_commit_version) AS r FROM "
                    + table))
        .map(row -> row.replaceAll("[^0-9 ]", ""))
        .containsExactlyInAnyOrder("1 1 1 0", "2 20 2 2", "3 3 3 0", "9 0 4 2");
  }

  @Test
  void aMergeOfStarsCarriesEveryTypeAndKey() {
    String source = Spark.name(dir.resolve("source"));
    String target = Spark.name(dir.resolve("target"));
    String rows =
        "SELECT make_date(2024, 1, 1 + id) AS d, timestamp_micros(id) AS ts, CAST(id / 4 AS DECIMAL(5, 2)) AS n, make_timestamp_ntz(2024, 1, 1, 0, 0, 0.000001) AS ntz, CAST(id AS FLOAT) AS f, CAST(id / 3 AS DECIMAL(38, 18)) AS wide, CAST('b' AS BINARY) AS b, array(CAST(id AS INT), NULL) AS a, map('k', array(id)) AS m, named_struct('x', CAST(id AS SMALLINT), 'y', array(named_struct('z', 'z'))) AS r, %d AS v FROM range(0, %d, 1, 1)";
    var created =
        supplyAsync(
            () -> Spark.sql("CREATE TABLE " + source + " USING delta AS " + rows.formatted(1, 3)));
    Spark.sql("CREATE TABLE " + target + " USING delta AS " + rows.formatted(0, 2));
    created.join();
    var expected = supplyAsync(() -> Spark.read(dir.resolve("source")));

    Flink.batch()
        .sql(
            "MERGE INTO %s t USING %s s ON t.d = s.d AND t.ts = s.ts AND t.n = s.n AND t.ntz = s.ntz WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
                .formatted(target, source));

    assertThat(Spark.read(dir.resolve("target")))
        .containsExactlyInAnyOrderElementsOf(expected.join());
  }

  @Test
  void sparkAndWeChangeOneFileAtOnceUnlessItIsTheSameRow() {
    String table = Spark.name(dir);
    Spark.sql(
        "CREATE TABLE "
            + table
            + " USING delta TBLPROPERTIES ("
            + VECTORS
            + ") AS SELECT id, id AS v FROM range(0, 4, 1, 1)");

    Flink.batch()
        .sql(
            "UPDATE "
                + racedBy("UPDATE " + table + " SET v = 10 WHERE id = 0")
                + " SET v = 11 WHERE id = 1");
    assertThatThrownBy(
            () ->
                Flink.batch()
                    .sql(
                        "UPDATE "
                            + racedBy("DELETE FROM " + table + " WHERE id = 2")
                            + " /*+ OPTIONS('sink.statement.max-reruns' = '0') */ SET v = 12 WHERE id >= 2"))
        .isInstanceOf(ConcurrentDeleteDeleteException.class)
        .hasMessageContainingAll("version 3", "DELETE", "Spark");

    assertThat(Spark.sql("SELECT v FROM " + table))
        .containsExactlyInAnyOrder("{\"v\":10}", "{\"v\":11}", "{\"v\":3}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void flinksOwnDeleteFollowsItsRowsThroughSparksCompaction(boolean vectors) throws Exception {
    String table = Spark.name(dir);
    Spark.sql(
        "CREATE TABLE %s USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = '%s', 'delta.enableRowTracking' = '%2$s', 'delta.enableChangeDataFeed' = 'true') AS SELECT id %% 4 AS id, array(named_struct('s', repeat('x', id %% 4 * 5), 'd', 1.5)) AS a FROM range(0, 12, 1, 3)"
            .formatted(table, vectors));
    String path = racedBy("OPTIMIZE " + table).replaceAll(".*`(.*)`", "$1");
    TableEnvironment env = Flink.batch().env();
    env.executeSql(
        "CREATE TEMPORARY TABLE t (id BIGINT) WITH ('connector' = 'delta', 'table-path' = '%s')"
            .formatted(path));

    env.executeSql("DELETE FROM t WHERE MOD(id, 2) = 1").await();

    assertThat(Spark.sql("SELECT id, COUNT(*) AS n FROM " + table + " GROUP BY id"))
        .containsExactlyInAnyOrder("{\"id\":0,\"n\":3}", "{\"id\":2,\"n\":3}");
    assertThat(
            Spark.sql(
                "SELECT _change_type AS t FROM table_changes_by_path('%s', 2)".formatted(dir)))
        .hasSize(6)
        .containsOnly("{\"t\":\"delete\"}");
  }

  /** Returns a name for the table under which Spark commits just before we try to. */
  private String racedBy(String statement) {
    AtomicBoolean raced = new AtomicBoolean();
    String path =
        FaultyStorage.at(
            dir,
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT_IF_ABSENT && raced.compareAndSet(false, true)) {
                Spark.sql(statement);
              }
            });
    return "delta.`" + path + "`";
  }

  /** A MERGE that changes nothing makes a version in Spark at times, so versions are ranked. */
  private static List<String> changes(Path table) {
    return Spark.sql(
        "SELECT id, p, v, _change_type, dense_rank() OVER (ORDER BY _commit_version) AS n FROM table_changes('%s', 0)"
            .formatted(Spark.name(table)));
  }

  private static String merge(Random random) {
    String update = "UPDATE SET v = COALESCE(t.v, 0) + 1";
    String clauses =
        clauses(
                random,
                "MATCHED",
                List.of("s.v > t.v", "t.p = 'a'", "s.v IS NULL"),
                List.of("DELETE", "UPDATE SET *", update + ", p = s.p"))
            + clauses(
                random,
                "NOT MATCHED",
                List.of("v < 5", "s.p <> 'b'"),
                List.of("INSERT *", "INSERT (id, p) VALUES (id, 'n')"))
            + clauses(
                random,
                "NOT MATCHED BY SOURCE",
                List.of("v = 3", "t.p = 'c' AND id > 9"),
                List.of("DELETE", update));
    return " t USING %s ON t.id = s.id%s%s"
        .formatted(
            rows(random, 1 + random.nextInt(14)),
            pick(random, List.of("", "", " AND t.p = s.p", " AND t.v > 2")),
            clauses.isEmpty() ? " WHEN NOT MATCHED THEN INSERT *" : clauses);
  }

  private static String clauses(
      Random random, String when, List<String> conditions, List<String> actions) {
    StringBuilder sql = new StringBuilder();
    for (int left = random.nextInt(3); left > 0; left--) {
      String action = pick(random, actions);
      // Deleting all unmatched rows would leave little to test.
      boolean always = left == 1 && random.nextBoolean() && !action.equals("DELETE");
      sql.append(" WHEN ").append(when).append(always ? "" : " AND " + pick(random, conditions));
      sql.append(" THEN ").append(action);
    }
    return sql.toString();
  }

  /** Returns rows with distinct ids, as a table called {@code s}. */
  private static String rows(Random random, int count) {
    List<Integer> ids = new ArrayList<>(IntStream.range(0, 30).boxed().toList());
    Collections.shuffle(ids, random);
    return ids.stream()
        .limit(count)
        .map(
            id ->
                "(%s, CAST('%s' AS STRING), CAST(%s AS INT))"
                    .formatted(
                        id == 0 ? "CAST(NULL AS INT)" : id,
                        pick(random, List.of("a", "b", "c")),
                        random.nextInt(6) == 0 ? "NULL" : random.nextInt(10)))
        .collect(Collectors.joining(", ", "(SELECT * FROM (VALUES ", ") AS r (id, p, v)) s"));
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
