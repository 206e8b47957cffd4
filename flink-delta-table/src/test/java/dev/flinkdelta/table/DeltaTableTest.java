package dev.flinkdelta.table;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

class DeltaTableTest extends CatalogTestBase {

  @Test
  void aTableIsCreatedReadAndRestoredWithoutACatalog() {
    SqlSession plain = SqlSession.batch();
    TableEnvironment env = plain.env();
    String path = outside.toString();
    assertThat(DeltaTable.isDeltaTable(env, path)).isFalse();
    assertThatThrownBy(() -> DeltaTable.forPath(env, path))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining("no Delta table at " + path);

    DeltaTable.createIfNotExists(env)
        .tableName("events")
        .location(path)
        .addColumn("id", DataTypes.INT())
        .addColumn("p", "STRING")
        .partitionedBy("p")
        .comment("clicks")
        .execute();
    plain.run("INSERT INTO events VALUES (1, 'a')", "INSERT OVERWRITE events VALUES (2, 'a')");

    DeltaTable table = DeltaTable.forPath(env, path);
    assertThat(DeltaTable.isDeltaTable(env, path)).isTrue();
    assertThat(rows(table.toTable().unionAll(table.toTable(1))))
        .containsExactlyInAnyOrder("2, a", "1, a");
    Object time = plain.rows("DESCRIBE HISTORY events").get(1).getField("timestamp");
    assertThat(rows(table.toTable(time.toString()))).containsExactly("1, a");

    DeltaTable.forName(env, "events").restoreToVersion(0);
    table.restoreToTimestamp(time.toString());
    assertThat(rows(table.history(3).select($("version"), $("operation"))))
        .containsExactly("4, RESTORE", "3, RESTORE", "2, WRITE");
    assertThat(rows(table.detail().select($("description"), $("partitionColumns"), $("numRows"))))
        .containsExactly("clicks, [p], 1");
  }

  @Test
  void theBuilderLeavesAnExistingTableAsItIs() {
    Schema keyed = Schema.newBuilder().column("id", "INT NOT NULL").primaryKey("id").build();
    DeltaTable.createIfNotExists(sql.env()).tableName("t").addColumns(keyed).execute();

    DeltaTable again =
        DeltaTable.createIfNotExists(sql.env()).tableName("t").addColumn("x", "LONG").execute();

    assertThat(again.toTable().getResolvedSchema().getPrimaryKey()).isPresent();
    assertThat(latest("t").version()).isZero();
    assertThatThrownBy(
            () -> DeltaTable.createIfNotExists(sql.env()).addColumn("x", "INT").execute())
        .hasMessageContaining("needs a location");
  }

  @Test
  void systemTablesDescribeFilesAndPartitionsInEitherMode() {
    sql.run(
        "CREATE TABLE t (id INT, p INT) PARTITIONED BY (p)"
            + " WITH ('delta.columnMapping.mode' = 'name', 'sink.parallelism' = '1')",
        "INSERT INTO t VALUES (1, 7), (2, 7), (3, NULL)",
        "INSERT INTO t VALUES (4, 7)");

    assertThat(sql.query("SELECT partitionValues['p'], numFiles, numRows FROM `t$partitions`"))
        .containsExactly("7, 2, 3", "null, 1, 1");
    assertThat(
            sql.query(
                "SELECT COUNT(*), SUM(numRows) FROM `t@v1$files` WHERE path LIKE '/%.parquet'"))
        .containsExactly("2, 3");
    assertThat(
            SqlSession.streaming()
                .withCatalog(warehouse)
                .query(
                    "SELECT version, operationMetrics['numOutputRows'] FROM (DESCRIBE HISTORY t)"))
        .containsExactly("2, 1", "1, 3", "0, null");
  }

  private static List<String> rows(Table table) {
    return Session.drain(table.execute().collect()).stream().map(SqlSession::text).toList();
  }
}
