package dev.flinkdelta.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.api.Table;
import org.junit.jupiter.api.Test;

class MirrorSqlTest extends CatalogTestBase {
  private long position;

  private void declareLake(SqlSession session) {
    session.run(
        "CREATE TEMPORARY TABLE changes (record_key STRING, record STRING)"
            + SqlSession.with(warehouse, "sink.records", "debezium-json"));
  }

  private String change(String table, int id, int amount) {
    return """
        ('{"id":%d}', '{"op":"c","after":{"id":%d,"amount":%d},"source":{"db":"shop","table":"%s","lsn":%d}}')"""
        .formatted(id, id, amount, table, ++position);
  }

  private void mirror(String... changes) {
    sql.run("INSERT INTO changes VALUES " + String.join(", ", changes));
  }

  private void mirrorTwoCuts() {
    declareLake(sql);
    mirror(change("orders", 1, 10), change("payments", 1, 10));
    mirror(change("orders", 1, 20), change("payments", 1, 20), change("refunds", 1, 0));
  }

  @Test
  void aCutFixesTheVersionsOfAllTables() {
    mirrorTwoCuts();
    checkRefusals();
    sql.run("UPDATE shop.orders SET amount = 99");
    String join =
        "SELECT o.amount, p.amount FROM `%1$s`.orders o JOIN `%1$s`.payments p USING (id)";

    assertThat(sql.query(join.formatted("shop"))).containsExactly("99, 20");
    assertThat(sql.query(join.formatted("shop@cut"))).containsExactly("20, 20");
    assertThat(sql.query(join.formatted("shop@cut1"))).containsExactly("10, 10");
    mirror(change("payments", 1, 30));
    assertThat(sql.query(join.formatted("shop@cut"))).containsExactly("20, 30");
    assertThat(
            sql.query(
                "SELECT cut_id, table_version FROM shop.`$cuts` WHERE table_name = 'payments'"))
        .containsExactlyInAnyOrder("1, 1", "2, 2", "3, 3");
    assertThat(sql.query("SHOW TABLES FROM shop")).containsExactly("orders", "payments", "refunds");
    assertThat(sql.run("USE `shop@cut1`").query("SHOW TABLES"))
        .containsExactly("orders", "payments");
    assertThat(sql.query("SELECT count(*) FROM `orders$files`")).containsExactly("1");
  }

  @Test
  void aCutThatLandsWhileAStatementIsReadDoesNotSplitIt() throws IOException {
    mirrorTwoCuts();
    mirror(change("orders", 1, 30), change("payments", 1, 30));
    Path third = warehouse.resolve("shop.db/_flink_cuts/_delta_log/00000000000000000003.json");
    Path aside = Files.move(third, warehouse.resolve("aside"));
    SqlSession reader = SqlSession.batch().withCatalog(warehouse);
    Table orders = reader.env().sqlQuery("SELECT amount FROM `shop@cut`.orders");
    Files.move(aside, third);
    Table payments = reader.env().sqlQuery("SELECT amount FROM `shop@cut`.payments");

    assertThat(orders.unionAll(payments).execute().collect())
        .toIterable()
        .map(SqlSession::text)
        .containsExactly("20", "20");
    Table later = reader.env().sqlQuery("SELECT amount FROM `shop@cut`.payments");
    assertThatThrownBy(() -> orders.unionAll(later).execute())
        .hasStackTraceContaining("the cuts 2 and 3");
  }

  private void checkRefusals() {
    Map.of(
            "SELECT * FROM `shop@cut1`.refunds", "not in cut 1",
            "SELECT * FROM `shop@cut9`.orders", "The newest is 2",
            "SELECT * FROM `shop@cut`.`orders@v1`", "takes no other",
            "INSERT INTO `shop@cut`.orders SELECT * FROM shop.orders", "can only be read",
            "DROP TABLE `shop@cut`.orders", "can only be read",
            "DROP DATABASE `shop@cut` CASCADE", "can only be read",
            "INSERT INTO shop.`$cuts` SELECT * FROM shop.`$cuts`", "can only be read",
            "SELECT * FROM changes", "can only be written",
            "CREATE TABLE kept (record STRING) WITH ('sink.records' = 'json')", "TEMPORARY")
        .forEach(
            (statement, reason) ->
                assertThatThrownBy(() -> sql.run(statement))
                    .as(statement)
                    .hasStackTraceContaining(reason));
  }

  @Test
  void aStreamingSessionMirrorsAndReadsACutToItsEnd() {
    SqlSession stream = SqlSession.streaming().withCatalog(warehouse);
    declareLake(stream);
    stream.run(
        "INSERT INTO changes VALUES "
            + change("orders", 2, 5)
            + ", ('{\"id\":3}', CAST(NULL AS STRING))");

    assertThat(stream.query("SELECT id FROM `shop@cut`.orders")).containsExactly("2");
  }

  @Test
  void plainJsonGrowsAKeyedTable() {
    sql.run(
        "CREATE TEMPORARY TABLE clicks_in (record BYTES)"
            + SqlSession.with(
                warehouse.resolve("clicks"),
                "sink.records",
                "json",
                "sink.tables.primary-key",
                "id"),
        "INSERT INTO clicks_in VALUES (ENCODE('{\"id\":1}', 'UTF-8')), (ENCODE('{\"id\":2}', 'UTF-8'))",
        "INSERT INTO clicks_in VALUES (ENCODE('{\"id\":1,\"page\":\"é\"}', 'UTF-8'))",
        "CREATE TEMPORARY TABLE wrong (id INT, record STRING)"
            + SqlSession.with(warehouse.resolve("wrong"), "sink.records", "json"));

    assertThat(sql.query("SELECT * FROM clicks")).containsExactlyInAnyOrder("1, é", "2, null");
    assertThatThrownBy(() -> sql.run("INSERT INTO wrong VALUES (1, '{}')"))
        .hasStackTraceContaining("declare only the columns");
    assertThatThrownBy(
            () -> sql.run("INSERT INTO clicks /*+ OPTIONS('sink.cuts' = 'true') */ VALUES (3, '')"))
        .hasStackTraceContaining("does not take 'sink.cuts'");
  }
}
