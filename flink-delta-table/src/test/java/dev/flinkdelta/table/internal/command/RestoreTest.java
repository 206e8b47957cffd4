package dev.flinkdelta.table.internal.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class RestoreTest extends CatalogTestBase {

  @Test
  void restoreIsANewVersionThatReportsWhatItChanged() {
    sql.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)", "INSERT OVERWRITE t VALUES (2)");

    Row result = sql.rows("RESTORE TABLE t TO VERSION AS OF 1").get(0);

    assertThat(result.getField("num_restored_files")).isEqualTo(1L);
    assertThat(result.getField("num_removed_files")).isEqualTo(1L);
    assertThat(result.getField("table_size_after_restore"))
        .isEqualTo(latest("t").files().toList().get(0).size());
    assertThat(sql.query("SELECT 3, id FROM t UNION ALL SELECT 2, id FROM `t@v2`"))
        .containsExactlyInAnyOrder("3, 1", "2, 2");
    assertThat(sql.query("DESCRIBE HISTORY t LIMIT 1"))
        .singleElement()
        .asString()
        .contains("RESTORE, {version=1}", "numRestoredFiles=1");
  }

  @Test
  void restoreRefusesWhenAFileIsGone() throws IOException {
    sql.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    AddFile file = latest("t").files().toList().get(0);
    sql.run("TRUNCATE TABLE t");
    Files.delete(warehouse.resolve("t").resolve(file.path()));

    assertRefused("RESTORE TABLE t TO VERSION AS OF 1", file.path(), "VACUUM");
    assertRefused("CALL sys.restore(`table` => 'default.t', version => 1)", file.path());
    assertThat(latest("t").version()).isEqualTo(2);
  }

  @Test
  void restoreBringsBackRowsThatADeletionVectorHid() {
    sql.run(
        "CREATE TABLE t (id INT PRIMARY KEY, name STRING) WITH ('sink.parallelism' = '1')",
        "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
        "INSERT INTO t VALUES (1, 'changed')");
    assertThat(latest("t").files().toList()).anyMatch(file -> file.deletionVector() != null);

    sql.run("RESTORE TABLE t TO VERSION AS OF 1");
    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, a", "2, b");
    sql.run("RESTORE TABLE t TO VERSION AS OF 2");
    assertThat(sql.query("SELECT * FROM t")).containsExactlyInAnyOrder("1, changed", "2, b");
  }

  @Test
  void restoreToBeforeColumnMappingBringsTheOldColumnsBack() {
    sql.run(
        "CREATE TABLE t (id INT, s ROW<a INT>)",
        "INSERT INTO t VALUES (1, ROW(2))",
        "ALTER TABLE t SET ('delta.columnMapping.mode' = 'name', 'delta.enableInCommitTimestamps' = 'true')",
        "ALTER TABLE t RENAME COLUMN s.a TO b",
        "ALTER TABLE t DROP id",
        "RESTORE TABLE t TO VERSION AS OF 1");

    assertThat(sql.query("SELECT id, s.a FROM t")).containsExactly("1, 2");
    assertThat(latest("t").metadata().configuration())
        .containsEntry("delta.inCommitTimestampEnablementVersion", "2");
  }

  @Test
  void anAppendOnlyTableLosesNoRowsToARestore() {
    sql.run(
        "CREATE TABLE t (id INT)",
        "INSERT INTO t VALUES (1)",
        "ALTER TABLE t SET ('delta.appendOnly' = 'true')");

    assertRefused("RESTORE TABLE t TO VERSION AS OF 0", "append-only");
    assertRefused("TRUNCATE TABLE t", "append-only");
  }

  @Test
  void aProcedureDoesNotGuessWhichTableIsMeant() {
    sql.run(
        "CREATE TABLE t (id INT)", "CREATE DATABASE other", "USE other", "CREATE TABLE t (id INT)");

    assertRefused("CALL sys.restore(`table` => 't', version => 0)", "'database.table'");
    assertRefused("CALL sys.restore(`table` => 'other.t')", "either version");
    assertRefused("RESTORE TABLE t TO 1", "VERSION AS OF");
    assertRefused("RESTORE TABLE absent TO VERSION AS OF 1", "no table lake.other.absent");
    assertThat(sql.query("SHOW PROCEDURES FROM sys")).contains("restore", "convert_to_delta");
  }
}
