package dev.flinkdelta.table.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Declarations that no later statement could use are refused when they are made. */
class UnusableTablesTest extends CatalogTestBase {
  private static final String COLUMNS =
      " (id INT PRIMARY KEY NOT ENFORCED, rev INT, tags ARRAY<INT>, twice AS id * 2)";
  private static final String ORDERING = "sink.ordering-column";

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void createRefusesATableThatCouldNeverBeWritten(boolean linked) {
    String create = "CREATE TABLE t" + COLUMNS + location(linked);

    assertRefused(create + " WITH ('sink.ordering-column' = 'absent')", "`absent`", ORDERING);
    assertRefused(create + " WITH ('sink.ordering-column' = 'twice')", "stored columns");
    assertRefused(create + " WITH ('sink.ordering-column' = 'tags')", "Use a number");
    assertRefused(create + " WITH ('delta.enableDeletionVectors' = 'false')", "deletion vectors");
    assertRefused(
        "CREATE TABLE t"
            + location(linked)
            + " WITH ('sink.ordering-column' = 'id') AS SELECT 1 AS id",
        "no primary key");
    assertThat(warehouse).isEmptyDirectory();
    assertThat(outside).isEmptyDirectory();

    sql.run(create);
    assertRefused("REPLACE TABLE t" + COLUMNS + " WITH ('sink.ordering-column' = 'x')", "`x`");
    assertRefused(
        "CREATE TABLE u"
            + SqlSession.with(linked ? outside : warehouse.resolve("t"), ORDERING, "x"),
        "`x`");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void alterKeepsATableWritableAndARenameCarriesTheOption(boolean linked) {
    sql.run(
        "CREATE TABLE t"
            + COLUMNS
            + location(linked)
            + " WITH ('sink.ordering-column' = 'rev', 'delta.columnMapping.mode' = 'name')");

    for (String change :
        List.of(
            "DROP rev",
            "DROP COLUMN rev",
            "DROP COLUMNS (tags, rev)",
            "DROP PRIMARY KEY",
            "SET ('sink.ordering-column' = 'absent')")) {
      assertRefused("ALTER TABLE t " + change, ORDERING);
    }
    assertRefused(
        "ALTER TABLE t SET ('delta.enableDeletionVectors' = 'false')", "deletion vectors");
    assertRefused(
        "ALTER TABLE t UNSET TBLPROPERTIES ('delta.enableDeletionVectors')", "deletion vectors");
    sql.run("ALTER TABLE t RENAME rev TO r2", "ALTER TABLE t RENAME COLUMN r2 TO r3");

    assertThat(sql.query("SHOW CREATE TABLE t").get(0)).contains("'sink.ordering-column' = 'r3'");
    sql.run("INSERT INTO t (id, r3) VALUES (1, 5), (1, 3)");
    assertThat(sql.query("SELECT r3 FROM t")).containsExactly("5");
    sql.run("ALTER TABLE t RESET ('sink.ordering-column')", "ALTER TABLE t DROP r3");
  }

  @Test
  void aTypeThatDiffersFromTheTablesIsRefusedWithTheTypeToWrite() {
    String at = ") USING DELTA LOCATION " + SqlSession.literal(outside);
    sql.run(
        "CREATE TABLE t (n INT, ts TIMESTAMP_LTZ, plain TIMESTAMP, r ARRAY<ROW<ts TIMESTAMP_LTZ>>"
            + at);

    assertRefused("CREATE TABLE u (TS TIMESTAMP" + at, "`ts`", "Write TIMESTAMP_LTZ");
    assertRefused("CREATE TABLE u (plain TIMESTAMP_LTZ" + at, "Write TIMESTAMP,");
    assertRefused("CREATE TABLE u (r ARRAY<STRUCT<ts: TIMESTAMP>>" + at, "r.element.ts");
    assertRefused("CREATE TABLE u (n STRING" + at, "Write INT");
    sql.run("CREATE TABLE u (n BIGINT, ts TIMESTAMP_LTZ(9)" + at);
    assertThat(sql.query("SHOW TABLES")).containsExactly("t", "u");
  }

  private String location(boolean linked) {
    return linked ? " LOCATION " + SqlSession.literal(outside) : "";
  }
}
