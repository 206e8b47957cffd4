package dev.flinkdelta.table.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.PlanReference;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Defaults, generated columns and identity columns in SQL. */
class FilledColumnsTest extends CatalogTestBase {
  private static final String COLUMNS =
      "(id BIGINT NOT NULL GENERATED ALWAYS AS IDENTITY (START WITH -10 INCREMENT BY -5) COMMENT 'key',"
          + " ts TIMESTAMP(6), state STRING DEFAULT 'it''s, (new)' NOT NULL, qty SMALLINT DEFAULT 1 + 2,"
          + " dt DATE GENERATED ALWAYS AS (CAST(ts AS DATE))) PARTITIONED BY (dt)";

  @Test
  void declarationsComeBackFromShowCreateInBothClientsAndFromLikeAndTheBuilder() {
    sql.run("CREATE TABLE t " + COLUMNS);
    String ours = String.valueOf(sql.rows("SHOW CREATE TABLE t").get(0).getField(0));
    String flinks =
        String.valueOf(sql.env().executeSql("SHOW CREATE TABLE t").collect().next().getField(0));
    sql.run(
        ours.replace("`t`", "`a`"),
        "CREATE TABLE b LIKE t",
        "CREATE TABLE c (x INT)",
        "REPLACE TABLE c " + COLUMNS);
    sql.env().executeSql(flinks.replace("`t`", "`d`"));
    DeltaTable.createIfNotExists(sql.env())
        .tableName("e")
        .addColumn(
            DeltaTable.columnBuilder("id")
                .dataType("BIGINT NOT NULL")
                .generatedAlwaysAsIdentity(-10, -5)
                .comment("key"))
        .addColumn("ts", "TIMESTAMP(6)")
        .addColumn(
            DeltaTable.columnBuilder("state")
                .dataType(DataTypes.STRING())
                .nullable(false)
                .defaultValue("'it''s, (new)'"))
        .addColumn(DeltaTable.columnBuilder("qty").dataType("SMALLINT").defaultValue("1 + 2"))
        .addColumn(
            DeltaTable.columnBuilder("dt").dataType("DATE").generatedAlwaysAs("CAST(ts AS DATE)"))
        .execute();
    sql.run(
        "ALTER TABLE d ADD extra INT",
        "ALTER TABLE d SET ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE d RENAME state TO status");

    assertThat(ours)
        .contains(
            "`id` BIGINT NOT NULL GENERATED ALWAYS AS IDENTITY (START WITH -10 INCREMENT BY -5) COMMENT 'key',",
            "`dt` DATE GENERATED ALWAYS AS (CAST(ts AS DATE))")
        .doesNotContain(ColumnClause.PREFIX);
    for (String copy : List.of("a", "b", "c", "e")) {
      assertThat(latest(copy).schema()).as(copy).isEqualTo(latest("t").schema());
      assertThat(latest(copy).metadata().configuration()).as(copy).isEmpty();
    }
    assertThat(ColumnClause.options(latest("d").schema()))
        .hasSize(4)
        .containsEntry("flink.column.status", "NOT NULL DEFAULT 'it''s, (new)'");
  }

  @Test
  void aDefaultKeepsItsHourWhenTheClocksGoBack() {
    sql.env().getConfig().set("table.local-time-zone", "Europe/Berlin");
    sql.run(
        "CREATE TABLE t (id INT, ts TIMESTAMP_LTZ(6) DEFAULT '2024-10-27 01:30:00Z')",
        "INSERT INTO t VALUES (1, DEFAULT)",
        "INSERT INTO t (id) VALUES (2)");
    sql.env().getConfig().set("table.local-time-zone", "UTC");

    assertThat(sql.query("SELECT id, DATE_FORMAT(ts, 'HH:mm') FROM t"))
        .containsExactlyInAnyOrder("1, 01:30", "2, 01:30");
  }

