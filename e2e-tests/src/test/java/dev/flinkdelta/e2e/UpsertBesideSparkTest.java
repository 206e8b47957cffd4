package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class UpsertBesideSparkTest {
  @TempDir Path table;

  @Test
  void sparkAndUpsertsTakeTurnsOnATableThatSparkMade() {
    String name = Spark.name(table);
    Spark.sql(
        "CREATE TABLE "
            + name
            + " (k STRING, v INT) USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = 'true',"
            + " 'delta.enableChangeDataFeed' = 'true', 'delta.columnMapping.mode' = 'name')",
        "INSERT INTO " + name + " SELECT CONCAT('k', id), 0 FROM range(5)");
    Flink flink = Flink.batch();
    flink.sql(
        ("CREATE TEMPORARY TABLE t (v INT, k STRING, PRIMARY KEY (k) NOT ENFORCED)"
                + " WITH ('connector' = 'delta', 'table-path' = '%s')")
            .formatted(table),
        "INSERT INTO t VALUES (1, 'k1'), (1, 'k2'), (1, 'k5'), (1, 'k6'), (1, 'k7')");
    // These change keys in files that carry our promise of a range of keys.
    Spark.sql(
        "UPDATE " + name + " SET k = CONCAT(k, 'x') WHERE k IN ('k5', 'k6')", "OPTIMIZE " + name);
    flink.sql("INSERT INTO t VALUES (2, 'k1'), (2, 'k5x'), (2, 'k6x'), (2, 'k5')");

    assertThat(
            Spark.sql(
                "SELECT CONCAT_WS(' ', SORT_ARRAY(COLLECT_LIST(k || '=' || v))) AS r FROM " + name))
        .containsExactly("{\"r\":\"k0=0 k1=2 k2=1 k3=0 k4=0 k5=2 k5x=2 k6x=2 k7=1\"}");
    assertThat(
            Spark.sql(
                "SELECT _change_type AS t, k, v FROM table_changes_by_path('%s', 5) WHERE k IN ('k1', 'k5')"
                    .formatted(table)))
        .containsExactlyInAnyOrder(
            "{\"t\":\"update_preimage\",\"k\":\"k1\",\"v\":1}",
            "{\"t\":\"update_postimage\",\"k\":\"k1\",\"v\":2}",
            "{\"t\":\"insert\",\"k\":\"k5\",\"v\":2}");
  }
}
