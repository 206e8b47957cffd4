package dev.flinkdelta.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StringLimit;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.merge.RowMerger;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.junit.jupiter.api.Test;

class MergeEngineSqlTest extends CatalogTestBase {
  private static final String SUM =
      "'merge-engine' = 'aggregation', 'fields.total.aggregate-function' = 'sum'";

  private void create(String columns, String options) {
    sql.run(
        "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, %s) WITH (%s)"
            .formatted(columns, options));
  }

  private List<String> rows() {
    return sql.query("SELECT * FROM t");
  }

  private SqlSession streaming() {
    return SqlSession.streaming().withCatalog(warehouse);
  }

  /** Offers changes of an id and a total as the table {@code changes}. */
  private SqlSession withChanges(String... events) throws IOException {
    Path file = Files.write(Files.createTempFile(outside, "changes", ".json"), List.of(events));
    return streaming()
        .run(
            "CREATE TEMPORARY TABLE changes (id INT NOT NULL, total INT) WITH ('connector' = 'filesystem', 'path' = %s, 'format' = 'debezium-json')"
                .formatted(SqlSession.literal(file)));
  }

  private static String event(String op, int id, Integer before, Integer after) {
    Function<Integer, String> row =
        total -> total == null ? "null" : "{\"id\":%d,\"total\":%d}".formatted(id, total);
    return "{\"op\":\"%s\",\"before\":%s,\"after\":%s}"
        .formatted(op, row.apply(before), row.apply(after));
  }

  @Test
  void streamsFillTheirOwnColumnsOfOneRow() {
    create(
        "name STRING, paid DECIMAL(6, 2), paid_at TIMESTAMP(3), tags ARRAY<STRING>",
        "'merge-engine' = 'partial-update', 'fields.paid_at.sequence-group' = 'paid'");
    streaming()
        .run(
            """
        EXECUTE STATEMENT SET BEGIN
        INSERT INTO t (id, name) VALUES (1, 'ann'), (2, 'bo');
        INSERT INTO t (id, paid, paid_at) VALUES (1, 5.5, TIMESTAMP '2026-01-02 00:00:00'), (3, 1, TIMESTAMP '2026-01-02 00:00:00');
        END""");
    sql.run(
        "INSERT INTO t (id, paid, paid_at) VALUES (1, 9, TIMESTAMP '2026-01-01 00:00:00'), (3, NULL, TIMESTAMP '2026-01-03 00:00:00'), (2, 7, NULL)",
        "INSERT INTO t (id, name, tags) VALUES (2, NULL, ARRAY['x'])");
    assertThat(sql.query("SELECT id, name, paid, DAYOFMONTH(paid_at), tags[1] FROM t"))
        .containsExactlyInAnyOrder(
            "1, ann, 5.50, 2, null", "2, bo, null, null, x", "3, null, null, 3, null");
  }

  @Test
  void everyFunctionAggregatesAcrossJobs() {
    List<String> functions =
        List.of(
            "sum",
            "product",
            "min",
            "max",
            "first_value",
            "first_non_null_value",
            "last_value",
            "last_non_null_value");
    create(
        functions.stream().map(name -> "`" + name + "` SMALLINT, ").collect(Collectors.joining())
            + "listagg STRING, bool_and BOOLEAN, bool_or BOOLEAN, `collect` ARRAY<INT>, merge_map MAP<STRING, INT>",
        Stream.concat(
                    functions.stream(),
                    Stream.of("listagg", "bool_and", "bool_or", "collect", "merge_map"))
                .map(name -> "'fields.%s.aggregate-function' = '%1$s', ".formatted(name))
                .collect(Collectors.joining())
            + "'Merge-Engine' = 'Aggregation', 'fields.listagg.list-agg-delimiter' = ' | ', 'fields.COLLECT.distinct' = 'true'");
    String insert =
        "INSERT INTO t SELECT 1, n, n, n, n, n, n, n, n, CAST(n AS STRING), n > 2, n > 4, ARRAY[1, n / 2], MAP['a', n] FROM (SELECT CAST(NULLIF(n, 0) AS SMALLINT) n FROM (VALUES %s) AS v(n))";
    sql.run(insert.formatted("(0), (3), (2)"), insert.formatted("(5), (0)"));
    assertThat(rows())
        .containsExactly(
            "1, 10, 30, 2, 5, null, 3, null, 5, 3 | 2 | 5, false, true, [1, null, 2], {a=null}");
  }

