package dev.flinkdelta.table.internal.catalog;

import static dev.flinkdelta.table.testing.SqlSession.literal;
import static dev.flinkdelta.table.testing.SqlSession.name;
import static dev.flinkdelta.table.testing.SqlSession.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.junit.jupiter.api.Test;

class DeltaCatalogTest extends CatalogTestBase {
  private static final String EVERYTHING =
      """
      (twice AS id * 2 COMMENT 'computed',
       id BIGINT COMMENT 'it''s the key',
       ts TIMESTAMP_LTZ(3),
       later AS ts + INTERVAL '1' HOUR,
       tags MAP<STRING, ARRAY<INT>>,
       dt DATE,
       WATERMARK FOR ts AS ts - INTERVAL '5' SECOND,
       CONSTRAINT by_id PRIMARY KEY (id) NOT ENFORCED)
      COMMENT 'all of it' PARTITIONED BY (dt)
      WITH ('connector' = 'delta', 'delta.appendOnly' = 'false', 'owner' = 'ada',
            'sink.parallelism' = '1')""";

  @Test
  void aTableComesBackAsDeclaredInAnotherSession() {
    sql.run("CREATE TABLE t " + EVERYTHING, "CREATE TEMPORARY TABLE declared " + EVERYTHING);
    SqlSession other = newSession();

    assertThat(other.query("DESCRIBE t")).isEqualTo(sql.query("DESCRIBE declared"));
    assertThat(other.query("SHOW CREATE TABLE t").get(0))
        .contains("CONSTRAINT `by_id` PRIMARY KEY (`id`)", "COMMENT 'all of it'")
        .contains("PARTITIONED BY (`dt`)", "'owner' = 'ada'", "'sink.parallelism' = '1'")
        .contains("'delta.enableDeletionVectors' = 'true'")
        .doesNotContain("flink.");
    assertThat(latest("t").version()).isZero();
    assertThat(latest("t").schema().names()).containsExactly("id", "ts", "tags", "dt");
  }

  @Test
  void whatShowCreateTablePrintsCreatesAnEqualTable() {
    sql.run("CREATE TABLE t " + EVERYTHING);
    sql.run(sql.query("SHOW CREATE TABLE t").get(0).replace("`t`", "`copy`"));

    assertThat(sql.query("DESCRIBE `copy`")).isEqualTo(sql.query("DESCRIBE t"));
    assertThat(latest("copy").metadata().configuration())
        .isEqualTo(latest("t").metadata().configuration());
  }

  @Test
  void createIsVersionZeroAndTheFirstWriteVersionOne() {
    sql.run(
        "CREATE TABLE t (id INT, twice AS id * 2) WITH ('owner' = 'ada')",
        "CREATE TABLE IF NOT EXISTS t (other STRING)",
        "INSERT INTO t VALUES (21)");

    assertThat(operations("t")).containsExactly("WRITE", "CREATE TABLE");
    assertThat(sql.query("SELECT * FROM T")).containsExactly("21, 42");
    assertThatThrownBy(() -> sql.run("CREATE TABLE T (id INT)"))
        .hasStackTraceContaining("already exists");
  }

  @Test
  void stringAndBytesColumnsComeBackUnbounded() {
    sql.run("CREATE TABLE t (s STRING, b BYTES, v VARCHAR, r BINARY)");

    assertThat(newSession().env().from("t").getResolvedSchema().getColumnDataTypes())
        .containsExactly(
            DataTypes.STRING(), DataTypes.BYTES(), DataTypes.STRING(), DataTypes.BYTES());
  }

  @Test
  void likeMakesANewTableInTheCatalogAndASecondNameOutsideIt() {
    sql.run(
        "CREATE TABLE t (id INT) WITH ('owner' = 'ada')",
        "INSERT INTO t VALUES (1)",
        "CREATE TABLE twin LIKE t",
        "CREATE TEMPORARY TABLE same LIKE t");

    assertThat(latest("twin").metadata().id()).isNotEqualTo(latest("t").metadata().id());
    assertThat(sql.query("SELECT id FROM twin UNION ALL SELECT id FROM same")).containsExactly("1");
  }

