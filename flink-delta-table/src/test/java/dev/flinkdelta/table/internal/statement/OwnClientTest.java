package dev.flinkdelta.table.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everything that DeltaSql offers has a spelling in Flink's own client. */
class OwnClientTest extends CatalogTestBase {
  /**
   * One statement of a kind.
   *
   * @param words what the manual calls it
   */
  private record Example(Class<?> kind, String words, String statement) {}

  private static final List<Example> EXAMPLES =
      List.of(
          new Example(
              CreateTableStatement.class,
              "USING DELTA",
              "CREATE TABLE t (id LONG, value STRING) USING DELTA"),
          new Example(
              SparkSpellings.class, "REPLACE WHERE", "INSERT INTO TABLE t VALUES (1, 'it''s')"),
          new Example(
              AlterTableStatement.class,
              "ADD CONSTRAINT",
              "ALTER TABLE t ADD CONSTRAINT positive CHECK (id > 0)"),
          new Example(CommentStatement.class, "COMMENT ON", "COMMENT ON TABLE t IS 'noted'"),
          new Example(
              DmlStatement.class,
              "MERGE INTO",
              "MERGE INTO t USING (SELECT 2 AS id, 'b' AS value) s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *"),
          new Example(OptimizeStatement.class, "OPTIMIZE", "OPTIMIZE t"),
          new Example(ReorgStatement.class, "REORG", "REORG TABLE t APPLY (PURGE)"),
          new Example(TruncateStatement.class, "TRUNCATE", "TRUNCATE t"),
          new Example(RestoreStatement.class, "RESTORE", "RESTORE TABLE t TO VERSION AS OF 4"),
          new Example(VacuumStatement.class, "VACUUM", "VACUUM t RETAIN 0 HOURS FORCE"),
          new Example(DescribeStatement.class, "SHOW TBLPROPERTIES", "SHOW TBLPROPERTIES t"),
          new Example(HiddenSecrets.class, "SHOW CREATE", "SHOW CREATE TABLE t"),
          new Example(ConvertStatement.class, "CONVERT TO DELTA", "CONVERT TO DELTA parquet.`%s`"),
          new Example(CloneStatement.class, "CLONE", "CREATE TABLE c DEEP CLONE t"),
          new Example(FsckStatement.class, "FSCK", "FSCK REPAIR TABLE t"),
          new Example(
              GenerateStatement.class, "GENERATE", "GENERATE symlink_format_manifest FOR TABLE c"),
          new Example(
              CopyIntoStatement.class, "COPY INTO", "COPY INTO t FROM '%s' FILEFORMAT = JSON"),
          new Example(DropTableStatement.class, "DROP TABLE", "DROP TABLE IF EXISTS parquets"));

  @Test
  void eachKindOfStatementHasAnExampleAndALineInTheManual() throws IOException {
    String page =
        Files.readString(
            Path.of(System.getProperty("project.root"), "docs/clients/flink-client.md"));

    assertThat(EXAMPLES)
        .<Class<?>>extracting(Example::kind)
        .containsExactlyInAnyOrderElementsOf(
            Statements.KINDS.stream().<Class<?>>map(Object::getClass).toList());
    assertThat(page).contains(EXAMPLES.stream().map(Example::words).toList());
  }

  @Test
  void eachExampleDoesThroughTheProcedureWhatItDoesThroughDeltaSql() throws IOException {
    SqlSession client = SqlSession.streaming().withCatalog(outside);

    for (Example example : EXAMPLES) {
      List<Row> direct = sql.rows(fill(example, warehouse));
      List<Map<String, String>> called = call(client, fill(example, outside));

      assertThat(called).as(example.statement()).hasSameSizeAs(direct);
      assertThat(state(outside)).as(example.statement()).isEqualTo(state(warehouse));
    }
    assertThat(SqlSession.batch().withCatalog(outside).query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, it's", "2, b");
  }

  /** Gives CONVERT a folder that holds one of the table's Parquet files. */
  private static String fill(Example example, Path warehouse) throws IOException {
    if (example.kind() == CopyIntoStatement.class) {
      return example.statement().formatted(Files.writeString(warehouse.resolve("none.json"), "[]"));
    } else if (example.kind() != ConvertStatement.class) {
      return example.statement();
    }
    Path folder = Files.createDirectory(warehouse.resolve("parquets"));
    try (var files = Files.newDirectoryStream(warehouse.resolve("t"), "*.parquet")) {
      Files.copy(files.iterator().next(), folder.resolve("one.parquet"));
    }
    return example.statement().formatted(folder);
  }

  private static List<Object> state(Path warehouse) {
    var table = latest(warehouse.resolve("t"));
    return List.of(
        table.version(),
        table.metadata().schema(),
        table.metadata().configuration(),
        String.valueOf(table.metadata().description()),
        Files.exists(warehouse.resolve("parquets/_delta_log")));
  }

  @Test
  void givesEachRowWithTheNamesOfItsColumns() {
    sql.run("CREATE TABLE t (n INT, s STRING)", "INSERT INTO t VALUES (1, NULL), (7, 'a')");

    assertThat(call(sql, "DELETE FROM t WHERE n IN (1, 7.5)"))
        .containsExactly(Map.of("num_affected_rows", "1"));
    assertThat(call(sql, "SELECT * FROM t VERSION AS OF 1 WHERE n = 1"))
        .singleElement()
        .satisfies(row -> assertThat(row).containsEntry("n", "1").containsEntry("s", null));
  }

  @Test
  void refusesAQueryOfManyRows() {
    sql.run(
        "CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '10001', 'rows-per-second' = '100000')");

    assertThatThrownBy(() -> call(sql, "SELECT * FROM numbers"))
        .hasStackTraceContaining("at most 10000 rows");
  }

  @Test
  void neverGuessesTheDatabase() {
    sql.run(
        "CREATE DATABASE sales",
        "CREATE TABLE t (n INT)",
        "CREATE TABLE sales.t (n INT)",
        "USE sales");

    for (String statement : List.of("COMMENT ON TABLE t IS 'x'", "CREATE TABLE u (n INT)")) {
      assertThatThrownBy(() -> call(sql, statement)).hasStackTraceContaining("write db.t");
    }
    call(sql, "COMMENT ON TABLE sales.t IS 'one'");
    sql.env()
        .executeSql("CALL sys.run_sql(text => 'COMMENT ON TABLE t IS ''two''', db => 'sales')");

    assertThat(latest("t").version()).isZero();
    assertThat(latest("sales.db/t").version()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"use sales", "SET 'a' = 'b'", "/* a */ create temp view v as select 1"})
  void refusesWhatOnlyItsOwnSessionWouldSee(String statement) {
    assertThatThrownBy(() -> call(sql, statement))
        .hasStackTraceContaining("Run this statement without CALL");
  }

  private static List<Map<String, String>> call(SqlSession client, String statement) {
    String call = "CALL sys.run_sql(" + SqlText.string(statement) + ")";
    List<Map<String, String>> rows = new ArrayList<>();
    Session.drain(client.env().executeSql(call).collect())
        .forEach(row -> rows.add(row.getFieldAs(0)));
    return rows;
  }
}
