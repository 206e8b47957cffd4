package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The row ids and commit versions that Spark sees after upserts and {@code replaceWhere}. */
class RowTrackingTest {
  @TempDir Path table;

  @Test
  void upsertsKeepTheIdsOfUpdatedKeys() throws IOException {
    create("name");
    String declare =
        "CREATE TEMPORARY TABLE t (id BIGINT, v STRING, p STRING, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'delta', 'table-path' = '%s')"
            .formatted(table);

    Flink.batch().sql(declare, "INSERT INTO t VALUES (1, 'b', 'x'), (2, 'b', 'y'), (9, 'b', 'x')");
    assertThat(rows())
        .containsExactly("0 a x 0 1", "1 b x 1 2", "2 b y 2 2", "3 a x 3 1", "9 b x 4 2");
    List<String> inserted = rowIdOf(9);

    Spark.sql("OPTIMIZE " + Spark.name(table));
    Flink.batch().sql(declare, "INSERT INTO t VALUES (2, 'c', 'x'), (3, 'c', 'x'), (9, 'c', 'x')");

    assertThat(rows())
        .containsExactly("0 a x 0 1", "1 b x 1 2", "2 c x 2 4", "3 c x 3 4", "9 c x 4 4");
    assertThat(rowIdOf(9)).isEqualTo(inserted);
    assertThat(changes(2))
        .containsExactly(
            "1 a update_preimage",
            "1 b update_postimage",
            "2 a update_preimage",
            "2 b update_postimage",
            "9 b insert");
    assertSaysPreserved(2);
    assertSaysPreserved(4);
  }

  @Test
  void replaceWhereKeepsTheIdsAndVersionsOfCopiedRows() throws IOException {
    create("id");
    String overwrite =
        "INSERT OVERWRITE %s /*+ OPTIONS('replaceWhere' = 'id = %2$d') */ VALUES (%2$d, 'b', 'x')";

    // The second one copies rows whose ids are stored in their file.
    Flink.batch()
        .sql(overwrite.formatted(Spark.name(table), 0), overwrite.formatted(Spark.name(table), 2));

    assertThat(rows()).containsExactly("0 b x 4 2", "1 a x 1 1", "2 b x 4 3", "3 a x 3 1");
    assertThat(changes(3)).containsExactly("2 a delete", "2 b insert");
    assertSaysPreserved(3);
  }

  /** Makes four rows in version 1, each with its key as its row id. */
  private void create(String columnMapping) {
    Spark.sql(
        "CREATE TABLE %s (id BIGINT, v STRING, p STRING) USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.enableRowTracking' = 'true', 'delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true', 'delta.columnMapping.mode' = '%s')"
            .formatted(Spark.name(table), columnMapping));
    Spark.sql(
        "INSERT INTO %s SELECT id, 'a', 'x' FROM range(0, 4, 1, 1)".formatted(Spark.name(table)));
  }

  /** Shows every fresh id as 4. */
  private List<String> rows() {
    return select(
        "id, v, p, least(_metadata.row_id, 4), _metadata.row_commit_version", Spark.name(table));
  }

  private List<String> rowIdOf(long key) {
    return select("_metadata.row_id", Spark.name(table) + " WHERE id = " + key);
  }

  private List<String> changes(long version) {
    return select(
        "id, v, _change_type", "table_changes_by_path('%s', %2$d, %2$d)".formatted(table, version));
  }

  private static List<String> select(String columns, String from) {
    return Spark.sql("SELECT concat_ws(' ', %s) AS r FROM %s".formatted(columns, from)).stream()
        .map(json -> json.substring("{\"r\":\"".length(), json.length() - 2))
        .sorted()
        .toList();
  }

  private void assertSaysPreserved(long version) throws IOException {
    assertThat(Files.readString(table.resolve("_delta_log/%020d.json".formatted(version))))
        .contains("\"delta.rowTracking.preserved\":\"true\"");
  }
}
