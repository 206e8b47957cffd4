package dev.flinkdelta.e2e;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.table.DeltaTable;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** After each change by one engine, the other writes a row, and both read the same table. */
@Tag("slow")
class TableLifeTest {
  private final Flink flink = Flink.batch();

  @TempDir Path table;
  private int nextId = 100;

  enum Engine {
    FLINK,
    SPARK
  }

  @ParameterizedTest(name = "changed by {0}")
  @EnumSource
  void theSameStatementsTakeATableThroughItsLife(Engine engine) {
    step(
        engine,
        "CREATE TABLE $t (id INT COMMENT 'key', name STRING, s STRUCT<a: INT, l: ARRAY<SMALLINT>>,"
            + " p STRING) USING DELTA PARTITIONED BY (p) TBLPROPERTIES ('owner.team' = 'sales')",
        "INSERT INTO $t SELECT 1, 'Ada', "
            + (engine == Engine.FLINK
                ? "ROW(2, ARRAY[CAST(3 AS SMALLINT)])"
                : "named_struct('a', 2, 'l', array(3S))")
            + ", 'a b'");
    step(
        engine,
        "ALTER TABLE $t ADD COLUMNS (price DECIMAL(5, 2) COMMENT 'net' AFTER id, s.b DATE)");
    step(
        engine,
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name',"
            + " 'delta.enableTypeWidening' = 'true', 'delta.enableInCommitTimestamps' = 'true')",
        "ALTER TABLE $t RENAME COLUMN p TO part",
        "ALTER TABLE $t RENAME COLUMN s.a TO n");
    step(engine, "ALTER TABLE $t DROP COLUMN name", "ALTER TABLE $t ADD COLUMNS (name STRING)");
    step(
        engine,
        "ALTER TABLE $t ALTER COLUMN id TYPE BIGINT",
        "ALTER TABLE $t ALTER COLUMN s.l.element TYPE DOUBLE",
        "ALTER TABLE $t ALTER COLUMN price FIRST",
        "ALTER TABLE $t ALTER COLUMN name COMMENT 'again'");
    long widened = version();
    step(engine, "ALTER TABLE $t ADD CONSTRAINT small CHECK (id < 1000)");
    assertThatThrownBy(() -> run(other(engine), "INSERT INTO $t (id, part) VALUES (1000, 'x')"))
        .hasStackTraceContaining("small");
    step(
        engine, "CREATE OR REPLACE TABLE $t USING DELTA AS SELECT id, name FROM $t WHERE id > 102");
    step(engine, "RESTORE TABLE $t TO VERSION AS OF " + widened);

    var first = supplyAsync(() -> Spark.read(table, 1));
    var history = supplyAsync(() -> history(Engine.SPARK));
    assertThat(flink.read(table)).hasSize(7).anyMatch(row -> row.contains("\"l\":[3.0]"));
    assertThat(flink.sql("SELECT * FROM " + Spark.name(table) + " VERSION AS OF 1"))
        .isEqualTo(first.join());
    assertThat(history(Engine.FLINK)).hasSizeGreaterThan(20).isEqualTo(history.join());
  }

  @Test
  void sparkWritesATableWithFlinksDeclarationsAndTheyRemain() {
    step(
        Engine.FLINK,
        "CREATE TABLE $t (id INT PRIMARY KEY, ts TIMESTAMP_LTZ(3), twice AS id * 2,"
            + " WATERMARK FOR ts AS ts)",
        "INSERT INTO $t VALUES (1, '2024-03-10 09:00:00.123')");
    step(Engine.SPARK, "ALTER TABLE $t ADD COLUMNS (note STRING)");
    step(Engine.FLINK, "TRUNCATE TABLE $t");
    step(Engine.FLINK, "CREATE OR REPLACE TABLE $t (id INT NOT NULL, twice AS id * 2)");

    assertThat(flink.read(table)).containsExactly("{\"id\":103,\"twice\":206}");
  }

  @Test
  void weRestoreSparksTableToBeforeItsDeletionsAndItsColumnMapping() {
    run(
        Engine.SPARK,
        "CREATE TABLE $t USING DELTA TBLPROPERTIES ('delta.enableDeletionVectors' = 'true',"
            + " 'delta.enableRowTracking' = 'true') AS SELECT id, 'x' AS name FROM range(0, 6, 1, 1)",
        "DELETE FROM $t WHERE id = 2",
        "DELETE FROM $t WHERE id = 3",
        "ALTER TABLE $t SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE $t DROP COLUMN name");

    step(Engine.FLINK, "RESTORE TABLE $t TO VERSION AS OF 1");

    assertThat(flink.read(table)).hasSize(6).contains("{\"id\":3,\"name\":\"x\"}");
  }

