package dev.flinkdelta.table.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterByTest extends CatalogTestBase {
  @Test
  void theClusteringFollowsEveryWayToDeclareAndChangeIt() {
    sql.run(
        "CREATE TABLE t (a INT, `b c` STRING, s ROW<x DATE>) CLUSTER BY (`B c`, s.x) TBLPROPERTIES (delta.columnMapping.mode = 'name')",
        "ALTER TABLE t RENAME COLUMN s TO r");
    assertThat(columns("t")).isEqualTo("`b c`, r.x");
    assertThat(latest("t").metadata().configuration()).doesNotContainKey(ClusterBy.KEY);
    assertThat(sql.rows("DESCRIBE DETAIL t").get(0).<String[]>getFieldAs("clusteringColumns"))
        .containsExactly("`b c`", "r.x");
    assertRefused("ALTER TABLE t DROP COLUMN r", "CLUSTER BY");

    String shown = sql.query("SHOW CREATE TABLE t").get(0);
    sql.run("CREATE TABLE alike LIKE t", "DROP TABLE t", shown);
    assertThat(List.of(columns("t"), columns("alike"))).containsOnly("`b c`, r.x");

    sql.run("ALTER TABLE t CLUSTER BY (a)", "ALTER TABLE t CLUSTER BY (A)");
    assertThat(columns("t")).isEqualTo("a");
    assertThat(operations("t")).containsExactlyInAnyOrder("CREATE TABLE", "CLUSTER BY");
    sql.env().executeSql("ALTER TABLE t SET ('delta.clusteringColumns' = 'r.x, a')");
    assertThat(columns("t")).isEqualTo("r.x, a");
    sql.env().executeSql("ALTER TABLE t RESET ('delta.clusteringColumns')");
    assertThat(columns("t")).isEmpty();
    DeltaTable.forName(sql.env(), "t").clusterBy("a");
    assertThat(columns("t")).isEqualTo("a");
    sql.run("ALTER TABLE t CLUSTER BY NONE");
    assertThat(columns("t")).isEmpty();
    sql.run("CREATE OR REPLACE TABLE t (n INT) CLUSTER BY (n)");
    assertThat(columns("t")).isEqualTo("n");
    DeltaTable.createIfNotExists(sql.env())
        .tableName("built")
        .addColumn("n", "INT")
        .clusterBy("n")
        .execute();
    assertThat(columns("built")).isEqualTo("n");
  }

  @Test
  void aQueryCreatesAndReplacesAClusteredTable() {
    sql.run(
        "CREATE TABLE t CLUSTER BY (a) AS SELECT 1 AS a, 2 AS b",
        "INSERT OVERWRITE t VALUES (3, 4)");
    assertThat(columns("t")).isEqualTo("a");
    sql.run("CREATE OR REPLACE TABLE t CLUSTER BY (b) AS SELECT 1 AS a, 2 AS b");
    assertThat(columns("t")).isEqualTo("b");
    sql.run("CREATE OR REPLACE TABLE t AS SELECT 1 AS a, 2 AS b");
    assertThat(columns("t")).isEmpty();

    sql.run(
        "CREATE TEMPORARY TABLE declared (a INT) CLUSTER BY (a) " + SqlSession.with(outside),
        "INSERT INTO declared VALUES (1)",
        "INSERT INTO declared VALUES (2)");
    assertThat(ClusterBy.columns(latest(outside).metadata())).containsExactly(ColumnPath.of("a"));
  }

  @Test
  void refusesWhatCannotBeClustered() {
    String create = "CREATE TABLE t (a INT, b INT, c INT, d INT, e INT, flag BOOLEAN) ";
    assertRefused(create + "CLUSTER BY (a) PARTITIONED BY (b)", "partitioned");
    assertRefused(create + "CLUSTER BY (a, b, c, d, e)", "up to 4");
    assertRefused(create + "CLUSTER BY (a, A)", "twice");
    assertRefused(create + "CLUSTER BY (flg)", "The nearest is flag");
    assertRefused(create + "CLUSTER BY (flag)", "minimum and maximum");
    assertRefused(create + "CLUSTER BY a", "in parentheses");
    assertRefused(create + "CLUSTER BY ()", "in parentheses");
    assertRefused(
        create + "CLUSTER BY (e) WITH ('delta.dataSkippingNumIndexedCols' = '2')", "no statistics");

    sql.run(create + "PARTITIONED BY (b)", "ALTER TABLE t CLUSTER BY NONE");
    assertThat(latest("t").version()).isZero();
    assertRefused("ALTER TABLE t CLUSTER BY (a)", "partitioned");
    assertRefused("OPTIMIZE t FULL", "no clustering columns");
    assertRefused("REORG TABLE t", "APPLY");
    assertRefused("REORG TABLE t WHERE a = 1 APPLY (PURGE)", "partition columns");

    String location = " LOCATION " + SqlSession.literal(outside);
    sql.run("CREATE TABLE c (a INT, b INT) CLUSTER BY (a)" + location);
    assertRefused("CREATE TABLE d (a INT, b INT) CLUSTER BY (b)" + location, "clustered by [a]");
    assertRefused("OPTIMIZE c WHERE a = 1", "Leave out WHERE");
    assertRefused("OPTIMIZE c ZORDER BY (b)", "its own CLUSTER BY");
  }

  private String columns(String table) {
    return ColumnPath.toList(ClusterBy.columns(latest(table).metadata()));
  }
}
