package dev.flinkdelta.table.internal.alter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.util.List;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.Test;

class AlterTableTest extends CatalogTestBase {
  private static final String EVOLVING =
      " WITH ('delta.columnMapping.mode' = 'name', 'delta.enableTypeWidening' = 'true')";

  @Test
  void columnsAreAddedInEitherSpellingAndOldRowsReadNull() {
    sql.run(
        "CREATE TABLE t (id INT)",
        "INSERT INTO t VALUES (1)",
        "ALTER TABLE t ADD (a STRING COMMENT 'one' FIRST, twice AS id * 2)",
        "alter table T add columns (b DECIMAL(5, 2) comment 'two' after A, c struct<x: long>)",
        "ALTER TABLE t ADD COLUMN ts TIMESTAMP_LTZ(3)",
        "ALTER TABLE t ADD COLUMN thrice AS id * 3");

    assertThat(schema().getColumnNames())
        .containsExactly("a", "b", "id", "twice", "c", "ts", "thrice");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("null, null, 1, 2, null, null, 3");
    assertThat(latest("t").schema().field(1).comment()).contains("two");
    assertThat(schema().getColumn("ts").orElseThrow().getDataType())
        .hasToString("TIMESTAMP_LTZ(3)");
    assertRefused("ALTER TABLE t ADD COLUMNS (ID INT)", "already");
    assertRefused("ALTER TABLE t ADD COLUMNS (twice INT)", "already");
    assertRefused("ALTER TABLE t ADD n INT NOT NULL", "cannot be NOT NULL");
  }

  @Test
  void dropRenameAndWideningSayWhichPropertyTheyNeed() {
    sql.run("CREATE TABLE t (id INT, name STRING)");

    assertRefused("ALTER TABLE t DROP name", "'delta.columnMapping.mode' = 'name'");
    assertRefused("ALTER TABLE t RENAME COLUMN name TO n", "'delta.columnMapping.mode' = 'name'");
    assertRefused("ALTER TABLE t MODIFY id BIGINT", "'delta.enableTypeWidening' = 'true'");
    assertRefused("ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED", "delta.enableDeletionVectors");
    assertRefused("ALTER TABLE t MODIFY name INT", "`name`", "STRING", "INT");
    assertThat(latest("t").version()).isZero();
  }

  @Test
  void dropAndRenameRewriteNoDataAndADroppedColumnNeverReturns() {
    sql.run(
        "CREATE TABLE t (id INT, secret STRING, p STRING) PARTITIONED BY (p)",
        "INSERT INTO t VALUES (1, 'old', 'a')");
    List<AddFile> files = latest("t").files().toList();

    sql.run(
        "ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name',"
            + " 'delta.dataSkippingStatsColumns' = 'id,secret')",
        "ALTER TABLE t RENAME id TO n",
        "ALTER TABLE t RENAME COLUMN p TO `the part`",
        "ALTER TABLE t DROP COLUMNS IF EXISTS (secret, absent)",
        "ALTER TABLE t ADD secret STRING");

    assertThat(latest("t").files().toList()).isEqualTo(files);
    assertThat(sql.query("SELECT n, secret FROM t WHERE `the part` = 'a'"))
        .containsExactly("1, null");
    assertThat(sql.query("SHOW TBLPROPERTIES t ('delta.dataSkippingStatsColumns')"))
        .containsExactly("delta.dataSkippingStatsColumns, `n`");
    assertThat(operations("t"))
        .startsWith(
            "ADD COLUMNS", "DROP COLUMNS", "RENAME COLUMN", "RENAME COLUMN", "SET TBLPROPERTIES");
    assertRefused("ALTER TABLE t DROP COLUMN `the part`", "partition column");
  }

  @Test
  void typesWidenAndOldFilesAreReadInTheNewType() {
    sql.run(
        "CREATE TABLE t (i INT, f FLOAT, d DECIMAL(4, 1), dt DATE, a ARRAY<SMALLINT>)" + EVOLVING,
        "INSERT INTO t VALUES (1, 0.5, 2.5, DATE '2024-02-29', ARRAY[CAST(3 AS SMALLINT)])",
        "ALTER TABLE t MODIFY (i BIGINT, f DOUBLE)",
        "ALTER TABLE t ALTER COLUMN d TYPE DECIMAL(8, 3)",
        "ALTER TABLE t CHANGE dt dt TIMESTAMP_NTZ",
        "ALTER TABLE t ALTER COLUMN a.element TYPE INT",
        "INSERT INTO t (i) VALUES (5000000000)");

    assertThat(sql.query("SELECT * FROM t"))
        .containsExactlyInAnyOrder(
            "1, 0.5, 2.500, 2024-02-29T00:00, [3]", "5000000000, null, null, null, null");
    assertThat(latest("t").schema().field(4).metadata().get("delta.typeChanges"))
        .contains("\"fromType\":\"short\"", "\"fieldPath\":\"element\"");
    assertRefused("ALTER TABLE t MODIFY i INT", "BIGINT", "INT");
    assertRefused("ALTER TABLE t MODIFY d DECIMAL(8, 4)", "DECIMAL(8, 4)");
  }