  @Test
  void aDefaultAndALiteralKeepTheirMicrosecondsWhenTheClocksGoBack() {
    String first = "'2024-10-27 00:30:00.123456Z'";
    String second = "'2024-10-27 01:30:00.123456Z'";
    sql.set("table.local-time-zone", "Europe/Berlin")
        .run(
            "CREATE TABLE t (id INT, a TIMESTAMP_LTZ(6) DEFAULT %s, b TIMESTAMP_LTZ(6) DEFAULT %s)"
                .formatted(first, second),
            "INSERT INTO t VALUES (1, DEFAULT, DEFAULT), (2, TIMESTAMP %s, TIMESTAMP %s)"
                .formatted(first, second),
            "INSERT INTO t (id) VALUES (3)");
    assertThat(sql.query("UPDATE t SET a = DEFAULT, b = DEFAULT WHERE id = 3 AND b = " + second))
        .containsExactly("1");
    sql.set("table.local-time-zone", "UTC");

    assertThat(sql.query("SELECT CAST(a AS STRING), CAST(b AS STRING) FROM t"))
        .hasSize(3)
        .containsOnly("2024-10-27 00:30:00.123456, 2024-10-27 01:30:00.123456");
  }

  @Test
  void statementsFillWhatTheyLeaveOutOrCallDefault() {
    sql.run("CREATE TABLE t " + COLUMNS);
    sql.env().getConfig().set("parallelism.default", "1");
    sql.run(
        "INSERT INTO t (ts) VALUES ('2024-01-01 10:00:00')",
        "ALTER TABLE t ALTER COLUMN qty SET DEFAULT 7",
        "INSERT INTO t VALUES (DEFAULT, '2024-01-02 10:00:00', DEFAULT, NULL, default)",
        "INSERT INTO t (ts, state, qty) SELECT TIMESTAMP '2024-01-03 10:00:00', 'c', DEFAULT",
        "ALTER TABLE t ALTER state DROP DEFAULT",
        "UPDATE t SET qty = DEFAULT, ts = TIMESTAMP '2024-02-01 00:00:00' WHERE id = -10",
        "MERGE INTO t USING (VALUES ('c', 9), ('d', 9)) s (state, qty) ON t.state = s.state"
            + " WHEN MATCHED THEN UPDATE SET qty = s.qty WHEN NOT MATCHED THEN INSERT (state, qty) VALUES (s.state, DEFAULT)");

    assertThat(sql.query("SELECT * FROM (SELECT id, state, qty, dt FROM t) ORDER BY id DESC"))
        .containsExactly(
            "-10, it's, (new), 7, 2024-02-01",
            "-5010, it's, (new), null, 2024-01-02",
            "-10010, c, 9, 2024-01-03",
            "-15010, d, 7, null");
    assertRefused("INSERT INTO t (id, state) VALUES (1, 'a')", "`id` is GENERATED ALWAYS");
    assertRefused("UPDATE t SET id = 5", "`id` is an identity column");
  }

  @Test
  void plansAndInsertsWorkWhenAnotherEngineGaveANotNullColumnItsClause() throws Exception {
    sql.run("CREATE TABLE t (id BIGINT NOT NULL, n INT)", "CREATE TABLE copied (id BIGINT, n INT)");
    String reads = sql.env().compilePlanSql("INSERT INTO copied SELECT * FROM t").asJsonString();
    Snapshot plain = latest("t");
    StructField id = new IdentityColumn(5, 1, false, null, null).applyTo(plain.schema().field(0));
    Transaction.on(plain)
        .metadata(plain.metadata().withSchema(StructType.of(id, plain.schema().field(1))))
        .operation("CHANGE COLUMN", Map.of())
        .commit();

    sql.set("parallelism.default", "1").run("INSERT INTO t (n) VALUES (1)");
    String writes =
        sql.env().compilePlanSql("INSERT INTO `t$filled` (n) VALUES (2)").asJsonString();
    for (String plan : List.of(writes, reads)) {
      newSession().env().executePlan(PlanReference.fromJsonString(plan)).await();
    }

    assertThat(sql.query("SELECT * FROM copied")).containsExactlyInAnyOrder("5, 1", "1005, 2");
    assertThat(sql.query("SHOW TABLES")).containsExactlyInAnyOrder("copied", "t");
  }

