package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.table.DeltaTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.table.api.Table;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** MERGE WITH SCHEMA EVOLUTION leaves the schema, rows and changes that it leaves in Spark. */
class MergeEvolutionTest {
  private static final String MERGE =
      "MERGE WITH SCHEMA EVOLUTION INTO $t t USING $s s ON t.id = s.id ";
  private static final String TARGET =
      """
      SELECT * FROM VALUES
        (1, 'x', 10, 'kept', named_struct('a', 1, 'b', 'old'), array(named_struct('k', 1, 'm', 'old'))),
        (2, 'x', 20, 'kept', named_struct('a', 2, 'b', 'old'), NULL),
        (3, 'y', 30, 'kept', NULL, NULL),
        (4, 'y', 40, 'kept', named_struct('a', 4, 'b', 'old'), NULL) AS v (id, p, n, own, st, list)""";
  private static final String SOURCE =
      """
      SELECT * FROM VALUES
        (1, 'x', 5000000000, 'new', named_struct('c', 1.5, 'A', 7L), array(named_struct('j', 'new', 'k', 2)), map('q', array(1))),
        (2, 'x', 21, NULL, NULL, NULL, NULL),
        (3, 'y', 31, 'new', NULL, NULL, NULL),
        (5, 'z', 51, 'new', named_struct('c', 2.5, 'A', 8L), NULL, NULL) AS v (id, p, N, extra, st, list, more)""";

  private final Flink flink = Flink.batch().set("parallelism.default", "1");
  @TempDir Path dir;

  @Test
  void starsAddColumnsAndFieldsAndWidenTypes() throws IOException {
    create(
        "'delta.enableTypeWidening' = 'true', 'delta.columnMapping.mode' = 'name', 'delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true'");
    compare(MERGE + "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");

    assertThat(Kernel.read(dir.resolve("ours"))).hasSize(5);
    assertThat(flink.read(dir.resolve("ours")))
        .containsExactlyInAnyOrderElementsOf(Spark.read(dir.resolve("theirs")));
    Spark.sql(
        "SET spark.databricks.delta.incremental.commit.verify = true",
        fill("UPDATE $t SET extra = 'spark'", "ours"));
  }

  @Test
  @Tag("slow")
  void assignmentsAddOnlyWhatTheyName() throws IOException {
    create("'team' = 'a'");
    compare(MERGE + "WHEN MATCHED AND s.id > 9 THEN UPDATE SET extra = 'none'");
    compare(
        MERGE
            + """
        WHEN MATCHED AND s.id = 1 THEN UPDATE SET st.c = s.st.c, n = 11
        WHEN MATCHED THEN UPDATE SET st = s.st
        WHEN NOT MATCHED THEN INSERT (id, p, st, more) VALUES (s.id, s.p, s.st, s.more)
        WHEN NOT MATCHED BY SOURCE THEN UPDATE SET own = 'alone'""");
    compare(MERGE + "WHEN MATCHED THEN UPDATE SET st = s.st, list = s.list");

    long version = version("ours");
    assertThatThrownBy(
            () -> flink.sql(fill(MERGE + "WHEN MATCHED THEN UPDATE SET typo = 1", "ours")))
        .hasMessageContaining("Neither the table nor the source has a column `typo`");
    Table more = flink.env().sqlQuery("SELECT 1 AS id, 5000000000 AS n, TRUE AS flag");
    DeltaTable ours = DeltaTable.forPath(flink.env(), dir.resolve("ours").toString());
    assertThatThrownBy(
            () ->
                ours.merge(more, "t.id = s.id")
                    .withSchemaEvolution()
                    .whenMatched()
                    .updateAll()
                    .execute())
        .hasMessageContaining("does not fit `n`");
    assertThat(version("ours")).isEqualTo(version);
  }

  private void create(String properties) throws IOException {
    Spark.sql(
        fill("CREATE TABLE $s USING delta AS " + SOURCE, "ours"),
        fill(
            "CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES ("
                + properties
                + ") AS "
                + TARGET,
            "ours"),
        fill("ALTER TABLE $t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = 'true')", "ours"));
    FileUtils.copy(
        new org.apache.flink.core.fs.Path(dir.resolve("ours").toUri()),
        new org.apache.flink.core.fs.Path(dir.resolve("theirs").toUri()),
        false);
  }

  private void compare(String statement) {
    long before = version("ours");
    long theirsBefore = version("theirs");
    assertThat(flink.sql(fill(statement, "ours"))).isEqualTo(Spark.sql(fill(statement, "theirs")));
    assertThat(version("ours")).isEqualTo(before + 1);
    assertThat(Spark.schema(dir.resolve("ours"))).isEqualTo(Spark.schema(dir.resolve("theirs")));
    assertThat(Spark.read(dir.resolve("ours")))
        .containsExactlyInAnyOrderElementsOf(Spark.read(dir.resolve("theirs")));
    assertThat(changes("ours", before + 1))
        .containsExactlyInAnyOrderElementsOf(changes("theirs", theirsBefore + 1));
  }

  private List<String> changes(String table, long version) {
    return Spark.sql(
        "SELECT * EXCEPT (_commit_timestamp, _commit_version) FROM table_changes_by_path('%s', %d)"
            .formatted(dir.resolve(table), version));
  }

  private long version(String table) {
    return TableRef.of(dir.resolve(table).toString()).log().latest().version();
  }

  private String fill(String statement, String table) {
    return statement
        .replace("$t", Spark.name(dir.resolve(table)))
        .replace("$s", Spark.name(dir.resolve("source")));
  }
}
