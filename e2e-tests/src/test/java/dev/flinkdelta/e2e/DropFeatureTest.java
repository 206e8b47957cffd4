package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.harness.Waits;
import dev.flinkdelta.table.DeltaTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DROP FEATURE and the turning on of row tracking, on tables that Spark made and goes on with. */
class DropFeatureTest {
  private static final String VERIFY_CHECKSUMS =
      "SET spark.databricks.delta.incremental.commit.verify = true";
  private static final List<String> FEATURES =
      List.of(
          "typeWidening",
          "deletionVectors",
          "columnMapping",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "inCommitTimestamp",
          "rowTracking",
          "domainMetadata",
          "checkConstraints");

  private final Flink flink = Flink.batch().set("parallelism.default", "1");
  @TempDir Path dir;

  @Test
  void dropsEveryFeatureAndKeepsTheRows() throws IOException {
    Path table = createWithEveryFeature();
    String rows = "SELECT *, _metadata.row_id AS rid FROM $t";
    List<String> withIds = spark(table, rows);
    List<String> before = Spark.read(table);
    long first = latest(table).version();

    for (String feature : FEATURES) {
      if (feature.equals("rowTracking")) {
        assertThat(spark(table, rows)).containsExactlyInAnyOrderElementsOf(withIds);
      }
      ours(table, "ALTER TABLE $t DROP FEATURE " + feature);
      assertThat(Protocols.features(latest(table).protocol())).doesNotContain(feature);
    }

    Snapshot dropped = latest(table);
    assertThat(dropped.protocol().minReaderVersion()).isEqualTo(1);
    assertThat(dropped.files().toList()).allMatch(file -> file.baseRowId() == null);
    assertThat(Kernel.read(table)).containsExactlyInAnyOrderElementsOf(before);
    assertThat(spark(table, "INSERT INTO $t VALUES (9, 9, 'x')", "SELECT * FROM $t WHERE id < 9"))
        .containsExactlyInAnyOrderElementsOf(before);
    assertThat(flink.sql("SELECT * FROM " + Spark.name(table) + " VERSION AS OF " + first))
        .containsExactlyInAnyOrderElementsOf(before);

    long protectedBefore = TableProperties.PROTECTED_BEFORE_VERSION.get(dropped.metadata());
    assertThat(dropped.log().commit(protectedBefore).info().operationParameters())
        .containsEntry("featureName", "vacuumProtocolCheck");
    assertThat(dropped.log().history().checkpointVersions())
        .contains(protectedBefore - 3, protectedBefore - 2, protectedBefore - 1, protectedBefore);
    // A clean-up that would end among the protected versions deletes nothing.
    Instant among = Instant.ofEpochMilli(dropped.log().history().timestampOf(protectedBefore - 1));
    assertThat(LogCleaner.clean(dropped, among, Duration.ZERO).files()).isZero();

    String dropProtection = "ALTER TABLE $t DROP FEATURE checkpointProtection TRUNCATE HISTORY";
    assertThatThrownBy(() -> ours(table, dropProtection)).hasMessageContaining("24 hours");
    ours(
        table,
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.dropFeatureTruncateHistory.retentionDuration' = '0 hours')");
    ours(table, dropProtection);
    assertThat(latest(table).protocol()).isEqualTo(Protocols.DEFAULT);
    assertThat(spark(table, "DELETE FROM $t WHERE id = 9", "SELECT * FROM $t"))
        .containsExactlyInAnyOrderElementsOf(before);
  }

  @Test
  @Tag("slow")
  void leavesTheProtocolAndPropertiesThatSparkLeaves() throws IOException {
    Path table = createWithEveryFeature();
    Path theirs = dir.resolve("theirs");
    FileUtils.copy(
        new org.apache.flink.core.fs.Path(table.toUri()),
        new org.apache.flink.core.fs.Path(theirs.toUri()),
        false);
    // Spark takes several seconds for each feature of readers. -Dfeatures=all tries those too.
    boolean all = "all".equals(System.getProperty("features"));
    for (String feature : all ? FEATURES : FEATURES.subList(4, FEATURES.size())) {
      ours(table, "ALTER TABLE $t DROP FEATURE " + feature);
      Spark.sql("ALTER TABLE " + Spark.name(theirs) + " DROP FEATURE " + feature);
      assertThat(latest(table).protocol()).as(feature).isEqualTo(latest(theirs).protocol());
      assertThat(comparable(table)).as(feature).isEqualTo(comparable(theirs));
    }
  }

  @Test
  void truncatingHistoryTakesTwoRunsAndLeavesNoProtection() {
    Path table = dir.resolve("t");
    ours(table, "CREATE TABLE $t (id INT) WITH ('delta.enableDeletionVectors' = 'true')");
    ours(table, "INSERT INTO $t VALUES (1), (2)");
    ours(table, "DELETE FROM $t WHERE id = 1");
    DeltaTable handle = DeltaTable.forPath(flink.env(), table.toString());

    assertThatThrownBy(() -> handle.dropFeatureSupport("deletionVectors", true))
        .hasMessageContaining("its history does");
    assertThatThrownBy(() -> handle.dropFeatureSupport("deletionVectors", true))
        .hasMessageContaining("still in the log");
    ours(
        table,
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.dropFeatureTruncateHistory.retentionDuration' = '0 hours')");
    handle.dropFeatureSupport("deletionVectors", true);

    assertThat(latest(table).protocol()).isEqualTo(Protocols.DEFAULT);
    assertThat(Kernel.read(table)).containsExactly("{\"id\":2}");
    handle.addFeatureSupport("rowTracking");
    Map<String, String> refusals =
        Map.of(
            "domainMetadata", "[rowTracking] need it",
            "`rowTracking` TRUNCATE HISTORY", "Leave out TRUNCATE HISTORY",
            "'appendOnly'", "no way to drop",
            "deletionVectors", "no such feature",
            "'delta.enableRowTracking'", "names a table property");
    long version = latest(table).version();
    refusals.forEach(
        (rest, cause) ->
            assertThatThrownBy(() -> ours(table, "ALTER TABLE $t DROP FEATURE " + rest))
                .hasMessageContaining(cause)
                .hasMessageContaining(table.toString()));
    assertThat(latest(table).version()).isEqualTo(version);
  }

  @Test
  void aClusteredTableKeepsItsClusteringWithoutColumnMapping() {
    Path table = dir.resolve("t");
    ours(
        table,
        "CREATE TABLE $t (id INT, v STRING) USING delta CLUSTER BY (id) TBLPROPERTIES ('delta.columnMapping.mode' = 'name')");
    ours(table, "INSERT INTO $t VALUES (1, 'a')");
    ours(table, "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'none')");
    assertThat(spark(table, "DESCRIBE DETAIL $t").get(0))
        .contains("\"clusteringColumns\":[\"id\"]");
    assertThat(Kernel.read(table)).containsExactly("{\"id\":1,\"v\":\"a\"}");
  }

  @Test
  @Tag("slow")
  void streamsCarryOnThroughChangesOfTheProtocol() throws Exception {
    Flink streams =
        Flink.streaming().set("table.dml-sync", "false").set("parallelism.default", "1");
    Path feed = dir.resolve("feed");
    Path middle = dir.resolve("middle");
    Path keyed = dir.resolve("keyed");
    ours(feed, "CREATE TABLE $t (id INT NOT NULL, v STRING)");
    ours(
        middle,
        "CREATE TABLE $t (id INT NOT NULL, v STRING) WITH ('delta.enableDeletionVectors' = 'true', 'delta.checkpointPolicy' = 'v2', 'delta.enableInCommitTimestamps' = 'true', 'delta.enableRowTracking' = 'true', 'delta.columnMapping.mode' = 'name')");
    ours(keyed, "CREATE TABLE $t (id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED)");
    String copy =
        "INSERT INTO %s SELECT * FROM %s /*+ OPTIONS('mode' = 'streaming', 'updateCheckIntervalMillis' = '50') */";
    TableResult reader = streams.start(copy.formatted(Spark.name(keyed), Spark.name(middle)));
    // A source in the failing sink's task could miss an event, which Flink would give as the cause.
    streams.set("pipeline.operator-chaining.enabled", "false");
    TableResult writer = streams.start(copy.formatted(Spark.name(middle), Spark.name(feed)));
    try {
      ours(feed, "INSERT INTO $t VALUES (1, 'a'), (2, 'a'), (3, 'a')");
      Waits.awaitRows(latest(keyed).table(), 3);
      ours(keyed, "ALTER TABLE $t SET ('delta.enableRowTracking' = 'true')");
      String ids = "SELECT id, _metadata.row_id AS rid FROM $t WHERE id < 4";
      List<String> given = spark(keyed, ids);
      for (String feature :
          List.of("deletionVectors", "v2Checkpoint", "inCommitTimestamp", "rowTracking")) {
        ours(middle, "ALTER TABLE $t DROP FEATURE " + feature);
      }
      ours(feed, "INSERT INTO $t VALUES (2, 'b'), (4, 'b')");
      Waits.awaitRows(latest(keyed).table(), 4);
      assertThat(spark(keyed, ids)).hasSize(3).containsExactlyInAnyOrderElementsOf(given);

      ours(keyed, "ALTER TABLE $t DROP FEATURE rowTracking");
      ours(feed, "INSERT INTO $t VALUES (1, 'c'), (5, 'c')");
      Waits.awaitRows(latest(keyed).table(), 5);
      assertThat(latest(keyed).files().toList()).allMatch(file -> file.baseRowId() == null);

      // The files now name their columns otherwise, which neither job can follow.
      ours(middle, "ALTER TABLE $t DROP FEATURE columnMapping");
      ours(feed, "INSERT INTO $t VALUES (6, 'd')");
      assertThatThrownBy(() -> reader.await(60, TimeUnit.SECONDS))
          .hasStackTraceContaining("column mapping was turned off");
      assertThatThrownBy(() -> writer.await(60, TimeUnit.SECONDS))
          .hasStackTraceContaining("column mapping was turned off");
      assertThat(Spark.read(middle)).hasSize(7);
    } finally {
      for (TableResult job : List.of(writer, reader)) {
        JobClient client = job.getJobClient().orElseThrow();
        if (!client.getJobExecutionResult().isDone()) {
          client.cancel().exceptionally(ended -> null).get();
        }
      }
    }
  }

  @Test
  void sparkReadsStableIdsAfterOurBackfill() throws IOException {
    Path table = dir.resolve("t");
    spark(
        table,
        "SET spark.databricks.delta.stats.collect = false",
        "CREATE TABLE $t USING delta PARTITIONED BY (p) AS SELECT id, 'a' AS v, id % 2 AS p FROM range(0, 6, 1, 1)");
    ours(table, "ALTER TABLE $t SET TBLPROPERTIES ('delta.enableRowTracking' = 'true')");
    String ids = "SELECT id, _metadata.row_id AS rid FROM $t";
    List<String> given = spark(table, ids);
    assertThat(given.stream().map(row -> Json.parse(row).path("rid").asLong(-1)))
        .containsExactlyInAnyOrder(0L, 1L, 2L, 3L, 4L, 5L);
    ours(table, "UPDATE $t SET v = 'b' WHERE id = 1");
    assertThat(spark(table, "UPDATE $t SET v = 'c' WHERE id = 2", ids))
        .containsExactlyInAnyOrderElementsOf(given);

    // Spark does check our checksums: a wrong one stops it.
    ours(table, "ALTER TABLE $t SET TBLPROPERTIES ('team' = 'a')");
    Path checksum = table.resolve("_delta_log/%020d.crc".formatted(latest(table).version()));
    Files.writeString(
        checksum,
        Files.readString(checksum).replace("\"tableSizeBytes\":", "\"tableSizeBytes\":1"));
    assertThatThrownBy(() -> spark(table, "DELETE FROM $t"))
        .hasMessageContaining("Table size (bytes)");
  }

  private Path createWithEveryFeature() {
    Path table = dir.resolve("t");
    String properties =
        Stream.of(
                "enableTypeWidening=true",
                "enableDeletionVectors=true",
                "columnMapping.mode=name",
                "checkpointPolicy=v2",
                "feature.vacuumProtocolCheck=supported",
                "enableInCommitTimestamps=true",
                "enableRowTracking=true",
                "feature.checkConstraints=supported")
            .map(entry -> "'delta." + entry.replace("=", "' = '") + "'")
            .collect(Collectors.joining(", "));
    spark(
        table,
        "CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES ("
            + properties
            + ") AS SELECT id, CAST(id AS INT) AS old, CAST(id % 2 AS STRING) AS p FROM range(0, 4, 1, 1)",
        "ALTER TABLE $t RENAME COLUMN old TO n",
        "ALTER TABLE $t ALTER COLUMN n TYPE DECIMAL(12, 2)",
        "INSERT INTO $t SELECT id, id, 'wide' FROM range(4, 7, 1, 1)",
        "DELETE FROM $t WHERE id = 5");
    return table;
  }

  private static List<Object> comparable(Path table) {
    Snapshot snapshot = latest(table);
    Map<String, String> properties = new TreeMap<>(snapshot.metadata().configuration());
    properties.replace(TableProperties.PROTECTED_BEFORE_VERSION.key(), "some version");
    return List.of(
        properties,
        snapshot.schema(),
        snapshot.domains().stream().map(DomainMetadata::domain).toList());
  }

  private void ours(Path table, String statement) {
    flink.sql(statement.replace("$t", Spark.name(table)));
  }

  private static List<String> spark(Path table, String... statements) {
    return Spark.sql(
        Stream.concat(Stream.of(VERIFY_CHECKSUMS), Stream.of(statements))
            .map(sql -> sql.replace("$t", Spark.name(table)))
            .toArray(String[]::new));
  }

  private static Snapshot latest(Path table) {
    return TableRef.of(table.toString()).log().latest();
  }
}
