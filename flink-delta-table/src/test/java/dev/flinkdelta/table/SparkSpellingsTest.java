package dev.flinkdelta.table;

import static dev.flinkdelta.table.testing.SqlSession.literal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.junit.jupiter.api.Test;

class SparkSpellingsTest extends CatalogTestBase {

  @Test
  void sparksCreateTableIsTakenWithItsClausesInAnyOrder() {
    sql.run(
        """
        -- a comment; with a semicolon
        create external table if not exists t (
          id long not null comment 'key', value binary, seen timestamp_ntz,
          s struct<long: short comment 'odd name', m: map<string, array<byte>>>,
          constraint positive check (id > 0)
        ) tblproperties (delta.appendOnly = TRUE, "team" = "it's us", retries = 3)
        location %s using DELTA partitioned by (dt date) comment 'why';"""
            .formatted(literal(outside)));

    Metadata metadata = latest(outside).metadata();
    assertThat(metadata.schema().toString())
        .isEqualTo(
            "ROW<`id` BIGINT NOT NULL, `value` BYTES, `seen` TIMESTAMP, `s` ROW<`long` SMALLINT,"
                + " `m` MAP<STRING, ARRAY<TINYINT>>>, `dt` DATE>");
    assertThat(metadata.partitionColumns()).containsExactly("dt");
    assertThat(metadata.description()).isEqualTo("why");
    assertThat(sql.query("show tblproperties t"))
        .containsExactly(
            "delta.appendOnly, true",
            "delta.constraints.positive, id > 0",
            "retries, 3",
            "team, it's us");
    assertThat(sql.query("DESCRIBE TABLE t")).hasSize(5);
    assertThat(operations(literal(outside))).containsExactly("CREATE TABLE");
  }

  @Test
  void whatCannotBeDoneSaysWhatToTypeInstead() {
    assertRefused("CREATE TABLE t (id INT) USING PARQUET", "'connector' = 'filesystem'");
    assertRefused("CREATE TABLE t (id INT) CLUSTERED BY (id) INTO 4 BUCKETS", "CLUSTER BY");
    assertRefused("CREATE TABLE t (id INT) SHALLOW CLONE s", "CLONE follows");

    assertRefused("CREATE TABLE t (id INT, CHECK (id > 0))", "CONSTRAINT name CHECK");
    assertRefused("CREATE TABLE t (id INT, CONSTRAINT c CHECK (di > 0))", "di");
    assertRefused("CREATE TABLE t (id INT, t TIME)", "`t`", "Delta lacks");
    assertRefused("CREATE TABLE t (a " + "ARRAY<".repeat(5_000) + "INT)", "nested at most");
    assertThat(sql.query("SHOW TABLES")).isEmpty();

    sql.run("CREATE TABLE t (id INT)");
    assertRefused(
        "INSERT INTO t /*+ OPTIONS('mergeSchema' = 'true') */ SELECT 1, 2", "ALTER TABLE");
    assertRefused("INSERT INTO " + SqlSession.name(outside) + " SELECT 1", "CREATE TABLE first");
  }

  @Test
  void insertTakesTheWordTableAndReplaceWhere() {
    sql.run(
        "CREATE SCHEMA s",
        "CREATE TABLE s.t (id INT, p STRING) USING DELTA PARTITIONED BY (p)",
        "INSERT INTO TABLE s.t VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO s.t REPLACE WHERE p = 'a' SELECT 3, 'a'");

    assertThat(sql.query("SELECT * FROM s.t")).containsExactlyInAnyOrder("3, a", "2, b");
  }

  @Test
  void literalsInValuesTakeTheTypeOfTheirColumnIfTheyFitIt() {
    sql.run(
        "CREATE TABLE t (y TINYINT, twice AS y * 2, d DATE, ts TIMESTAMP_LTZ(6), s ROW<a INT>, p INT)"
            + " PARTITIONED BY (p)",
        "INSERT INTO t PARTITION (p = 1) VALUES (-128, '2024-02-29', '2024-02-29 10:00:00.000001', NULL),"
            + " (null, NULL, '2024-03-01', NULL)");

    assertThat(sql.query("SELECT y, d, ts, s FROM t"))
        .containsExactlyInAnyOrder(
            "-128, 2024-02-29, 2024-02-29T10:00:00.000001Z, null",
            "null, null, 2024-03-01T00:00:00Z, null");
    assertThatThrownBy(() -> sql.run("INSERT INTO t (y) VALUES (128)"))
        .hasStackTraceContaining("128 does not fit `y`");
    for (String bad :
        List.of("(d) VALUES ('2023-02-29')", "(ts) VALUES ('2024-01-01 10:00:00+02')")) {
      assertThatThrownBy(() -> sql.run("INSERT INTO t " + bad))
          .hasMessageContaining("Incompatible types");
    }
  }

  @Test
  void usingDeltaWorksInFlinksOwnCatalogToo() {
    SqlSession plain =
        SqlSession.batch()
            .run("CREATE TABLE t USING DELTA LOCATION " + literal(outside) + " AS SELECT 1 AS id");

    assertThat(plain.query("SELECT * FROM t")).containsExactly("1");
  }

  @Test
  void aTableNamedLikeAKeywordCanStillBeDescribed() {
    sql.run("CREATE TABLE history (id INT)");

    assertThat(sql.query("DESCRIBE history")).singleElement().asString().startsWith("id, INT");
    assertThat(sql.query("DESC HISTORY history;")).hasSize(1);
  }
}