  @Test
  void aTableOfRecordsMayNameBloomFiltersOfColumnsToComeAndItsLikeLeavesThemOut() {
    String key = "parquet.bloom.filter.columns";
    sql.run("CREATE TABLE t (id INT, price DOUBLE)");
    Metadata evolving =
        latest("t").metadata().withProperty(TableProperties.WIDEN_ON_DEMAND, "true");
    Transaction.on(latest("t")).metadata(evolving).commit();

    sql.run("ALTER TABLE t SET ('" + key + "' = 'id, late')", "CREATE TABLE twin LIKE t");

    assertThat(latest("t").metadata().configuration()).containsEntry(key, "id, late");
    assertThat(latest("twin").metadata().configuration()).containsEntry(key, "id");
    assertRefused("ALTER TABLE t SET ('" + key + "' = 'price')", "names `price`");
  }

  @Test
  void aMistypedOptionIsRefusedWithTheNearestName() {
    assertRefused("CREATE TABLE t (id INT) WITH ('mergeSchma' = 'true')", "'mergeSchema'");
    assertRefused("CREATE TABLE t (id INT) WITH ('tablepath' = '/x')", "'table-path'");
    assertRefused("CREATE TABLE t (id INT) WITH ('delta.appendOnli' = 'true')", "delta.appendOnly");
    assertRefused("CREATE CATALOG c WITH ('type' = 'delta', 'warehous' = '/x')", "'warehouse'");
    assertThat(sql.query("SHOW TABLES")).isEmpty();

    sql.run(
        "CREATE TABLE t (id INT)",
        "CREATE TEMPORARY TABLE typo (id INT)" + with(outside, "versionAsof1", "1"),
        "CREATE TEMPORARY TABLE lost (id INT) WITH ('connector' = 'delta')");
    assertRefused("SELECT * FROM t /*+ OPTIONS('version' = '1') */", "Unknown option 'version'");
    assertRefused("SELECT * FROM typo", "'versionAsOf'");
    assertRefused("SELECT * FROM lost", "'table-path' is missing");
  }

  @Test
  void dropDeletesATableOfTheWarehouseButNeverAnOutsideOne() {
    sql.run(
        "CREATE TABLE own (id INT)",
        "CREATE TABLE linked (id INT)" + with(outside),
        "CREATE TABLE inside (id INT)" + with(warehouse.resolve("inside")),
        "DROP TABLE own",
        "DROP TABLE linked",
        "DROP TABLE inside",
        "DROP TABLE IF EXISTS own");

    assertThat(warehouse.toFile().list()).containsExactly("inside");
    assertThat(latest("inside").version()).isZero();
    assertRefused("DROP TABLE " + name(outside), "never removes");
    assertThat(latest(outside).version()).isZero();
  }

  @Test
  void aNameForAnOutsideTableFollowsItsSchemaUnlessItDeclaresAnother() {
    sql.run(
        "CREATE TABLE " + name(outside) + " (id INT COMMENT 'key', ts TIMESTAMP_LTZ(6))",
        "CREATE TABLE bare LOCATION " + literal(outside),
        "CREATE TABLE same (id INT, ts TIMESTAMP_LTZ(6))" + with(outside),
        "CREATE TABLE fewer (ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS ts)" + with(outside),
        "ALTER TABLE bare ADD note STRING");

    SqlSession other = newSession();
    assertThat(schema(other, "bare").getColumnNames()).containsExactly("id", "ts", "note");
    assertThat(schema(other, "same")).isEqualTo(schema(other, "bare"));
    assertThat(schema(other, "fewer").getColumnNames()).containsExactly("ts");
    assertThat(schema(other, "fewer").getWatermarkSpecs()).hasSize(1);
    assertRefused("ALTER TABLE fewer ADD x INT", "declares its own columns");
    assertRefused("CREATE TABLE typo LOCATION " + literal(outside.resolve("x")), "no Delta table");
  }