  @Test
  void updatesAndDeletesLeaveTheTotalsAndTheFeedShowsMergedRows() throws IOException {
    create("total BIGINT", SUM + ", 'delta.enableChangeDataFeed' = 'true'");
    sql.run("INSERT INTO t VALUES (1, 100)");
    // The source has no key, so Flink puts a materializer before the sink.
    // A checkpoint among the changes would spread them over two versions.
    withChanges(
            event("c", 1, null, 5),
            event("c", 1, null, 5),
            event("u", 1, 5, 7),
            event("c", 2, null, 3),
            event("d", 1, 5, null))
        .set("execution.checkpointing.interval", "365 d")
        .run("INSERT INTO t SELECT * FROM changes");
    assertThat(rows()).containsExactlyInAnyOrder("1, 107", "2, 3");
    assertThat(
            sql.query(
                "SELECT id, total, _change_type FROM `t$changes` /*+ OPTIONS('startingVersion' = '2') */"))
        .containsExactlyInAnyOrder(
            "1, 100, update_preimage", "1, 107, update_postimage", "2, 3, insert");
    assertThat(
            streaming()
                .rows(
                    "SELECT total FROM t /*+ OPTIONS('scan.changelog' = 'true', 'startingVersion' = '2', 'endingVersion' = '2') */ WHERE id = 1"))
        .extracting(
            row -> RowMerger.retracts(GenericRowData.ofKind(row.getKind())) + " " + row.getField(0))
        .containsExactly("true 100", "false 107");
  }

  @Test
  void aGroupedStreamAddsItsOwnResultOnce() {
    create("total BIGINT", SUM);
    sql.run("INSERT INTO t VALUES (1, 100)");
    // Neither the declaration nor the query repeats the engine.
    streaming()
        .run(
            "CREATE TEMPORARY TABLE again (id INT PRIMARY KEY NOT ENFORCED, total BIGINT) "
                + SqlSession.with(warehouse.resolve("t")),
            "INSERT INTO again SELECT id, COUNT(*) FROM (VALUES (1), (1), (1), (2)) AS v(id) GROUP BY id");
    assertThat(rows()).containsExactlyInAnyOrder("1, 103", "2, 1");
  }

  @Test
  void aRetractionIsRefusedWithItsRemedy() throws IOException {
    create(
        "total INT", "'merge-engine' = 'aggregation', 'fields.total.aggregate-function' = 'max'");
    String[] events = {event("c", 1, null, 9), event("u", 1, 9, 4), event("d", 1, 4, null)};
    String insert = "INSERT INTO t SELECT * FROM changes";
    assertThatThrownBy(() -> withChanges(events).run(insert))
        .hasStackTraceContaining("'fields.total.ignore-retract' = 'true'");
    sql.run("ALTER TABLE t SET ('fields.total.ignore-retract' = 'true')");
    withChanges(events).run(insert);
    assertThat(rows()).containsExactly("1, 9");

    sql.run(
        "CREATE OR REPLACE TABLE t (id INT PRIMARY KEY NOT ENFORCED, total INT) WITH ('merge-engine' = 'first-row')");
    assertThatThrownBy(() -> withChanges(events).run(insert))
        .hasStackTraceContaining("'ignore-delete' = 'true'");
    withChanges(events)
        .run("INSERT INTO t /*+ OPTIONS('ignore-delete' = 'true') */ SELECT * FROM changes");
    sql.run("INSERT INTO t VALUES (1, 1), (2, 2), (2, 3)");
    assertThat(rows()).containsExactlyInAnyOrder("1, 9", "2, 2");
  }

  @Test
  void overflowAndBrokenRulesAreBadRows() {
    create("total DECIMAL(3, 1)", SUM + ", 'delta.constraints.credit' = 'total >= 0'");
    sql.run("INSERT INTO t VALUES (1, 90)");
    assertThatThrownBy(() -> sql.run("INSERT INTO t VALUES (1, 10)"))
        .hasStackTraceContaining(
            "`total` would be 90.0 + 10.0, which does not fit its type DECIMAL(3, 1)");
    Path dead = outside.resolve("dead");
    sql.run(
        "INSERT INTO t /*+ OPTIONS('sink.dead-letter-path' = %s) */ VALUES (1, 9), (1, 1), (1, -50), (1, -50), (1, 2)"
            .formatted(SqlSession.literal(dead)));
    assertThat(rows()).containsExactly("1, 51.0");
    assertThat(sql.query("SELECT record FROM " + SqlSession.name(dead)))
        .hasSize(2)
        .anyMatch(it -> it.contains("1.0"))
        .anyMatch(it -> it.contains("-50"));
  }