  @Test
  void nestedFieldsChangeByTheirPathOrWithAWholeNewRow() {
    sql.run(
        "CREATE TABLE t (s ROW<a INT, b STRING>, l ARRAY<ROW<x INT>>)" + EVOLVING,
        "INSERT INTO t SELECT ROW(1, 'b'), ARRAY[ROW(2)]",
        "ALTER TABLE t ADD COLUMNS (s.c DATE FIRST, l.element.y STRING)",
        "ALTER TABLE t RENAME s.a TO n",
        "ALTER TABLE t DROP s.b",
        "ALTER TABLE t MODIFY s ROW<n BIGINT, c DATE, e INT>",
        "ALTER TABLE t ALTER COLUMN l.element.x COMMENT 'deep'");

    assertThat(latest("t").schema())
        .hasToString(
            "ROW<`s` ROW<`n` BIGINT, `c` DATE, `e` INT>, `l` ARRAY<ROW<`x` INT, `y` STRING>>>");
    assertThat(sql.query("SELECT * FROM t")).containsExactly("(1, null, null), [(2, null)]");
    assertRefused("ALTER TABLE t MODIFY s ROW<m BIGINT, c DATE, e INT>", "RENAME COLUMN");
    assertRefused("ALTER TABLE t ADD COLUMN l.z INT", "has no fields");
    assertRefused("ALTER TABLE t DROP COLUMN s.absent", "no column `absent`");
  }

  @Test
  void commentsPositionsPropertiesAndOptionsChange() {
    sql.run(
        "CREATE TABLE t (a INT, b INT, c INT) WITH ('owner' = 'ada', 'sink.parallelism' = '1')",
        "ALTER TABLE t MODIFY c INT COMMENT 'flink' FIRST",
        "ALTER TABLE t ALTER COLUMN a AFTER b",
        "COMMENT ON COLUMN t.a IS 'spark'",
        "COMMENT ON TABLE t IS 'whole'",
        "ALTER TABLE t SET ('DELTA.CHECKPOINTINTERVAL' = '5', 'userMetadata' = 'nightly')",
        "ALTER TABLE t RESET ('sink.parallelism')",
        "ALTER TABLE t UNSET TBLPROPERTIES ('owner')",
        "ALTER TABLE IF EXISTS absent ADD COLUMNS (x INT)");

    assertThat(sql.query("SHOW CREATE TABLE t").get(0))
        .containsSubsequence(
            "`c` INT COMMENT 'flink'", "`b` INT", "`a` INT COMMENT 'spark'", "COMMENT 'whole'")
        .contains("'delta.checkpointInterval' = '5'", "'userMetadata' = 'nightly'")
        .doesNotContain("owner", "parallelism");
    assertRefused("ALTER TABLE t UNSET TBLPROPERTIES ('owner')", "no property 'owner'");
    assertRefused("ALTER TABLE t SET ('delta.checkpointInterval' = 'often')", "whole number");
    assertRefused("ALTER TABLE t SET ('table-path' = '/elsewhere')", "cannot change");
    assertRefused(
        "ALTER TABLE t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'id')", "only from");
  }

