package dev.flinkdelta.table.internal.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InsertTest extends CatalogTestBase {
  private void fill(String properties) {
    sql.run(
        "CREATE TABLE t (id INT, d DATE, p STRING) PARTITIONED BY (d, p)" + properties,
        "INSERT INTO t VALUES (1, DATE '2024-01-01', 'a'), (2, DATE '2024-01-01', 'a'),"
            + " (3, DATE '2024-01-01', CAST(NULL AS STRING)), (4, DATE '2024-01-02', 'a')");
  }

  private List<Object> ids() {
    return sql.rows("SELECT id FROM t").stream().map(row -> row.getField(0)).sorted().toList();
  }

  private CommitInfo lastCommit() {
    Snapshot latest = latest("t");
    return latest.log().commit(latest.version()).info();
  }

  /** Declares the catalog's table again, with other columns and options. */
  private String declare(String columns, String... options) {
    return "CREATE TEMPORARY TABLE other "
        + columns
        + " "
        + SqlSession.with(warehouse.resolve("t"), options);
  }

  @Test
  void aStreamingInsertCreatesTheTableWithItsOwnParallelism() {
    SqlSession.streaming()
        .set("execution.checkpointing.interval", "365 d")
        .run(
            declare("(id INT, s STRING)", "sink.parallelism", "3"),
            "INSERT INTO other VALUES (1, 'a'), (2, 'b'), (3, 'c')");

    assertThat(ids()).containsExactly(1, 2, 3);
    assertThat(latest("t").files().toList()).hasSize(3);
    assertThat(lastCommit().operation()).isEqualTo("STREAMING UPDATE");
  }

  @Test
  void anOverwriteReplacesTheWholeTableAndAnEmptyOneEmptiesIt() {
    fill("");
    sql.run("INSERT OVERWRITE t SELECT id + 10, d, p FROM t WHERE id = 4");
    assertThat(ids()).containsExactly(14);
    assertThat(lastCommit().operationParameters()).containsEntry("mode", "Overwrite");
    assertThat(lastCommit().operationMetrics())
        .containsEntry("numOutputRows", "1")
        .containsEntry("numRemovedFiles", "3");

    sql.run("INSERT OVERWRITE t SELECT * FROM t WHERE FALSE");
    assertThat(latest("t").files().toList()).isEmpty();
  }

  @Test
  void aStaticPartitionIsReplacedWithAllBelowIt() {
    fill("");
    sql.run("INSERT OVERWRITE t PARTITION (d = '2024-01-01') VALUES (5, 'z')");
    assertThat(ids()).containsExactly(4, 5);

    sql.run(
        "INSERT OVERWRITE t PARTITION (d = '2024-01-02', p = 'a') SELECT id FROM t WHERE id > 99");
    assertThat(ids()).containsExactly(5);
  }

  @Test
  void aDynamicOverwriteReplacesOnlyThePartitionsThatGetRows() {
    fill("");
    sql.run(
        "INSERT OVERWRITE t /*+ OPTIONS('partitionOverwriteMode' = 'dynamic') */"
            + " VALUES (5, DATE '2024-01-01', CAST(NULL AS STRING)), (6, DATE '2024-01-03', 'a')");

    assertThat(ids()).containsExactly(1, 2, 4, 5, 6);
  }

  @Test
  void replaceWhereTakesPartitionsOrSingleRowsAndRefusesRowsOutsideIt() {
    fill(" WITH ('delta.enableChangeDataFeed' = 'true')");
    String insert =
        "INSERT OVERWRITE t /*+ OPTIONS('replaceWhere' = '%s') */ VALUES (%d, DATE '2024-01-02', 'b')";
    sql.run(insert.formatted("d >= ''2024-01-02''", 5));
    assertThat(ids()).containsExactly(1, 2, 3, 5);

    sql.run(insert.formatted("id % 2 = 0 AND p IS NOT NULL", 6));
    assertThat(ids()).containsExactly(1, 3, 5, 6);
    assertThat(
            sql.rows(
                "SELECT id, _change_type FROM `t$changes` /*+ OPTIONS('startingVersion' = '3') */"))
        .extracting(row -> row.getField(0) + " " + row.getField(1))
        .containsExactlyInAnyOrder("2 delete", "6 insert");

    assertThatThrownBy(() -> sql.run(insert.formatted("id < 0", 7)))
        .hasStackTraceContaining("violates 'replaceWhere' (id < 0)");
    assertThat(latest("t").version()).isEqualTo(3);
  }

  @Test
  void overwriteSchemaReplacesColumnsAndPartitioningInOneCommit() {
    fill(" WITH ('delta.columnMapping.mode' = 'name')");
    String id = latest("t").metadata().id();
    sql.run(declare("(id STRING, x INT) PARTITIONED BY (x)"));
    assertRefused("INSERT OVERWRITE other VALUES ('a', 1)", "partitions by [x]");
    sql.run("INSERT OVERWRITE other /*+ OPTIONS('overwriteSchema' = 'true') */ VALUES ('a', 1)");

    assertThat(ids()).containsExactly("a");
    assertThat(latest("t").version()).isEqualTo(2);
    assertThat(latest("t").metadata().id()).isEqualTo(id);
    assertThat(latest("t").metadata().partitionColumns()).containsExactly("x");
  }

  @Test
  void overwritesThatCannotWorkAreRefusedBeforeTheyRun() {
    sql.run("CREATE TABLE t (id INT) WITH ('delta.appendOnly' = 'true')");
    assertRefused("INSERT OVERWRITE t VALUES (1)", "append-only");
    assertRefused(
        "INSERT OVERWRITE t /*+ OPTIONS('replaceWhere' = 'id = 1', 'overwriteSchema' = 'true') */ VALUES (1)",
        "'overwriteSchema'");
    assertThatThrownBy(
            () ->
                SqlSession.streaming()
                    .withCatalog(warehouse)
                    .run("INSERT OVERWRITE t SELECT * FROM t"))
        .hasStackTraceContaining("an input that never ends");
  }

  @Test
  void anOverwriteNeverRemovesRowsThatArrivedWhileItRan() {
    sql.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    AddFile file = latest("t").files().toList().get(0);
    Transaction.on(latest("t")).add(file.remove(0, true)).commit();
    AtomicBoolean first = new AtomicBoolean(true);
    String path =
        FaultyStorage.at(
            warehouse.resolve("t"),
            (call, location) -> {
              if (call == FaultyStorage.Call.CREATE && first.getAndSet(false)) {
                Transaction.on(latest("t")).add(file).commit();
              }
            });
    sql.run(
        "CREATE TEMPORARY TABLE raced (id INT) WITH ('connector' = 'delta', 'table-path' = '"
            + path
            + "')");

    assertThatThrownBy(() -> sql.run("INSERT OVERWRITE raced VALUES (2)"))
        .hasStackTraceContaining("may hold rows that this operation should have read");
    assertThat(ids()).containsExactly(1);
  }

  @Test
  void aColumnLeftOutOfTheListTakesItsDefaultButAnExplicitNullStays() {
    sql.run("CREATE TABLE t (twice AS id * 2, id INT, state STRING)");
    Snapshot plain = latest("t");
    Transaction.on(plain)
        .metadata(
            plain
                .metadata()
                .withSchema(
                    Types.mapFields(
                        plain.schema(),
                        f ->
                            f.name().equals("state")
                                ? f.withMetadataText(StructField.CURRENT_DEFAULT, "'new'")
                                : f)))
        .commit();
    sql.run(
        "INSERT INTO t (id) VALUES (1)",
        "INSERT INTO t (id, state) VALUES (2, CAST(NULL AS STRING))");

    assertThat(sql.rows("SELECT id, state FROM t"))
        .extracting(row -> row.getField(0) + " " + row.getField(1))
        .containsExactlyInAnyOrder("1 new", "2 null");
  }

  @Test
  void optionsForOverwritesMakeNoInsertIntoReplaceAnything() {
    fill("");
    int before = ids().size();

    sql.run(
        "INSERT INTO t /*+ OPTIONS('replaceWhere' = 'id > 0', 'overwriteSchema' = 'true') */"
            + " VALUES (9, DATE '2024-01-02', 'a')");

    assertThat(ids()).hasSize(before + 1).contains(9);
  }

  @Test
  void sparksSessionSettingMakesOverwritesDynamicUnlessAnOptionSaysOtherwise() {
    fill("");
    sql.set("spark.sql.sources.partitionOverwriteMode", "dynamic");
    String insert = "INSERT OVERWRITE t %s VALUES (%d, DATE '2024-01-02', 'a')";

    sql.run(insert.formatted("", 5));
    assertThat(ids()).containsExactly(1, 2, 3, 5);
    sql.run(insert.formatted("/*+ OPTIONS('partitionOverwriteMode' = 'static') */", 6));
    assertThat(ids()).containsExactly(6);
  }

  @Test
  void aDynamicOverwriteByNoRowsEmptiesATableWithoutPartitions() {
    ModelTable.create(warehouse.resolve("t")).append(ModelTable.ids(0, 2));
    sql.run(
        "INSERT OVERWRITE t /*+ OPTIONS('partitionOverwriteMode' = 'dynamic') */ SELECT * FROM t WHERE FALSE");

    assertThat(latest("t").files().toList()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'partitionOverwriteMode' = 'dynamic'",
        "'replaceWhere' = 'hour(ts) = 9'",
        "'replaceWhere' = 'hour(ts) = 9 AND id > 0'"
      })
  void anOverwriteReadsOldPartitionTimesInTheSessionsZoneAsAQueryDoes(String option) {
    StructType schema =
        StructType.of(
            new StructField("id", PrimitiveType.INTEGER, true),
            new StructField("ts", PrimitiveType.TIMESTAMP, true));
    ModelTable table = new ModelTable(warehouse.resolve("t"), schema, List.of("ts"));
    AddFile file = table.append(List.of(ModelTable.row(1, 0L))).files().get(0);
    table.commit("DELETE", List.of(file.remove(0, true)));
    table.commit(
        "WRITE",
        List.of(
            AddFile.of(file.path(), Map.of("ts", "2024-01-01 09:00:00"), file.size(), 0, null)));

    sql.set("table.local-time-zone", "Asia/Kathmandu")
        .run("INSERT OVERWRITE t /*+ OPTIONS(" + option + ") */ SELECT id + 1, ts FROM t");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("2, 2024-01-01T03:15:00Z");
  }

  @Test
  void overwriteSchemaKeepsTheTablesOptions() {
    sql.run(
        "CREATE TABLE t (id INT) WITH ('userMetadata' = 'nightly')",
        declare("(name STRING)", "overwriteSchema", "true"),
        "INSERT OVERWRITE other VALUES ('a')");

    assertThat(sql.query("SHOW CREATE TABLE t").get(0)).contains("`name`", "'nightly'");
  }
}