  @Test
  void aTableThatNoLongerOpensCanStillBeDropped() throws IOException {
    sql.run("CREATE TABLE own (id INT)", "CREATE TABLE linked (id INT)" + with(outside));
    String first = "_delta_log/00000000000000000000.json";
    Files.writeString(warehouse.resolve("own").resolve(first), "{");
    Files.delete(outside.resolve(first));
    assertRefused("SELECT * FROM linked", "no Delta table at " + outside);

    sql.run("DROP TABLE own", "DROP TABLE IF EXISTS linked");

    assertThat(warehouse).isEmptyDirectory();
  }

  @Test
  void aFolderWithOtherFilesDoesNotBecomeATable() throws IOException {
    Files.writeString(Files.createDirectory(warehouse.resolve("raw")).resolve("a.parquet"), "x");

    assertRefused(
        "CREATE TABLE raw_copy (id INT)" + with(warehouse.resolve("raw")), "convert_to_delta");
    assertRefused("CREATE TABLE `raw` (id INT)", "holds files");
    assertRefused("CREATE TABLE `raw` AS SELECT 1 AS id", "holds files");
    assertThat(sql.query("SHOW TABLES")).isEmpty();
  }

  @Test
  void aNameCannotLeadOutOfTheWarehouse() {
    for (String name : new String[] {"..", "../x", "a/b", "x.db", "t@v1", "t$files", ".hidden"}) {
      assertRefused("CREATE TABLE `" + name + "` (id INT)", "cannot name a table");
      assertRefused("CREATE DATABASE `" + name + "`", "cannot name a table or database");
    }
    assertThat(warehouse).isEmptyDirectory();
  }

  @Test
  void renameKeepsTheRowsAndLeavesAnOutsideTableWhereItIs() {
    sql.run(
        "CREATE TABLE a (id INT)",
        "INSERT INTO a VALUES (1)",
        "CREATE TABLE x (id INT)" + with(outside),
        "ALTER TABLE a RENAME TO b",
        "ALTER TABLE x RENAME TO y");

    assertRefused("ALTER TABLE b RENAME TO other.c", "another database");
    assertThat(sql.query("SHOW TABLES FROM default")).containsExactly("b", "y");
    assertThat(sql.query("SELECT * FROM b")).containsExactly("1");
    assertThat(sql.rows("DESCRIBE DETAIL y").get(0).getField("location"))
        .isEqualTo(outside.toString());
    assertThatThrownBy(() -> sql.run("ALTER TABLE b RENAME TO y"))
        .hasStackTraceContaining("already exists");
  }

  @Test
  void databasesAreFoldersThatAreDroppedOnlyWhenEmptyOrWithCascade() {
    sql.run(
        "CREATE DATABASE sales COMMENT 'money' WITH ('owner' = 'ada')",
        "CREATE TABLE sales.orders (id INT)",
        "CREATE TABLE sales.linked (id INT)" + with(outside));

    assertThat(newSession().query("SHOW DATABASES")).containsExactly("default", "sales");
    assertThat(sql.query("SHOW TABLES FROM sales")).containsExactly("linked", "orders");
    assertThat(latest("sales.db/orders").version()).isZero();
    assertThatThrownBy(() -> sql.run("DROP DATABASE sales")).hasStackTraceContaining("not empty");
    assertRefused("CREATE TABLE absent.t (id INT)", "CREATE DATABASE");

    sql.run("DROP DATABASE sales CASCADE");
    assertThat(warehouse).isEmptyDirectory();
    assertThat(latest(outside).version()).isZero();
  }

  @Test
  void viewsAndOtherConnectorsTablesAreKeptToo() {
    sql.run(
        "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence',"
            + " 'fields.n.start' = '1', 'fields.n.end' = '3', 'number-of-rows' = '3')",
        "CREATE VIEW large_numbers AS SELECT n FROM numbers WHERE n > 2");

    SqlSession other = newSession();
    assertThat(other.query("SHOW VIEWS")).containsExactly("large_numbers");
    assertThat(other.query("SELECT * FROM large_numbers")).containsExactly("3");
    assertRefused("DESCRIBE HISTORY numbers", "not a Delta table");
    assertRefused("SELECT * FROM `numbers$history`", "not a Delta table");
    sql.run("DROP VIEW large_numbers", "DROP TABLE numbers");
    assertThat(warehouse).isEmptyDirectory();
  }

