package dev.flinkdelta.table.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Properties and options that other engines and connectors bring. */
class ForeignPropertiesTest extends CatalogTestBase {
  @Test
  void whatATableStoresIsCarriedAlongAndNeverChecked() {
    Map<String, String> stored =
        Map.of(
            "delta.isolationLevel",
            "WriteSerializable",
            "delta.future",
            "x",
            "delta.parquet.compression.codec",
            "brotli",
            "merge-engine",
            "partial-update",
            "sink.rolling",
            "1",
            "location",
            "Paris",
            "owner",
            "me");
    sql.run("CREATE TABLE t (id INT, v INT)");
    Transaction.on(latest("t")).metadata(latest("t").metadata().withConfiguration(stored)).commit();
    sql.run(
        "INSERT INTO t VALUES (1, 1), (2, 2)",
        "UPDATE t SET v = 5 WHERE id = 1",
        "ALTER TABLE t ADD COLUMNS (w INT)",
        "ALTER TABLE t SET ('owner' = 'me')",
        "CREATE TABLE u LIKE t");
    assertThat(sql.query("SELECT id, v FROM t")).containsExactlyInAnyOrder("1, 5", "2, 2");
    assertThat(latest("t").metadata().configuration()).isEqualTo(stored);
    assertThat(latest("u").metadata().configuration()).containsOnlyKeys("owner");
    sql.run("ALTER TABLE t RESET ('merge-engine', 'delta.future')");
    assertThat(latest("t").metadata().configuration())
        .doesNotContainKeys("merge-engine", "delta.future");
  }

  @Test
  void whatTheProtocolManagesCannotBeEdited() {
    sql.run(
        "CREATE TABLE t (id INT) WITH ('delta.enableRowTracking' = 'true', 'delta.columnMapping.mode' = 'name')",
        "ALTER TABLE t SET ('delta.enableInCommitTimestamps' = 'true')");
    for (String change :
        List.of(
            "SET TBLPROPERTIES ('delta.rowTrackingSuspended' = 'true')",
            "SET TBLPROPERTIES ('delta.rowtracking.materializedRowIdColumnName' = 'x')",
            "SET TBLPROPERTIES ('delta.requireCheckpointProtectionBeforeVersion' = '1')",
            "RESET ('delta.inCommitTimestampEnablementVersion')",
            "UNSET TBLPROPERTIES ('delta.columnMapping.maxColumnId')")) {
      assertRefused("ALTER TABLE t " + change, "managed by the Delta protocol");
    }
    assertRefused("ALTER TABLE t RESET ('delta.feature.rowTracking')", "DROP FEATURE");

    assertThat(latest("t").version()).isEqualTo(1);
  }

  @Test
  void aRowTrackedVersionIsRestoredAfterAReplace() {
    sql.run(
        "CREATE TABLE t (id INT) WITH ('delta.enableRowTracking' = 'true')",
        "INSERT INTO t VALUES (1)");
    Snapshot tracked = latest("t");
    sql.run("CREATE OR REPLACE TABLE t (name STRING)", "RESTORE TABLE t TO VERSION AS OF 1");
    assertThat(latest("t").metadata()).isEqualTo(tracked.metadata());
    assertThat(latest("t").files().toList())
        .singleElement()
        .extracting(AddFile::baseRowId)
        .isEqualTo(0L);
  }

  @Test
  void clusteringColumnsAlwaysHaveStatisticsAndTheTableNoPartitions() {
    sql.run(
        "CREATE TABLE t (a INT, b INT, c INT) WITH ('delta.feature.clustering' = 'supported', 'delta.dataSkippingNumIndexedCols' = '1')");
    Transaction.on(latest("t"))
        .add(
            new DomainMetadata(
                DomainMetadata.CLUSTERING, "{\"clusteringColumns\":[[\"b\"]]}", false))
        .commit();
    for (String write :
        List.of(
            "INSERT INTO t VALUES (1, 2, 3)",
            "INSERT OVERWRITE t VALUES (1, 2, 3)",
            "UPDATE t SET c = 4",
            "INSERT INTO t VALUES (1, 2, 3)",
            "OPTIMIZE t")) {
      sql.run(write);
      assertThat(latest("t").files().toList())
          .as(write)
          .isNotEmpty()
          .allSatisfy(file -> assertThat(file.stats()).contains("\"minValues\":{\"a\":1,\"b\":2}"));
    }
    assertRefused("CREATE OR REPLACE TABLE t (a INT, b INT) PARTITIONED BY (b)", "clustered");
    assertThatThrownBy(
            () -> sql.run("CREATE OR REPLACE TABLE t PARTITIONED BY (b) AS SELECT 1 a, 2 b"))
        .hasStackTraceContaining("a clustered table cannot be partitioned");
  }

  @Test
  void anotherConnectorsOptionHoldsOrIsRefused() {
    sql.run("CREATE TABLE t (id INT, ts INT)");
    Map.of(
            "'fields.ts.nested-key' = 'a'", "merge engines",
            "'precombine.field' = 'ts'", "sink.ordering-column",
            "'record-level.expire-time' = '7 d'", "DELETE",
            "'write.mode' = 'upsert'", "PRIMARY KEY",
            "'write.upsert.enabled' = 'true'", "PRIMARY KEY",
            "'primary-key' = 'id'", "PRIMARY KEY",
            "'partitions' = 'ts'", "PARTITIONED BY")
        .forEach(
            (option, advice) -> {
              assertRefused(
                  "CREATE TABLE u (id INT, ts INT) WITH (" + option + ")", option, advice);
              assertRefused("ALTER TABLE t SET (" + option + ")", option, advice);
              assertRefused("SELECT * FROM t /*+ OPTIONS(" + option + ") */", advice);
            });
    assertRefused("CREATE TABLE u WITH ('write.mode' = 'upsert') AS SELECT 1 id", "PRIMARY KEY");
    assertRefused(
        "CREATE TABLE u (id INT PRIMARY KEY) WITH ('write.mode' = 'append')", "PRIMARY KEY");
    sql.run(
        "ALTER TABLE t SET ('write.mode' = 'append', 'bucket' = '2')",
        "CREATE TABLE k (id INT PRIMARY KEY, ts INT) WITH ('write.mode' = 'upsert', 'bucket' = '4', 'merge-engine' = 'deduplicate',"
            + " 'sequence.field' = 'ts', 'sink.ordering-column' = 'ts')",
        "INSERT INTO k VALUES (1, 2), (1, 1)");
    assertThat(sql.query("SELECT * FROM k")).containsExactly("1, 2");
  }

  @Test
  void aDeclarationThatAnEarlierReleaseKeptStillOpens() throws IOException {
    sql.run(
        "CREATE TABLE a (id INT, v INT) WITH ('table-path' = '" + outside + "')",
        "CREATE TABLE b (id INT) WITH ('table-path' = '" + outside + "', 'colour' = 'red')");
    try (Stream<Path> files = Files.walk(warehouse.resolve("b"))) {
      Path entry = files.filter(Files::isRegularFile).findFirst().orElseThrow();
      Files.writeString(entry, Files.readString(entry).replace("colour", "merge-engine"));
      assertThat(entry).content().contains("merge-engine");
    }
    assertThat(sql.query("SELECT COUNT(*) FROM b")).containsExactly("0");
  }
}
