package dev.flinkdelta.table.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MergeTest extends CatalogTestBase {
  private static final String UPSERT =
      " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  @BeforeEach
  void createTheTable() {
    sql.run(
        "CREATE TABLE t (id INT, p STRING, v INT) PARTITIONED BY (p) WITH ('delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true')");
  }

  @Test
  void eachRowTakesItsFirstFittingClauseInOneCommit() {
    fill();

    List<String> result =
        sql.query(
            """
            MERGE INTO t USING (VALUES (1, 'a', 0), (2, 'z', 5), (3, 'a', -1), (7, 'n', 2), (8, 'n', 0), (9, 'n', -1)) AS s (id, p, v)
            ON t.id = s.id
            WHEN MATCHED AND s.v = 0 THEN DELETE
            WHEN MATCHED AND s.v > 0 THEN UPDATE SET v = t.v / s.v, t.p = s.p
            WHEN NOT MATCHED AND v > 0 THEN INSERT (id, v) VALUES (id, 10 / v)
            WHEN NOT MATCHED AND v = 0 THEN INSERT *
            WHEN NOT MATCHED BY SOURCE AND v = 40 THEN DELETE
            WHEN NOT MATCHED BY SOURCE AND id = 5 THEN UPDATE SET v = CASE WHEN v > 0 THEN v + 1 END""");

    assertThat(result).containsExactly("6, 2, 2, 2");
    assertThat(sql.query("SELECT * FROM t"))
        .containsExactlyInAnyOrder(
            "2, z, 4", "3, a, 30", "5, b, 51", "6, c, 60", "7, null, 5", "8, n, 0");
    assertThat(sql.query("SELECT id, v, _change_type FROM table_changes('t', 2, 2)"))
        .containsExactlyInAnyOrder(
            "1, 10, delete",
            "4, 40, delete",
            "7, 5, insert",
            "8, 0, insert",
            "2, 20, update_preimage",
            "2, 4, update_postimage",
            "5, 50, update_preimage",
            "5, 51, update_postimage");
    assertThat(latest("t").log().commit(2).info().operationMetrics())
        .containsEntry("numSourceRows", "6")
        .containsEntry("numTargetRowsMatchedDeleted", "1")
        .containsEntry("numTargetRowsNotMatchedBySourceUpdated", "1");
  }

  @Test
  void twoSourceRowsThatWouldChangeOneRowAreAnError() {
    fill();
    String twice =
        "MERGE INTO t USING (VALUES (1, 'a', 1), (1, 'a', 2), (9, 'a', 9)) s (id, p, v) ON t.id = s.id";

    assertRefused(twice + UPSERT, "several source rows", "Nothing was committed");
    assertThat(latest("t").version()).isEqualTo(1);
    assertThat(sql.query(twice + " WHEN MATCHED AND s.v = 2 THEN UPDATE SET *"))
        .containsExactly("1, 1, 0, 0");
    assertThat(sql.query(twice + " WHEN MATCHED THEN DELETE")).containsExactly("1, 0, 1, 0");
  }

  @ParameterizedTest
  @CsvSource({"4, 5, '2, 2, 0, 0', p=b", "6, 500, '495, 1, 0, 494', p=c"})
  void onlyFilesThatCanMatchAreOpened(int first, int last, String counts, String partition) {
    fill();
    Set<String> opened = ConcurrentHashMap.newKeySet();
    String path =
        FaultyStorage.at(
            warehouse.resolve("t"),
            (call, file) -> {
              if (call == FaultyStorage.Call.OPEN && file.name().endsWith(".parquet")) {
                opened.add(file.parent().name());
              }
            });
    sql.run(
        "CREATE TEMPORARY TABLE n (id INT) WITH ('connector' = 'datagen', 'number-of-rows' = '%d', 'fields.id.kind' = 'sequence', 'fields.id.start' = '%d', 'fields.id.end' = '%d')"
            .formatted(last - first + 1, first, last));

    assertThat(
            sql.query(
                "MERGE INTO delta.`"
                    + path
                    + "` t USING (SELECT id, 'n' AS p, 0 AS v FROM n) s ON s.id = t.id"
                    + UPSERT))
        .containsExactly(counts);
    assertThat(opened).containsExactly(partition);
  }

  @Test
  void aSourceThatChangesBetweenItsReadingsDoublesNoKey() {
    fill();
    sql.run("CREATE TABLE s (id INT, p STRING, v INT)", "INSERT INTO s VALUES (1, 'a', 0)");
    AtomicBoolean grown = new AtomicBoolean();
    String source =
        FaultyStorage.at(
            warehouse.resolve("s"),
            (call, file) -> {
              if (file.name().endsWith(".parquet") && grown.compareAndSet(false, true)) {
                newSession().run("INSERT INTO s VALUES (6, 'c', 0)");
              }
            });

    assertThat(sql.query("MERGE INTO t USING delta.`" + source + "` s ON t.id = s.id" + UPSERT))
        .containsExactly("2, 2, 0, 0");
  }

  @Test
  void emptySourcesNullKeysOddStringsAndOtherConditionsWork() {
    fill();

    assertThat(
            sql.query(
                "MERGE INTO t USING (SELECT * FROM t WHERE id < 0) s ON t.id = s.id" + UPSERT))
        .containsExactly("0, 0, 0, 0");
    assertThat(
            sql.query(
                "MERGE INTO t USING (SELECT CAST(NULL AS INT) AS id, 'it''s' AS p, 0 AS v) s ON t.id = s.id"
                    + UPSERT))
        .containsExactly("1, 0, 0, 1");
    assertThat(
            sql.query(
                "MERGE INTO t USING (VALUES (CAST('it''s' AS STRING)), ('c'), ('')) s (p) ON (t.p = s.p) WHEN MATCHED THEN UPDATE SET v = -1"))
        .containsExactly("2, 2, 0, 0");
    assertThat(
            sql.query(
                "MERGE INTO t USING (SELECT 2 AS id) s ON t.id = s.id OR t.id > s.id + 2 WHEN NOT MATCHED BY SOURCE THEN DELETE"))
        .containsExactly("4, 0, 4, 0");
    assertThat(sql.query("SELECT id, v FROM t"))
        .containsExactlyInAnyOrder("2, 20", "5, 50", "6, -1");
  }

  @Test
  void theProcedureAndTheBuilderMergeToo() {
    fill();
    sql.run(
        "CREATE TABLE changes AS SELECT 1 AS id, 'a' AS p, 11 AS v UNION ALL SELECT 7, 'd', 70");
    SqlSession streaming = SqlSession.streaming().withCatalog(warehouse);

    assertThat(
            streaming.query("CALL sys.merge_into('t', 'changes', 't.id = s.id', '" + UPSERT + "')"))
        .containsExactly("2, 1, 0, 1");
    DeltaTable.forName(sql.env(), "t")
        .merge(sql.env().sqlQuery("SELECT id + 1 AS id, v FROM changes"), "t.id = s.id")
        .whenMatched("s.v > 100")
        .delete()
        .whenMatched()
        .update(Map.of("v", "s.v + 1"))
        .whenNotMatched()
        .insert(Map.of("id", "s.id"))
        .whenNotMatchedBySource("p IN ('b', 'c')")
        .delete()
        .option("userMetadata", "nightly")
        .execute();

    assertThat(sql.query("SELECT id, v FROM t"))
        .containsExactlyInAnyOrder("1, 11", "2, 12", "3, 30", "7, 70", "8, null");
    assertThat(latest("t").log().commit(3).info().text("userMetadata")).isEqualTo("nightly");
  }

  @Test
  void mistakesAreRefusedBeforeAnyJob() {
    String merge = "MERGE INTO t USING (SELECT 1 AS id) s ON t.id = s.id ";

    assertRefused(merge, "Expected WHEN");
    assertRefused(merge + "WHEN MATCHED THEN INSERT *", "Expected UPDATE SET or DELETE");
    assertRefused(merge + "WHEN MATCHED THEN UPDATE SET *", "source column `p`");
    assertRefused(
        merge + "WHEN MATCHED THEN DELETE WHEN MATCHED AND s.id > 0 THEN DELETE", "Put it last");
    assertRefused(merge + "WHEN NOT MATCHED THEN INSERT (id, v) VALUES (1)", "2 values");
    assertRefused(merge + "WHEN NOT MATCHED THEN INSERT VALUES (1)", "1 values for 3 columns");
    assertRefused(merge + "WHEN NOT MATCHED THEN INSERT (id) VALUES (t.id)", "no row of `t`");
    assertRefused(
        merge + "WHEN MATCHED AND (RAND() < 0.5) THEN UPDATE SET v = 1 WHEN MATCHED THEN DELETE",
        "Compute that value in the source");
    assertRefused("MERGE INTO t USING t ON TRUE WHEN MATCHED THEN DELETE", "Give one an alias");
  }

  @Test
  void aNameThatOnlyTheAbsentRowHasIsRefusedAndNotTakenForNull() {
    String merge =
        "MERGE INTO t USING (SELECT 1 AS id, 2 AS V, ROW(3) AS r) s ON t.id = s.id WHEN ";
    assertRefused(merge + "NOT MATCHED THEN INSERT (id, v) VALUES (id, v)", "`t` to take `v`");
    assertRefused(merge + "NOT MATCHED AND p IS NULL THEN INSERT (id) VALUES (1)", "take `p`");
    assertRefused(merge + "NOT MATCHED BY SOURCE AND r IS NULL THEN DELETE", "`s` to take `r`");
  }

  @Test
  void aTimeUnitOrASubquerysColumnIsNotTakenForAColumnOfEitherTable() {
    sql.run(
        "CREATE TABLE d (`day` DATE, v INT)",
        """
        MERGE INTO d USING (SELECT DATE '2024-02-28' AS `day`) s ON FALSE WHEN NOT MATCHED
        THEN INSERT VALUES (timestampadd(day, 1, `day`), (SELECT v FROM (VALUES (7)) n (v)))""");

    assertThat(sql.query("SELECT * FROM d")).containsExactly("2024-02-29, 7");
  }

  @Test
  void theFieldsOfAStructNeverTradePlaces() {
    sql.run(
        "CREATE TABLE r (id INT, here ROW<x INT, y INT>, there ROW<y INT, x INT>, trail ARRAY<ROW<x INT, y INT>>)");
    String merge =
        "MERGE INTO r USING (SELECT id, there AS here, there, trail FROM r) s ON r.id = s.id WHEN ";
    for (String statement :
        List.of(
            "UPDATE r SET here = there",
            "UPDATE r SET trail = ARRAY[there]",
            merge + "MATCHED THEN UPDATE SET *",
            merge + "MATCHED THEN UPDATE SET here = s.here",
            merge + "NOT MATCHED THEN INSERT (here) VALUES (here)",
            merge + "NOT MATCHED BY SOURCE THEN UPDATE SET here = there")) {
      assertRefused(statement, "same names and order");
    }
  }

  @Test
  void onlyEqualitiesThatTheWholeConditionRequiresAreKeys() {
    assertThat(
            JoinKey.find(
                "(s.a = t.b AND t.x BETWEEN 1 AND t.c = s.c) AND t.`d e` = s.f AND t.g = s.g + 1",
                "t",
                "s"))
        .containsExactly(new JoinKey("b", "a"), new JoinKey("d e", "f"));
    assertThat(JoinKey.find("t.a = s.a AND t.b = s.b OR TRUE", "t", "s")).isEmpty();
    assertThat(JoinKey.find("NOT t.a = s.a AND (t.b = s.b) IS NOT TRUE", "t", "s")).isEmpty();
  }

  private void fill() {
    sql.run(
        "INSERT INTO t VALUES (1, 'a', 10), (2, 'a', 20), (3, 'a', 30), (4, 'b', 40), (5, 'b', 50), (6, 'c', 60)");
  }
}