  @Test
  void theHalvesOfAnUpdateAreCheckedTogether() throws IOException {
    create("total INT", SUM + ", 'delta.constraints.stocked' = 'total BETWEEN 1 AND 10'");
    Path dead = outside.resolve("dead");
    withChanges(
            event("c", 1, null, 5),
            event("u", 1, 5, 7),
            event("c", 2, null, 1),
            event("c", 2, null, 5),
            event("u", 2, 5, 50))
        // The file gives the halves one by one, so a checkpoint could part them.
        .set("execution.checkpointing.interval", "365 d")
        .run(
            "INSERT INTO t /*+ OPTIONS('sink.dead-letter-path' = %s) */ SELECT * FROM changes"
                .formatted(SqlSession.literal(dead)));
    assertThat(rows()).containsExactlyInAnyOrder("1, 7", "2, 6");
    assertThat(sql.query("SELECT record FROM " + SqlSession.name(dead))).hasSize(2);
  }

  @Test
  void aCharKeyMatchesWithOrWithoutItsPaddingAndNewRowsTakeDefaults() {
    sql.run(
        "CREATE TABLE t (code STRING PRIMARY KEY NOT ENFORCED, total INT, note STRING) WITH ("
            + SUM
            + ")");
    StructType schema = latest("t").schema();
    StructType altered =
        StructType.of(
            StringLimits.with(schema.field(0), Map.of(List.of(), new StringLimit(4, true))),
            schema.field(1),
            schema.field(2).withMetadataText(StructField.CURRENT_DEFAULT, "'new'"));
    Transaction.on(latest("t"))
        .metadata(
            latest("t")
                .metadata()
                .withSchema(altered)
                .withProperty("delta.feature.allowColumnDefaults", "supported"))
        .commit();
    sql.run(
        "INSERT INTO t VALUES ('ab', 1, 'old')",
        "INSERT INTO t (code, total) VALUES (CAST('ab  ' AS STRING), 2), (CAST('c' AS STRING), 4)");
    assertThat(rows()).containsExactlyInAnyOrder("ab  , 3, old", "c   , 4, new");
  }

  @Test
  void severalSequenceFieldsOrderTheChangesAndNullIsLowest() {
    create("batch STRING, n INT, v STRING", "'sequence.field' = 'batch, n'");
    sql.run(
        "INSERT INTO t VALUES (1, 'a', 9, 'old'), (1, 'ab', 1, 'new'), (1, 'a', 10, 'old'), (2, NULL, 1, 'new'), (2, NULL, NULL, 'old'), (3, '', 1, 'old')",
        "INSERT INTO t VALUES (1, 'ab', NULL, 'old'), (3, '', 1, 'new'), (3, NULL, 2, 'old')");
    assertThat(sql.query("SELECT v FROM t")).containsExactly("new", "new", "new");
    assertRefused("INSERT INTO t (id, batch) VALUES (1, 'z')", "leaves out `n`");
  }

  @Test
  void aLateChangeCountsAsAnEarlierOne() {
    create("total INT, seen INT, city STRING, zip STRING", SUM + ", 'sequence.field' = 'seen'");
    sql.run(
        "INSERT INTO t VALUES (1, 1, 5, 'Oslo', NULL)",
        "INSERT INTO t VALUES (1, 2, 4, 'Rome', '00100')");
    assertThat(rows()).containsExactly("1, 3, 5, Oslo, 00100");
  }