  @Test
  void aStreamCreatesItsTableFromADeclarationInAnotherCatalog() {
    SqlSession.streaming()
        .run(
            "CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, n INT DEFAULT 3, seen TIMESTAMP_LTZ(6) NOT NULL DEFAULT current_timestamp())"
                + SqlSession.with(outside),
            "INSERT INTO t (n, seen) SELECT DEFAULT, DEFAULT FROM (VALUES (1)) v (x)",
            "INSERT INTO t (n, seen) SELECT default, CURRENT_TIMESTAMP FROM (VALUES (8)) v (`default`)");

    assertThat(
            sql.query(
                "SELECT COUNT(DISTINCT id), MIN(id), MIN(n), MAX(n) FROM "
                    + SqlSession.name(outside)
                    + " WHERE YEAR(seen) > 2020"))
        .containsExactly("2, 1, 3, 8");
  }

  @Test
  void aRestoreKeepsTheMarkOfAColumnThatHasLostItsPhysicalName() {
    sql.run(
        "CREATE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, n INT) WITH ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE t SET ('delta.columnMapping.mode' = 'none')",
        "INSERT INTO t (n) VALUES (1)",
        "RESTORE t TO VERSION AS OF 0");

    assertThat(IdentityColumn.of(latest("t").schema().field(0)).orElseThrow().mark())
        .isEqualTo(1000);
  }

