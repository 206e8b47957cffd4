package dev.flinkdelta.table.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** REPLACE COLUMNS, SET LOCATION and VACUUM LITE. */
class RemainingStatementsTest extends CatalogTestBase {
  @Test
  void replaceColumnsKeepsTheValuesOfColumnsThatKeepTheirNames() {
    sql.run(
        "CREATE TABLE t (a INT COMMENT 'old', b STRING)",
        "INSERT INTO t VALUES (1, 'x')",
        "ALTER TABLE t REPLACE COLUMNS (b STRING COMMENT 'new', c DOUBLE, a INT)");

    assertThat(sql.query("SELECT * FROM t")).containsExactly("x, null, 1");
    assertThat(latest("t").schema().fields())
        .extracting(field -> field.comment().orElse(""))
        .containsExactly("new", "", "");
    assertThat(latest("t").log().commit(2).info().operation()).isEqualTo("REPLACE COLUMNS");
    assertRefused("ALTER TABLE t REPLACE COLUMNS (b STRING, c DOUBLE, d INT)", "RENAME COLUMN");
    assertRefused("ALTER TABLE t REPLACE COLUMNS (b STRING, c DOUBLE)", "column mapping");
    assertRefused("ALTER TABLE t REPLACE COLUMNS (b INT, c DOUBLE, a INT)", "not a widening");
    assertRefused("ALTER TABLE t REPLACE COLUMNS (b STRING, c DOUBLE, a INT, A INT)", "twice");
  }

  @Test
  void setLocationMovesANameToATableWithTheSameColumns() {
    Path first = outside.resolve("first");
    Path second = outside.resolve("second");
    sql.run(
        "CREATE TABLE t (id INT) LOCATION '%s'".formatted(first),
        "CREATE TABLE delta.`%s` (id INT)".formatted(second),
        "CREATE TABLE other (id STRING)",
        "ALTER TABLE t SET LOCATION '%s'".formatted(second),
        "COMMENT ON TABLE t IS 'moved'");

    assertThat(latest(first).version()).isZero();
    assertThat(latest(second).metadata().description()).isEqualTo("moved");
    assertRefused("ALTER TABLE t SET LOCATION '%s/other'".formatted(warehouse), "has the columns");
    assertRefused("ALTER TABLE t SET LOCATION '%s/none'".formatted(outside), "no Delta table");
    assertRefused("ALTER TABLE other SET LOCATION '%s'".formatted(first), "created with LOCATION");
  }

  @Test
  void vacuumLiteLeavesTheFilesThatTheLogDoesNotName() throws IOException {
    sql.run("CREATE TABLE t (id INT)", "INSERT INTO t VALUES (1)");
    Path removed = warehouse.resolve("t").resolve(latest("t").files().toList().get(0).path());
    Path stray = Files.writeString(warehouse.resolve("t/stray.parquet"), "");

    sql.run("TRUNCATE TABLE t", "VACUUM t RETAIN 0 HOURS LITE FORCE");

    assertThat(removed).doesNotExist();
    assertThat(stray).exists();
    assertRefused("VACUUM t USING INVENTORY files", "Leave out USING INVENTORY");
  }
}