  @Test
  void theEngineFollowsTheTableThroughItsChanges() {
    create("total INT, part STRING", SUM + ", 'delta.columnMapping.mode' = 'name'");
    sql.run(
        "INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'a')",
        "ALTER TABLE t RENAME COLUMN total TO amount",
        "UPDATE t SET amount = 10 WHERE id = 1",
        "CREATE TABLE u LIKE t",
        "INSERT INTO t SELECT * FROM t",
        "INSERT OVERWRITE u SELECT 1, amount, part FROM t");
    assertThat(rows()).containsExactlyInAnyOrder("1, 20, a", "2, 4, a");
    assertThat(sql.query("SELECT * FROM u")).containsExactly("1, 24, a");
    assertRefused("ALTER TABLE t DROP COLUMN amount", "fields.amount.aggregate-function");
    assertRefused("ALTER TABLE t RESET ('merge-engine')", "has no effect");
    assertRefused(
        "INSERT INTO t /*+ OPTIONS('merge-engine' = 'first-row') */ VALUES (1, 1, 'a')",
        "all writers must merge alike");
    assertRefused(
        "INSERT INTO t /*+ OPTIONS('sink.ordering-column' = 'amount') */ VALUES (1, 1, 'a')",
        "sequence.field");
  }

  @Test
  void aLargeOverwriteLeavesNoCopyOfItsChanges() throws IOException {
    create("total INT", SUM);
    sql.run(
        "CREATE TEMPORARY TABLE many (id INT) WITH ('connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '20000', 'rows-per-second' = '1000000', 'number-of-rows' = '20000')",
        "INSERT OVERWRITE t SELECT id, 2 FROM many");
    assertThat(sql.query("SELECT SUM(total) FROM t")).containsExactly("40000");
    try (Stream<Path> files = Files.list(warehouse.resolve("t"))) {
      assertThat(files.filter(Files::isRegularFile))
          .isNotEmpty()
          .allMatch(file -> file.toString().endsWith(".parquet"));
    }
  }

  @Test
  void whatAnEarlierReleaseStoredNowActs() {
    create("total INT", "'owner' = 'me'");
    Metadata stored =
        latest("t")
            .metadata()
            .withProperty("merge-engine", "aggregation")
            .withProperty("fields.total.aggregate-function", "rbm32");
    Transaction.on(latest("t")).metadata(stored).commit();
    assertThat(rows()).isEmpty();
    assertRefused("INSERT INTO t VALUES (1, 1)", "rbm32", "Use one of");
    sql.run(
        "ALTER TABLE t SET ('fields.total.aggregate-function' = 'sum')",
        "INSERT INTO t VALUES (1, 1), (1, 2)");
    assertThat(rows()).containsExactly("1, 3");
  }

  @Test
  void settingsThatCannotWorkAreRefusedAtCreation() {
    String partial = "'merge-engine' = 'partial-update', ";
    Map.ofEntries(
            Map.entry(
                "'merge-engine' = 'aggregate'",
                "Use one of [deduplicate, partial-update, aggregation, first-row]"),
            Map.entry("'merge_engine' = 'aggregation'", "Did you mean 'merge-engine'?"),
            Map.entry(
                SUM + ", 'fields.s.aggregate_function' = 'max'", "'fields.s.aggregate-function'?"),
            Map.entry("'fields.total.aggregate-function' = 'sum'", "has no effect"),
            Map.entry(SUM + ", 'fields.s.aggregate-function' = 'sum'", "needs a number"),
            Map.entry(SUM + ", 'fields.id.aggregate-function' = 'sum'", "not aggregated"),
            Map.entry(SUM + ", 'fields.nope.aggregate-function' = 'sum'", "`nope`"),
            Map.entry(SUM + ", 'fields.total.distinct' = 'true'", "no effect on the function sum"),
            Map.entry(partial + "'fields.total.aggregate-function' = 'sum'", "sequence group"),
            Map.entry(partial + "'fields.s.sequence-group' = 'id'", "primary key"),
            Map.entry(partial + "'fields.a.sequence-group' = 's'", "Use a number"),
            Map.entry("'merge-engine' = 'first-row', 'sequence.field' = 's'", "has no effect"),
            Map.entry("'sequence.field' = 's,'", "List the names"),
            Map.entry(
                "'sequence.field' = 's', 'sink.ordering-column' = 'total'", "different columns"))
        .forEach(
            (options, message) ->
                assertRefused(
                    "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, total INT, s STRING, a ARRAY<INT>) WITH ("
                        + options
                        + ")",
                    message));
    assertRefused("CREATE TABLE t (total INT) WITH (" + SUM + ")", "no primary key");
  }
}