  @Test
  void truncateEmptiesTheTableAndShowPartitionsFollows() {
    sql.run(
        "CREATE TABLE t (id INT, p STRING, d DATE) PARTITIONED BY (p, d)",
        "INSERT INTO t VALUES (1, 'b', DATE '2024-02-29'), (2, 'a', DATE '2024-03-01')");
    assertThat(sql.query("SHOW PARTITIONS t"))
        .containsExactly("p=a/d=2024-03-01", "p=b/d=2024-02-29");
    assertThat(sql.query("SHOW PARTITIONS t PARTITION (p = 'b')"))
        .containsExactly("p=b/d=2024-02-29");

    sql.env().executeSql("TRUNCATE TABLE t");
    assertThat(sql.query("SHOW PARTITIONS t")).isEmpty();
    assertThat(operations("t")).startsWith("TRUNCATE");
    assertThat(sql.query("SELECT id FROM `t@v1`")).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void credentialsAreNeitherStoredNorShown() throws IOException {
    String secret = "hunter2";
    sql.run(
        "CREATE CATALOG c WITH ('type' = 'delta-catalog', 'warehouse' = "
            + literal(warehouse)
            + ", 'fs.s3a.access.key' = 'hunter2')",
        "USE CATALOG c",
        "CREATE TABLE own (id INT) WITH ('fs.s3a.access.key' = 'hunter2')",
        "CREATE TABLE linked (id INT, x INT)" + with(outside, "fs.s3a.access.key", secret),
        "CREATE TABLE fewer (id INT)" + with(outside, "fs.s3a.access.key", secret));

    for (String table : new String[] {"own", "linked", "fewer"}) {
      assertThat(sql.query("SHOW CREATE TABLE " + table).get(0)).doesNotContain(secret);
      assertThat(sql.query("EXPLAIN SELECT * FROM " + table).get(0)).doesNotContain(secret);
    }
    for (String slip : new String[] {"= hunter2", "= 'x' 'hunter2'", "= 'hunter2"}) {
      assertThatThrownBy(() -> sql.run("CREATE TABLE x (id INT) WITH ('fs.key' " + slip + ")"))
          .isInstanceOf(DeltaException.class)
          .hasMessageNotContaining(secret);
    }
    try (Stream<Path> files = Stream.concat(Files.walk(warehouse), Files.walk(outside))) {
      assertThat(files.filter(Files::isRegularFile))
          .hasSize(6)
          .allSatisfy(file -> assertThat(file).content().doesNotContain(secret));
    }
  }

  @Test
  void aTableStillOpensAfterAnotherEngineDropsColumnsThatFlinkDeclarationsUse() {
    sql.run("CREATE TABLE t " + EVERYTHING);
    Metadata before = latest("t").metadata();
    Transaction.on(latest("t"))
        .metadata(before.withSchema(new StructType(before.schema().fields().subList(2, 4))))
        .commit();

    ResolvedSchema after = schema(sql, "t");
    assertThat(after.getColumnNames()).containsExactly("tags", "dt");
    assertThat(after.getWatermarkSpecs()).isEmpty();
    assertThat(after.getPrimaryKey()).isEmpty();
  }

  @Test
  void aCatalogWithoutAWarehouseKeepsOnlyNames() {
    sql.run(
        "CREATE CATALOG c WITH ('type' = 'delta-catalog', 'catalog-type' = 'in-memory')",
        "CREATE TABLE c.`default`.t (id INT)" + with(outside));

    assertThat(operations("c.`default`.t")).containsExactly("CREATE TABLE");
    assertRefused("CREATE TABLE c.`default`.own (id INT)", "no 'warehouse'");
    sql.run("DROP CATALOG c");
    assertThat(latest(outside).version()).isZero();
  }

  private static ResolvedSchema schema(SqlSession session, String table) {
    return session.env().from(table).getResolvedSchema();
  }
}
