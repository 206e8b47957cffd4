package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.internal.read.FooterSummary;
import dev.flinkdelta.table.DeltaTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg's own reader, and Spark, judge the tables that we write for both. */
class UniFormTest {
  private static final String UNIFORM =
      "'delta.enableIcebergCompatV2' = 'true', 'delta.universalFormat.enabledFormats' = 'iceberg'";

  @TempDir Path dir;
  private final Flink flink = Flink.batch();

  @Test
  void icebergReadsEachTypeFromOurFiles() throws IOException {
    flink(
        """
        CREATE TABLE $t (id INT NOT NULL, b TINYINT, f FLOAT, d DECIMAL(20, 2), s STRING, ok BOOLEAN,
          ntz TIMESTAMP(6), ltz TIMESTAMP_LTZ(6), tags ARRAY<ARRAY<INT>>, m MAP<STRING, ROW<xs ARRAY<STRING>>>,
          dt DATE, city STRING)
        USING DELTA PARTITIONED BY (dt, city) TBLPROPERTIES (%s)"""
            .formatted(UNIFORM),
        """
        INSERT INTO $t SELECT 1, CAST(-2 AS TINYINT), CAST(1.5 AS FLOAT), 12.34, 'é', TRUE,
          TIMESTAMP '2024-01-15 10:00:00.123456', TIMESTAMP '2024-01-15 10:00:00.123456',
          ARRAY[ARRAY[1, 2]], MAP['k', ROW(ARRAY['x'])], DATE '2024-01-15', 'a b:c%'""",
        "INSERT INTO $t (id) VALUES (2)");
    String first =
        "Record(1, -2, 1.5, 12.34, é, true, 2024-01-15T10:00:00.123456, 2024-01-15T10:00:00.123456Z, [[1, 2]], {k=Record([x])}, 2024-01-15, a b:c%)";
    assertThat(iceberg()).containsExactlyInAnyOrder(first, "Record(2" + ", null".repeat(11) + ")");
    // The log's bounds have only milliseconds, and must not make Iceberg skip the file.
    assertThat(iceberg(Expressions.equal("ntz", "2024-01-15T10:00:00.123456")))
        .containsExactly(first);
    assertThat(iceberg(Expressions.equal("d", "12.34"))).containsExactly(first);
    assertThat(iceberg(Expressions.equal("s", "é"))).containsExactly(first);

    Snapshot table = TableRef.of(dir.toString()).log().latest();
    for (AddFile file : table.files().toList()) {
      assertThat(file.tags()).containsEntry("ICEBERG_COMPAT_VERSION", "2");
      assertThat(
              FooterSummary.read(table.table().storage(), table.table().root().resolve(file.path()))
                  .schema()
                  .size())
          .isEqualTo(12);
    }
    spark("INSERT INTO $t SELECT * FROM $t WHERE id = 1");
    assertThat(Spark.read(dir)).hasSize(3).containsExactlyInAnyOrderElementsOf(flink.read(dir));
    flink("DELETE FROM $t WHERE id = 2");
    assertThat(iceberg()).containsExactly(first, first);
  }