  @Test
  void weAdoptSparksParquetFilesAndSparkGoesOnWithTheTable() {
    String rows =
        "SELECT id, CAST(id AS TINYINT) y, CAST(id AS DECIMAL(30, 4)) d, id / 2 f,"
            + " TIMESTAMP '1960-01-01 00:00:00.000001' ts, array(array('é')) l,"
            + " map(id, named_struct('b', X'01')) m FROM range(%d, %d, 1, 1)";
    for (int i = 0; i < 2; i++) {
      Spark.sql(
          "INSERT OVERWRITE DIRECTORY '%s/dt=2024-03-0%d' USING parquet ".formatted(table, i + 1)
              + rows.formatted(2 * i, 2 * i + 2));
    }
    List<String> before = Spark.sql("SELECT * FROM parquet.`" + table + "`");

    flink.sql("CONVERT TO DELTA parquet.`" + table + "` PARTITIONED BY (dt DATE)");

    assertThat(Spark.filesRead(table, "id = 3")).hasSize(1);
    step(Engine.FLINK);
    assertThat(flink.read(table)).hasSize(5).containsAll(before);
  }

  private void step(Engine engine, String... statements) {
    run(engine, statements);
    run(other(engine), "INSERT INTO $t (id) VALUES (" + nextId++ + ")");
    var sparksSchema = supplyAsync(() -> Spark.schema(table));
    var sparksRows = supplyAsync(() -> Spark.read(table));
    List<Column> stored =
        DeltaTable.forPath(flink.env(), table.toString())
            .toTable()
            .getResolvedSchema()
            .getColumns()
            .stream()
            .filter(Column::isPhysical)
            .toList();
    String after = "after " + List.of(statements);

    String columns = stored.stream().map(Column::getName).collect(Collectors.joining(", "));
    assertThat(run(Engine.FLINK, "SELECT " + columns + " FROM $t"))
        .as(after)
        .containsExactlyInAnyOrderElementsOf(sparksRows.join());
    assertThat(stored.stream().map(TableLifeTest::inSpark))
        .as(after)
        .isEqualTo(sparksSchema.join());
  }

  private List<String> run(Engine engine, String... statements) {
    String[] sql =
        Stream.of(statements).map(s -> s.replace("$t", Spark.name(table))).toArray(String[]::new);
    return engine == Engine.FLINK ? flink.sql(sql) : Spark.sql(sql);
  }

  private List<List<JsonNode>> history(Engine engine) {
    return run(engine, "DESCRIBE HISTORY $t").stream()
        .map(Json::parse)
        .map(row -> Stream.of("version", "timestamp", "operation").map(row::get).toList())
        .toList();
  }

  private long version() {
    return flink
        .start("DESCRIBE DETAIL " + Spark.name(table))
        .collect()
        .next()
        .getFieldAs("version");
  }

  private static Engine other(Engine engine) {
    return engine == Engine.FLINK ? Engine.SPARK : Engine.FLINK;
  }

  private static String inSpark(Column column) {
    LogicalType type = column.getDataType().getLogicalType();
    return column.getName()
        + " "
        + inSpark(type)
        + (type.isNullable() ? "" : " NOT NULL")
        + column.getComment().map(comment -> " COMMENT '" + comment + "'").orElse("");
  }

  private static String inSpark(LogicalType type) {
    List<String> children = type.getChildren().stream().map(TableLifeTest::inSpark).toList();
    return switch (type.getTypeRoot()) {
      case ROW ->
          ((RowType) type)
              .getFields().stream()
                  .map(field -> field.getName() + ": " + inSpark(field.getType()))
                  .collect(Collectors.joining(", ", "STRUCT<", ">"));
      case ARRAY, MAP -> type.getTypeRoot() + "<" + String.join(", ", children) + ">";
      case VARBINARY -> "BINARY";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "TIMESTAMP";
      default -> type.copy(true).asSummaryString().replace(" ", "");
    };
  }
}
