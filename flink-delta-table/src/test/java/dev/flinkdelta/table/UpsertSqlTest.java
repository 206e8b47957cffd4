package dev.flinkdelta.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class UpsertSqlTest {
  @TempDir Path folder;

  @Test
  void aStreamingGroupByKeepsOneRowPerGroup() {
    String table =
        "CREATE TABLE t (n BIGINT, bucket INT, PRIMARY KEY (bucket) NOT ENFORCED) "
            + SqlSession.with(folder);
    SqlSession.streaming()
        .run(
            table,
            "CREATE TABLE numbers (id INT) WITH ('connector' = 'datagen', 'rows-per-second' ="
                + " '600', 'fields.id.kind' = 'sequence', 'fields.id.start' = '1',"
                + " 'fields.id.end' = '300')",
            "INSERT INTO t SELECT COUNT(*), MOD(id, 3) FROM numbers GROUP BY MOD(id, 3)");

    assertThat(SqlSession.batch().run(table).query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("100, 0", "100, 1", "100, 2");
  }

  @Test
  void batchInsertsReplaceRowsByACompositeKeyOfManyTypes() {
    SqlSession sql = SqlSession.batch();
    sql.run(
        "CREATE TABLE t (v INT, s STRING, d DECIMAL(30, 2), ts TIMESTAMP(3), dt DATE,"
            + " PRIMARY KEY (dt, ts, d, s) NOT ENFORCED) PARTITIONED BY (dt) "
            + SqlSession.with(folder));
    String key = "TIMESTAMP '1969-12-31 23:59:59.123', DATE '2024-02-29'";
    sql.run(
        "INSERT INTO t VALUES (1, 'a', 1.5, %1$s), (2, 'a', -1.5, %1$s), (3, 'é', 1.5, %1$s)"
            .formatted(key),
        "INSERT INTO t VALUES (4, 'a', 1.50, %1$s), (5, 'b', 1.5, %1$s)".formatted(key));

    assertThat(sql.query("SELECT v FROM t")).containsExactlyInAnyOrder("2", "3", "4", "5");
  }

  @Test
  void aLateOlderRowDoesNotReplaceANewerOne() {
    SqlSession sql = SqlSession.batch();
    sql.run(
        "CREATE TABLE t (id INT, rev INT, PRIMARY KEY (id) NOT ENFORCED) "
            + SqlSession.with(folder, "sink.ordering-column", "rev"),
        "INSERT INTO t VALUES (1, 5), (1, 3), (2, 5)",
        "INSERT INTO t VALUES (1, 4), (2, 6)");

    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, 5", "2, 6");
  }

  @Test
  void aTableWithoutDeletionVectorsIsRefusedUntilTheyAreTurnedOn() {
    SqlSession sql = SqlSession.batch().withCatalog(folder);
    sql.run(
        "CREATE TABLE plain (id INT, v INT)",
        "INSERT INTO plain VALUES (1, 1), (2, 2)",
        "CREATE TEMPORARY TABLE keyed (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) "
            + SqlSession.with(folder.resolve("plain")));
    assertThatThrownBy(() -> sql.run("INSERT INTO keyed VALUES (1, 9)"))
        .hasMessageContaining("'delta.enableDeletionVectors' = 'true'");

    sql.run(
        "ALTER TABLE plain SET ('delta.enableDeletionVectors' = 'true')",
        "INSERT INTO keyed VALUES (1, 9)");
    assertThat(sql.query("SELECT * FROM plain")).containsExactlyInAnyOrder("1, 9", "2, 2");
  }

  @Test
  void anOverwriteAlsoLeavesOneRowPerKey() {
    SqlSession sql = SqlSession.batch();
    sql.run(
        "CREATE TABLE t (id INT, v INT, PRIMARY KEY (id) NOT ENFORCED) " + SqlSession.with(folder),
        "INSERT INTO t VALUES (1, 1), (2, 1)",
        "INSERT OVERWRITE t VALUES (2, 7), (2, 7), (3, 7)");

    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("2, 7", "3, 7");
  }

  @Test
  void mirrorsADebeziumFeed() throws IOException {
    Path feed = folder.resolve("feed.json");
    Files.write(
        feed,
        List.of(
            "{\"op\":\"c\",\"after\":{\"id\":1,\"city\":\"Oslo\"}}",
            "{\"op\":\"c\",\"after\":{\"id\":2,\"city\":\"Rome\"}}",
            "{\"op\":\"c\",\"after\":{\"id\":3,\"city\":\"Bern\"}}",
            "{\"op\":\"u\",\"before\":{\"id\":1,\"city\":\"Oslo\"},\"after\":{\"id\":1,\"city\":\"Lima\"}}",
            "{\"op\":\"u\",\"before\":{\"id\":3,\"city\":\"Bern\"},\"after\":{\"id\":4,\"city\":\"Bern\"}}",
            "{\"op\":\"d\",\"before\":{\"id\":2,\"city\":\"Rome\"}}"));
    String table =
        "CREATE TABLE t (id INT, city STRING, PRIMARY KEY (id) NOT ENFORCED) PARTITIONED BY (city) "
            + SqlSession.with(folder.resolve("t"));
    SqlSession.streaming()
        .run(
            table,
            "CREATE TABLE feed (id INT, city STRING) WITH ('connector' = 'filesystem', 'format' ="
                + " 'debezium-json', 'path' = %s)".formatted(SqlSession.literal(feed)),
            "INSERT INTO t SELECT * FROM feed");

    assertThat(SqlSession.batch().run(table).query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, Lima", "4, Bern");

    // A later job deletes a row that it never saw, and one that Debezium sent twice.
    Files.write(
        feed,
        List.of(
            "{\"op\":\"d\",\"before\":{\"id\":1,\"city\":\"Lima\"}}",
            "{\"op\":\"c\",\"after\":{\"id\":5,\"city\":\"Kyiv\"}}",
            "{\"op\":\"c\",\"after\":{\"id\":5,\"city\":\"Kyiv\"}}",
            "{\"op\":\"d\",\"before\":{\"id\":5,\"city\":\"Kyiv\"}}"));
    SqlSession.streaming()
        .run(
            table,
            "CREATE TABLE feed (id INT PRIMARY KEY NOT ENFORCED, city STRING) WITH ('connector' ="
                + " 'filesystem', 'format' = 'debezium-json', 'path' = %s)"
                    .formatted(SqlSession.literal(feed)),
            "INSERT INTO t SELECT * FROM feed");

    assertThat(SqlSession.batch().run(table).query("SELECT * FROM t")).containsExactly("4, Bern");
  }
}