  @Test
  void aConstraintIsCheckedAgainstTheRowsAndThenAgainstEveryWrite() {
    sql.run(
        "CREATE TABLE t (id INT, qty INT)" + EVOLVING,
        "INSERT INTO t VALUES (1, 5), (2, 0), (3, -1)");

    assertRefused("ALTER TABLE t ADD CONSTRAINT positive CHECK (qty > 0)", "2 rows", "qty > 0");
    assertRefused("ALTER TABLE t SET ('delta.constraints.positive' = 'qty > 0')", "2 rows");
    assertRefused("ALTER TABLE t ADD CONSTRAINT typo CHECK (qyt > 0)", "qyt");
    sql.run("ALTER TABLE t ADD CONSTRAINT Small CHECK (qty < 10)");
    assertRefused("ALTER TABLE t ADD CONSTRAINT small CHECK (qty < 9)", "already");
    assertRefused("ALTER TABLE t DROP qty", "constraint `small`");
    assertRefused("ALTER TABLE t RENAME COLUMN qty TO q", "constraint `small`");
    assertRefused("INSERT INTO t VALUES (4, 10)", "small");

    sql.run("ALTER TABLE t DROP CONSTRAINT SMALL", "ALTER TABLE t DROP CONSTRAINT IF EXISTS small");
    assertThat(operations("t"))
        .containsExactly("DROP CONSTRAINT", "ADD CONSTRAINT", "WRITE", "CREATE TABLE");
  }

  @Test
  void aRowWrittenDuringTheCheckStopsTheConstraint() {
    sql.run("CREATE TABLE t (qty INT)");

    assertThatThrownBy(
            () ->
                TableEditor.alter(
                    Session.of(sql.env()),
                    latest("t").table(),
                    editor -> {
                      editor.columns().setNullable(ColumnPath.of("qty"), false);
                      sql.run("INSERT INTO t VALUES (CAST(NULL AS INT))");
                    }))
        .isInstanceOf(ConcurrentCommitException.class);
    assertRefused("ALTER TABLE t ALTER COLUMN qty SET NOT NULL", "1 row");
    assertRefused("ALTER TABLE t MODIFY qty INT NOT NULL", "1 row");
  }

  @Test
  void aPrimaryKeyIsAddedOnlyOverUniqueRowsAndFollowsItsColumn() {
    sql.run(
        "CREATE TABLE t (id INT, n INT) WITH ('delta.enableDeletionVectors' = 'true',"
            + " 'delta.columnMapping.mode' = 'name')",
        "INSERT INTO t VALUES (1, 7), (2, 7)");

    assertRefused("ALTER TABLE t ADD PRIMARY KEY (n) NOT ENFORCED", "{\"n\":7}");
    sql.run(
        "ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED", "ALTER TABLE t RENAME COLUMN id TO k");
    assertThat(schema().getPrimaryKey().orElseThrow().getColumns()).containsExactly("k");
    assertRefused("ALTER TABLE t DROP COLUMN k", "primary key");
    assertRefused("ALTER TABLE t ALTER COLUMN k DROP NOT NULL", "primary key");

    sql.run("ALTER TABLE t DROP PRIMARY KEY");
    assertThat(schema().getPrimaryKey()).isEmpty();
  }

  @Test
  void watermarksAndComputedColumnsComeAndGo() {
    sql.run(
        "CREATE TABLE t (id INT, ts TIMESTAMP_LTZ(6), twice AS id * 2)" + EVOLVING,
        "ALTER TABLE t MODIFY ts TIMESTAMP_LTZ(3)",
        "ALTER TABLE t ADD WATERMARK FOR ts AS ts - INTERVAL '1' SECOND");

    assertThat(schema().getWatermarkSpecs()).hasSize(1);
    assertRefused("ALTER TABLE t DROP COLUMN ts", "the watermark");
    assertRefused("ALTER TABLE t RENAME COLUMN id TO n", "computed column `twice`");

    sql.run(
        "ALTER TABLE t DROP WATERMARK",
        "ALTER TABLE t DROP COLUMN twice",
        "ALTER TABLE t DROP COLUMN ts");
    assertThat(schema().getColumnNames()).containsExactly("id");
    assertThat(latest("t").metadata().configuration()).doesNotContainKey("flink.schema");
  }

  private ResolvedSchema schema() {
    return sql.env().from("t").getResolvedSchema();
  }

  @Test
  void sparksSpellingsCheckAndRemoveOptionsAsFlinksDo() {
    sql.run("CREATE TABLE o (id INT) WITH ('sink.parallelism' = '2', 'owner' = 'ada')");

    assertRefused(
        "ALTER TABLE o SET TBLPROPERTIES ('sink.paralelism' = '3')", "'sink.parallelism'");
    assertRefused("ALTER TABLE o SET TBLPROPERTIES ('flink.schema' = 'x')", "follows the schema");
    sql.run("ALTER TABLE o UNSET TBLPROPERTIES IF EXISTS ('sink.parallelism', owner)");
    assertThat(latest("o").metadata().configuration()).isEmpty();
  }
}