  @Test
  void whatCannotBeFilledIsRefusedBeforeThereIsATable() {
    Map.ofEntries(
            Map.entry("b INT GENERATED ALWAYS AS (c)", "no column `c`"),
            Map.entry("b INT GENERATED ALWAYS AS (b + 1)", "reads the generated column"),
            Map.entry("b BIGINT GENERATED ALWAYS AS (a + 1)", "CAST the expression"),
            Map.entry("b DATE GENERATED ALWAYS AS (current_date())", "clock"),
            Map.entry("b INT GENERATED ALWAYS AS IDENTITY", "must be BIGINT"),
            Map.entry("b BIGINT GENERATED ALWAYS AS IDENTITY (INCREMENT BY 0)", "must not be 0"),
            Map.entry(
                "b BIGINT GENERATED ALWAYS AS IDENTITY (START WITH 9223372036854775808)",
                "fits BIGINT"),
            Map.entry("b BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "leave the key out"),
            Map.entry("b BIGINT DEFAULT 1 GENERATED ALWAYS AS IDENTITY", "only one"),
            Map.entry("b INT DEFAULT a", "cannot read other columns"),
            Map.entry("b INT DEFAULT 'x'", "Column `b`"),
            Map.entry("b INT NOT NULL DEFAULT NULL", "NOT NULL"),
            Map.entry("b STRING DEFAULT uuid()", "uuid()"))
        .forEach((column, cause) -> assertRefused("CREATE TABLE t (a INT, " + column + ")", cause));

    sql.run(
        "CREATE TABLE t (a INT, b INT GENERATED ALWAYS AS (a), id BIGINT GENERATED BY DEFAULT AS IDENTITY, PRIMARY KEY (a))");
    assertRefused("ALTER TABLE t ADD COLUMN c INT DEFAULT 1", "SET DEFAULT");
    assertRefused("ALTER TABLE t ADD c INT GENERATED ALWAYS AS (a)", "REPLACE TABLE");
    assertRefused("ALTER TABLE t ALTER COLUMN b SET DEFAULT 1", "is GENERATED");
    assertRefused("ALTER TABLE t ALTER COLUMN b TYPE BIGINT", "type cannot change");
    assertRefused("ALTER TABLE t ALTER COLUMN a SYNC IDENTITY", "not an identity column");
    assertRefused("ALTER TABLE t SET ('flink.column.a' = 'DEFAULT 1')", "SET DEFAULT");
    assertRefused("INSERT INTO t (a) VALUES (1)", "`id` is an identity column", "MERGE");
    sql.run(
        "CREATE TEMPORARY TABLE other (a INT DEFAULT 1)" + SqlSession.with(warehouse.resolve("t")));
    assertRefused("INSERT INTO other VALUES (1)", "`a` that the table does not have");
    assertThat(latest("t").version()).isZero();
  }

  @Test
  @Tag("slow")
  void noValueComesTwiceAfterASyncAnOverwriteOrARestore() {
    sql.set("parallelism.default", "2")
        .run(
            "CREATE TABLE t (id BIGINT GENERATED BY DEFAULT AS IDENTITY (INCREMENT BY 2)) WITH ('delta.enableChangeDataFeed' = 'true') AS SELECT * FROM (VALUES (1), (2), (3)) v (n)",
            "INSERT INTO t (n) VALUES (4)");
    long full = latest("t").version();
    sql.run(
        "INSERT INTO t VALUES (1000000, 5)",
        "ALTER TABLE t ALTER COLUMN id SYNC IDENTITY",
        "INSERT OVERWRITE t /*+ OPTIONS('replaceWhere' = 'n = 6') */ (n) VALUES (6)");

    assertThat(sql.query("SELECT id FROM t WHERE n = 6")).containsExactly("1000003");
    assertThat(sql.query("SELECT id FROM table_changes('t', 0) WHERE n = 6"))
        .containsExactly("1000003");

    sql.run(
        "REPLACE TABLE t (id BIGINT GENERATED BY DEFAULT AS IDENTITY (INCREMENT BY 2), n INT)",
        "INSERT INTO t (n) VALUES (7)");
    assertThat(sql.query("SELECT id FROM t")).containsExactly("1");
    sql.run("RESTORE t TO VERSION AS OF " + full, "INSERT INTO t (n) VALUES (8)");
    assertThat(sql.query("SELECT COUNT(DISTINCT id), MIN(id), MAX(MOD(id + 1, 2)) FROM t"))
        .containsExactly("5, 1, 0");
  }

  @Test
  @Tag("slow")
  void aFilterOfTheSourceColumnSkipsPartitionsThatOtherZonesWrote() throws IOException {
    sql.run(
        "CREATE TABLE t (n INT, ts TIMESTAMP_LTZ(3), dt DATE GENERATED ALWAYS AS (CAST(ts AS DATE))) PARTITIONED BY (dt) WITH ('delta.dataSkippingNumIndexedCols' = '0')");
    String noon = "TO_TIMESTAMP_LTZ(1710068400000, 3)";
    for (String zone : List.of("Pacific/Kiritimati", "Etc/GMT+12")) {
      sql.set("table.local-time-zone", zone)
          .run("INSERT INTO t (n, ts) VALUES (1, %s), (2, TO_TIMESTAMP_LTZ(0, 3))".formatted(noon));
    }
    // Any statement that opened a far partition would now fail.
    for (AddFile file : latest("t").files().toList()) {
      if (file.path().contains("dt=19")) {
        Files.delete(warehouse.resolve("t").resolve(file.path()));
      }
    }
    sql.set("table.local-time-zone", "UTC");
    String near = "ts >= TIMESTAMP '2024-03-10 11:00:00'";

    assertThat(sql.query("SELECT dt FROM t WHERE " + near))
        .containsExactlyInAnyOrder("2024-03-09", "2024-03-11");
    assertThat(sql.query("UPDATE t SET n = 3 WHERE " + near)).containsExactly("2");
    assertThat(
            sql.query(
                "MERGE INTO t USING (SELECT %s AS ts) s ON t.ts = s.ts WHEN MATCHED THEN UPDATE SET n = 4"
                    .formatted(noon)))
        .containsExactly("2, 2, 0, 0");
    assertThat(
            sql.query(
                "MERGE INTO t USING (SELECT 4 AS n) s ON t.n = s.n AND t.%s WHEN MATCHED THEN UPDATE SET n = s.n WHEN NOT MATCHED THEN INSERT (n) VALUES (n)"
                    .formatted(near)))
        .containsExactly("2, 2, 0, 0");
    assertThat(sql.query("DELETE FROM t WHERE n = 4 AND " + near)).containsExactly("2");
  }
}