  @Test
  @Tag("slow")
  void icebergFollowsEachKindOfChangeToSparksTable() throws IOException {
    spark(
        "CREATE TABLE $t (id INT, tags ARRAY<STRING>, p INT) USING DELTA PARTITIONED BY (p) TBLPROPERTIES ("
            + UNIFORM
            + ", 'delta.enableChangeDataFeed' = 'true')",
        "INSERT INTO $t VALUES (1, array('spark'), 0), (2, array('spark'), 0)");
    Flink.streaming()
        .sql(
            "INSERT INTO "
                + Spark.name(dir)
                + " VALUES (3, ARRAY['stream'], 0), (4, ARRAY['stream'], 1)");
    assertThat(iceberg()).hasSize(4);
    flink(
        "UPDATE $t SET tags = ARRAY['updated'] WHERE id = 1",
        "ALTER TABLE $t RENAME COLUMN tags TO labels",
        "ALTER TABLE $t ADD COLUMNS (m MAP<STRING, INT>)",
        "INSERT INTO $t VALUES (5, ARRAY['new'], 0, MAP['a', 1])");
    spark(
        "INSERT INTO $t VALUES (6, array('spark'), 0, map('b', 2))", "DELETE FROM $t WHERE id = 2");
    flink("OPTIMIZE $t", "VACUUM $t RETAIN 0 HOURS FORCE");
    List<String> rows =
        List.of(
            "Record(1, [updated], 0, null)",
            "Record(3, [stream], 0, null)",
            "Record(4, [stream], 1, null)",
            "Record(5, [new], 0, {a=1})",
            "Record(6, [spark], 0, {b=2})");
    assertThat(iceberg()).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(table().currentSnapshot().operation()).isEqualTo("replace");
    assertThat(Spark.read(dir)).hasSize(5).containsExactlyInAnyOrderElementsOf(flink.read(dir));

    long version = TableRef.of(dir.toString()).log().latest().version();
    flink("ALTER TABLE $t RENAME COLUMN p TO q", "TRUNCATE TABLE $t");
    assertThat(iceberg()).isEmpty();
    flink("RESTORE TABLE $t TO VERSION AS OF " + version);
    assertThat(iceberg()).containsExactlyInAnyOrderElementsOf(rows);
  }

  @Test
  @Tag("slow")
  void reorgUpgradesATableWithDeletionVectorsAndRowTracking() throws IOException {
    spark(
        "CREATE TABLE $t (id INT, tags ARRAY<STRING>, p INT) USING DELTA PARTITIONED BY (p) TBLPROPERTIES ('delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true')",
        "INSERT INTO $t SELECT /*+ COALESCE(1) */ id, array('x'), id % 2 FROM range(4)",
        "DELETE FROM $t WHERE id = 0");
    assertThatThrownBy(
            () ->
                flink(
                    "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = 'false', "
                        + UNIFORM
                        + ")"))
        .hasStackTraceContaining("UPGRADE UNIFORM");
    String upgrade = "REORG TABLE $t APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 2))";
    flink(upgrade);
    assertThat(iceberg())
        .containsExactlyInAnyOrder("Record(1, [x], 1)", "Record(2, [x], 0)", "Record(3, [x], 1)");
    assertThat(flink("REORG TABLE $t APPLY (PURGE)").get(0)).contains("\"num_removed_files\":0");

    spark("INSERT INTO $t VALUES (4, array('y'), 0)");
    long version = TableRef.of(dir.toString()).log().latest().version();
    DeltaTable.forPath(flink.env(), dir.toString()).optimize().executeUpgradeUniform(2);
    assertThat(iceberg()).hasSize(4).contains("Record(4, [y], 0)");
    assertThat(TableRef.of(dir.toString()).log().latest().version()).isEqualTo(version);
    assertThat(Spark.read(dir)).containsExactlyInAnyOrderElementsOf(flink.read(dir));
  }

  @Test
  void icebergFindsTheColumnsOfFilesFromBeforeColumnMapping() throws IOException {
    spark(
        "CREATE TABLE $t (id INT, at TIMESTAMP, p INT) USING DELTA PARTITIONED BY (p)",
        "INSERT INTO $t VALUES (1, TIMESTAMP '2024-01-15 10:00:00Z', 7)");
    flink(
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name', " + UNIFORM + ")",
        "ALTER TABLE $t RENAME COLUMN id TO n");
    assertThat(iceberg()).containsExactly("Record(1, 2024-01-15T10:00Z, 7)");
  }

  private List<String> flink(String... statements) {
    return flink.sql(named(statements));
  }

  private void spark(String... statements) {
    Spark.sql(named(statements));
  }

  private String[] named(String... statements) {
    return Stream.of(statements)
        .map(sql -> sql.replace("$t", Spark.name(dir)))
        .toArray(String[]::new);
  }

  private Table table() {
    return new HadoopTables(new Configuration()).load(dir.toString());
  }

  private List<String> iceberg() throws IOException {
    return iceberg(Expressions.alwaysTrue());
  }

  private List<String> iceberg(Expression filter) throws IOException {
    List<String> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table()).where(filter).build()) {
      records.forEach(record -> rows.add(record.toString()));
    }
    return rows;
  }
}
