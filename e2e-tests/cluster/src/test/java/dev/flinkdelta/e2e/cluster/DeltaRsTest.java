package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Commands;
import dev.flinkdelta.e2e.cluster.harness.Distribution;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** delta-rs reads the tables that we write, and we read those that it writes. */
class DeltaRsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<String, String> FEATURES =
      Map.of(
          "plain", "'delta.enableChangeDataFeed' = 'false'",
          "feed", "'delta.enableChangeDataFeed' = 'true'",
          "vectors", "'delta.enableDeletionVectors' = 'true'",
          "mapped", "'delta.columnMapping.mode' = 'name'",
          "v2", "'delta.checkpointPolicy' = 'v2'");
  // Version 4 gets a checkpoint, and version 5 is the OPTIMIZE.
  private static final String LIFE =
      """
      CREATE TABLE our_%1$s (id INT, name STRING) WITH ('delta.checkpointInterval' = '4', %2$s);
      INSERT INTO our_%1$s VALUES (1, 'old'), (2, 'old'), (3, 'old');
      INSERT INTO our_%1$s VALUES (4, 'old'), (5, 'old');
      UPDATE our_%1$s SET name = 'new' WHERE id = 2;
      DELETE FROM our_%1$s WHERE id = 4;
      OPTIMIZE our_%1$s;
      """;
  private static final String AFTER_LIFE =
      """
      {"id":1,"name":"old"} {"id":2,"name":"new"} {"id":3,"name":"old"} {"id":5,"name":"old"}""";

  private static Path warehouse;
  private static List<JsonNode> readByUs;

  /** Each side runs once, since most of its time is its start. */
  @BeforeAll
  static void writeTables() throws Exception {
    warehouse = Checkout.serverFolder("delta-rs");
    deltaRs("write", "");
    // It stores a partition's timestamp in UTC without saying so, and only those need UTC here.
    String script =
        """
        SET 'table.local-time-zone' = 'UTC';
        SELECT 'their_parts' AS origin, * FROM their_parts;
        CREATE TABLE flat AS SELECT * FROM their_parts;
        SET 'table.local-time-zone' = 'Asia/Kolkata';
        SELECT 'their_types' AS origin, * FROM their_types;
        SELECT 'their_life' AS origin, * FROM their_life;
        CREATE TABLE our_types AS SELECT * FROM their_types;
        CREATE TABLE our_parts PARTITIONED BY (word, born, cents, flag, big, instant, wall)
        AS SELECT * FROM flat;
        INSERT INTO their_life VALUES (6, 'ours');
        CALL sys.checkpoint('default.their_life');
        CALL sys.checkpoint('default.our_parts');
        CREATE TABLE our_upserts (id INT PRIMARY KEY NOT ENFORCED, name STRING);
        INSERT INTO our_upserts VALUES (1, 'old'), (2, 'old'), (3, 'old');
        INSERT INTO our_upserts VALUES (2, 'new'), (5, 'old');
        CREATE TEMPORARY VIEW digits AS SELECT * FROM (VALUES 0, 1, 2, 3, 4, 5, 6, 7, 8, 9) t (d);
        CREATE TEMPORARY VIEW numbers AS SELECT CAST(((a.d * 10 + b.d) * 10 + c.d) * 10 + e.d AS BIGINT) AS n
        FROM digits a, digits b, digits c, digits e WHERE a.d < 3;
        CREATE TABLE our_packed WITH ('delta.parquet.compression.codec' = 'zstd', 'parquet.bloom.filter.columns' = 'code')
        AS SELECT n, CAST(-n AS INT) AS small, MD5(CAST(n AS STRING)) AS code, 'https://example.com/' || MD5(CAST(n AS STRING)) AS url,
          CASE WHEN MOD(n, 7) > 0 THEN 3 * n END AS gappy, CASE WHEN MOD(n, 5) > 0 THEN '/' || MD5(CAST(n AS STRING)) END AS page FROM numbers;
        SELECT 'our_packed' AS origin, * FROM our_packed;
        CALL sys.reset_consumer('default.their_life', 'billing');
        """
            + FEATURES.entrySet().stream()
                .map(feature -> LIFE.formatted(feature.getKey(), feature.getValue()))
                .collect(Collectors.joining());
    readByUs =
        rows(
            Distribution.run(warehouse, Map.of(), "sql", "--format=json", "-w", ".", "-e", script)
                .success());
  }

  @ParameterizedTest
  @ValueSource(strings = {"their_types", "their_parts"})
  void weReadItsTypesAndPartitions(String table) throws Exception {
    assertThat(readByUs(table)).containsExactlyInAnyOrderElementsOf(wentInto(table));
  }

  @Test
  void weReadItsCheckpointAndItReadsWhatWeAdd() throws Exception {
    assertThat(readByUs("their_life")).containsExactlyInAnyOrderElementsOf(rows(AFTER_LIFE));
    assertThat(deltaRs("query", "their_life", "5"))
        .containsExactlyInAnyOrderElementsOf(rows(AFTER_LIFE + "{\"id\":6,\"name\":\"ours\"}"));
  }

  @ParameterizedTest
  @CsvSource({"query,types", "arrow,types", "query,parts", "arrow,parts"})
  void itReadsOurTypesAndPartitions(String reader, String table) throws Exception {
    assertThat(deltaRs(reader, "our_" + table, "latest"))
        .containsExactlyInAnyOrderElementsOf(wentInto("their_" + table));
  }

  @Test
  void ourStatisticsHideNoValueFromIt() throws Exception {
    assertThat(deltaRs("find", "our_types"))
        .isNotEmpty()
        .allMatch(lookUp -> lookUp.get("found").asBoolean());
  }

  @ParameterizedTest
  @CsvSource({"query,plain", "arrow,plain", "query,vectors", "query,mapped", "query,v2"})
  void itReadsOurCheckpointBeforeAndAfterOptimize(String reader, String feature) throws Exception {
    String table = "our_" + feature;
    for (int version = 0; version < 4; version++) {
      Files.deleteIfExists(warehouse.resolve("%s/_delta_log/%020d.json".formatted(table, version)));
    }
    for (String version : List.of("4", "5")) {
      assertThat(deltaRs(reader, table, version))
          .as("version %s", version)
          .containsExactlyInAnyOrderElementsOf(rows(AFTER_LIFE));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"query", "arrow"})
  void itReadsOurDeltaEncodings(String reader) throws Exception {
    assertThat(Set.copyOf(deltaRs(reader, "our_packed", "latest")))
        .hasSize(3000)
        .isEqualTo(Set.copyOf(readByUs("our_packed")));
  }

  @Test
  void itReadsOurUpserts() throws Exception {
    assertThat(deltaRs("query", "our_upserts", "latest"))
        .containsExactlyInAnyOrderElementsOf(rows(AFTER_LIFE));
  }

  @Test
  void itsVacuumLeavesTheRecordsOfConsumers() throws Exception {
    assertThat(warehouse.resolve("their_life/_flink_consumers/billing.json")).exists();
    assertThat(deltaRs("vacuum", "their_life"))
        .isNotEmpty()
        .allMatch(file -> file.asText().endsWith(".parquet"));
  }

  @Test
  void itReadsOurChangeFeed() throws Exception {
    assertThat(deltaRs("changes", "our_feed"))
        .map(row -> row.valueStream().map(JsonNode::asText).collect(Collectors.joining(" ")))
        .containsExactlyInAnyOrder(
            "1 old insert 1",
            "2 old insert 1",
            "3 old insert 1",
            "4 old insert 2",
            "5 old insert 2",
            "2 old update_preimage 3",
            "2 new update_postimage 3",
            "4 old delete 4");
  }

  private static List<JsonNode> readByUs(String table) {
    return readByUs.stream()
        .filter(row -> row.get("origin").asText().equals(table))
        .<JsonNode>map(row -> row.<ObjectNode>deepCopy().without("origin"))
        .toList();
  }

  private static List<JsonNode> wentInto(String table) throws IOException {
    List<JsonNode> rows = rows(Files.readString(warehouse.resolve(table + ".jsonl")));
    assertThat(rows).hasSize(3);
    return rows;
  }

  private static List<JsonNode> deltaRs(String action, String table, String... more)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Tools.path("delta-rs/bin/python").toString());
    command.add("" + Checkout.ROOT.resolve("e2e-tests/cluster/src/test/resources/delta_rs.py"));
    command.addAll(List.of(action, warehouse.resolve(table).toString()));
    command.addAll(List.of(more));
    return rows(Commands.attempt(warehouse, Map.of(), command).success());
  }

  private static List<JsonNode> rows(String json) throws IOException {
    return JSON.readerFor(JsonNode.class).<JsonNode>readValues(json).readAll();
  }
}
