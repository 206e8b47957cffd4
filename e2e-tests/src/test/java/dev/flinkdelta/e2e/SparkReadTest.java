package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.internal.json.JsonRows;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** We read what Spark writes: as rows, as a stream and as changes. */
@ExtendWith(TestCluster.class)
@Tag("slow")
class SparkReadTest {
  @TempDir Path dir;

  @Test
  void weTailATableWhileSparkAppendsCompactsAndAddsAColumn() {
    String table = Spark.name(dir);
    Spark.sql("CREATE TABLE " + table + " USING delta AS SELECT id FROM range(0, 10, 1, 2)");
    CloseableIterator<Row> tail =
        Flink.streaming()
            .start("SELECT * FROM " + table + " /*+ OPTIONS('endingVersion' = '4') */")
            .collect();

    List<String> expected =
        Spark.sql(
            "INSERT INTO " + table + " SELECT id FROM range(10, 20, 1, 1)",
            "OPTIMIZE " + table,
            "ALTER TABLE " + table + " ADD COLUMN note STRING",
            "INSERT INTO " + table + " VALUES (20, 'new')",
            "SELECT id FROM " + table);

    assertThat(materialize(tail)).hasSize(21).containsExactlyInAnyOrderElementsOf(expected);
  }

  @ParameterizedTest(name = "deletion vectors {0}")
  @ValueSource(booleans = {false, true})
  void changeFeedAndChangelogFollowSparksUpdatesAndDeletes(boolean vectors) {
    String table = Spark.name(dir);
    Spark.sql(
        """
        CREATE TABLE %s (id BIGINT, v BIGINT, p STRING) USING delta PARTITIONED BY (p)
        TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.enableDeletionVectors = %s,
          delta.columnMapping.mode = '%s', delta.enableInCommitTimestamps = %2$s)"""
            .formatted(table, vectors, vectors ? "name" : "none"),
        "INSERT INTO "
            + table
            + " SELECT id, id * 10, CAST(id % 3 AS STRING) FROM range(0, 30, 1, 1)");
    CloseableIterator<Row> changelog =
        Flink.streaming()
            .start(
                "SELECT * FROM "
                    + table
                    + " /*+ OPTIONS('scan.changelog' = 'true', 'endingVersion' = '7') */")
            .collect();

    List<String> feed =
        Spark.sql(
            "UPDATE " + table + " SET v = v + 1, p = '1' WHERE id < 5",
            "DELETE FROM " + table + " WHERE id % 4 = 0",
            """
            MERGE INTO %s t USING (SELECT id FROM range(25, 35, 1, 1)) s ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET v = -1
            WHEN NOT MATCHED THEN INSERT (id, v, p) VALUES (s.id, 0, NULL)"""
                .formatted(table),
            "RESTORE TABLE " + table + " TO VERSION AS OF 2",
            "DELETE FROM " + table + " WHERE p = '2'",
            "DELETE FROM " + table + " WHERE id = 9",
            "SELECT * FROM table_changes('" + table + "', 0)");

    assertThat(Flink.batch().sql("SELECT * FROM delta.`" + dir + "$changes`"))
        .hasSizeGreaterThan(80)
        .containsExactlyInAnyOrderElementsOf(feed);
    assertThat(materialize(changelog)).containsExactlyInAnyOrderElementsOf(Spark.read(dir));
  }

  @Test
  void shallowCloneOfAWidenedTableWithVariantsVectorsAndAV2Checkpoint(@TempDir Path clone) {
    String table = Spark.name(dir);
    List<String> expected =
        Spark.sql(
            """
            CREATE TABLE %s USING delta PARTITIONED BY (p)
            TBLPROPERTIES (delta.enableTypeWidening = true, delta.enableDeletionVectors = true,
              delta.columnMapping.mode = 'id', delta.checkpointPolicy = 'v2',
              delta.checkpointInterval = 2, delta.feature.vacuumProtocolCheck = 'supported')
            AS SELECT CAST(id AS INT) AS id, parse_json(concat('{"a":[', id, ',"x"]}')) AS doc,
              named_struct('d', DATE '2024-02-29', 'f', CAST(0.1 AS FLOAT)) AS s,
              'a b/c%%' AS p FROM range(0, 6, 1, 1)"""
                .formatted(table),
            "DELETE FROM " + table + " WHERE id = 2",
            "ALTER TABLE " + table + " ALTER COLUMN id TYPE DECIMAL(14, 2)",
            "ALTER TABLE " + table + " ALTER COLUMN s.f TYPE DOUBLE",
            "CREATE TABLE " + Spark.name(clone) + " SHALLOW CLONE " + table,
            "DELETE FROM " + Spark.name(clone) + " WHERE id = 3",
            "ALTER TABLE " + Spark.name(clone) + " RENAME COLUMN id TO n",
            "SELECT * FROM " + Spark.name(clone) + " WHERE n > 0.5");

    assertThat(Flink.batch().sql("SELECT * FROM " + Spark.name(clone) + " WHERE n > 0.5"))
        .hasSize(3)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  /** Applies a changelog, and fails if it retracts a row that is not there. */
  private static List<String> materialize(CloseableIterator<Row> changes) {
    List<String> rows = new ArrayList<>();
    changes.forEachRemaining(
        change -> {
          String row = JsonRows.format(change);
          if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
            rows.add(row);
          } else {
            assertThat(rows.remove(row)).as("retraction of %s", row).isTrue();
          }
        });
    return rows;
  }
}
