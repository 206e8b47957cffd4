package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.cli.internal.command.RootCommand;
import dev.flinkdelta.cli.internal.output.Console;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqlCommandTest {
  private static final String STREAMING = "SET 'execution.runtime-mode' = 'streaming';";
  private static final String ENDLESS =
      "CREATE TEMPORARY TABLE endless (id INT) WITH ('connector' = 'datagen', 'rows-per-second' = '100');";

  @TempDir Path dir;

  private Run json(String sql) {
    return Run.of("sql", "--warehouse", dir.toString(), "--format", "json", "-e", sql);
  }

  @Test
  void jsonHoldsOnlyTheRowsOfQueriesAndTablesOutliveTheRun() {
    Run write =
        json("CREATE TABLE t (id INT, s STRING); INSERT INTO t VALUES (1, 'a;b'), (2, NULL)");
    Run read = json("SELECT * FROM t ORDER BY id; SELECT * FROM t WHERE id > 2");

    assertThat(write.lines()).isEmpty();
    assertThat(read.lines()).containsExactly("{\"id\":1,\"s\":\"a;b\"}", "{\"id\":2,\"s\":null}");
    assertThat(write.err() + read.err()).isEmpty();
  }

  @Test
  void optionsRunInTheirOrderAndAWindowsScriptWorks() throws IOException {
    Path script = dir.resolve("a.sql");
    Files.writeString(
        script, "\uFEFF-- it's a view;\r\nCREATE TEMPORARY VIEW v AS\r\nSELECT 'é' s;\r\n");

    Run run =
        Run.withInput(
            "SELECT s, 12 n FROM v",
            "sql",
            "-w",
            dir.toString(),
            "-e",
            "-- nothing",
            "-f",
            script.toString(),
            "-f",
            "-");

    assertThat(run.lines())
        .containsExactly("+---+----+", "| s | n  |", "+---+----+", "| é | 12 |", "+---+----+");
  }

  @Test
  void temporaryObjectsSurviveAChangeOfMode() {
    String query = "SELECT COUNT(*) n FROM v;";
    Run run =
        json("CREATE TEMPORARY VIEW v AS VALUES (1), (2);" + STREAMING + query + "RESET;" + query);

    assertThat(run.lines())
        .containsExactly(
            "{\"n\":1}", "{\"_op\":\"-U\",\"n\":1}", "{\"_op\":\"+U\",\"n\":2}", "{\"n\":2}");
  }

  @Test
  void settingsAreListedWithoutSecrets() {
    Run run = json("SET a.b=c d; SET 'fs.s3a.access.key' = 'AKIA'; SET x = 1; RESET x; SET");

    assertThat(run.lines()).contains("{\"key\":\"a.b\",\"value\":\"c d\"}");
    assertThat(run.out()).contains("fs.s3a.access.key").doesNotContain("AKIA", "\"x\"");
  }

  @Test
  void bothFormsOfStatementSetRunAndTheClusterGrowsToFit() {
    Run run =
        json(
            """
            CREATE TABLE a (id INT); CREATE TABLE b (id INT);
            BEGIN STATEMENT SET; INSERT INTO a VALUES (1); INSERT INTO b VALUES (2); END;
            SET execution.runtime-mode = streaming; SET parallelism.default = %d;
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO a SELECT id FROM b /*+ OPTIONS('mode' = 'batch') */ WHERE id < 0;
              INSERT INTO b SELECT id * 10 FROM a /*+ OPTIONS('mode' = 'batch') */;
            END;
            RESET; SELECT SUM(id) s FROM b"""
                .formatted(Runtime.getRuntime().availableProcessors() + 4));

    assertThat(run.lines()).containsExactly("{\"s\":12}");
  }

  @Test
  void theFirstFailureStopsTheScriptAndNamesItsPlace() {
    Run run = json("SHOW CURRENT DATABASE;\nSELECT * FROM missing;\nCREATE TABLE later (a INT)");

    assertThat(run.error()).contains("line 2", "'missing' not found");
    assertThat(dir.resolve("later")).doesNotExist();
  }

  @Test
  void aStreamThatKeepsFailingEndsWithItsCause() {
    Run run =
        json(STREAMING + ENDLESS + "SELECT CAST('x' || CAST(id AS STRING) AS INT) FROM endless");

    assertThat(run.error()).contains("NumberFormatException").doesNotContain("Recovery");
  }

  @Test
  void anEndlessQueryStopsWhenItsReaderLeaves() {
    OutputStream closed =
        new OutputStream() {
          @Override
          public void write(int b) throws IOException {
            throw new IOException("Broken pipe");
          }
        };
    ByteArrayOutputStream err = new ByteArrayOutputStream();

    int exit =
        RootCommand.run(
            new Console(InputStream.nullInputStream(), closed, err, false),
            "sql",
            "-w",
            dir.toString(),
            "-e",
            STREAMING + ENDLESS + "SELECT * FROM endless");

    assertThat(exit).isOne();
    assertThat(err.toString(StandardCharsets.UTF_8)).contains("Broken pipe");
  }

  @Test
  void errorsAreShortUnlessVerbose() throws IOException {
    Path latin1 = Files.write(dir.resolve("latin1.sql"), new byte[] {'\'', (byte) 0xE9, '\''});

    assertThat(json("SELECT FROM WHERE").error()).contains("column 8").doesNotContain("expecting");
    assertThat(json("SET 'execution.runtime-mode' = 'fast'").error()).contains("'streaming'");
    assertThat(json("SELECT 1; SELECT 'open").error()).contains("never closed");
    assertThat(Run.of("sql", "-f", "absent.sql").error()).contains("absent.sql", "No such file");
    assertThat(Run.of("sql", "-f", latin1.toString()).error()).contains("not UTF-8");
    assertThat(Run.of("sql", "--verbose", "-f", "absent.sql").err()).contains("\tat ");
    assertThat(Run.of("sql", "--format", "xml").exit()).isEqualTo(2);
  }

  @Test
  void aSetWithoutAnEqualsSignIsNeverPassedOver() {
    assertThat(json("SET TIME ZONE 'Asia/Tokyo'; SET table.local-time-zone").out())
        .contains("Asia/Tokyo");
    assertThat(json("SET parallelism.default 2").err()).contains("SET 'key' = 'value'");
  }

  @Test
  void commonSlipsGetTheirRemedy() {
    assertThat(json("SELECT a FROM (VALUES 'x') t(a) WHERE a = \"x\"").out()).contains("\"x\"");
    assertThat(json("DROP TABLE \"t\"").err()).contains("single quotes");
    assertThat(json("SELECT * FROM delta.`nowhere`").err()).contains("no Delta table");
  }

  @Test
  void statementsAboutJobsAreRefusedInPlainWords() {
    for (String sql : List.of("show jobs", "STOP JOB 'a1' WITH SAVEPOINT", "DESCRIBE JOB 'a1'")) {
      assertThat(json(sql).error()).contains("one job at a time", "Ctrl-C");
    }
    assertThat(json("CREATE TABLE `job` (id INT); DESCRIBE `job`").lines()).hasSize(1);
  }

  @Test
  void aNoBreakSpaceIsASpaceExceptInQuotes() {
    String script = "SET~a.b~=~c~d;~SET~'e'~=~'f~g';~RESET~x~;~SET~a.b;~SET~e;~";

    assertThat(json(script.replace('~', '\u00a0')).lines())
        .containsExactly(
            "{\"key\":\"a.b\",\"value\":\"c d\"}", "{\"key\":\"e\",\"value\":\"f\u00a0g\"}");
  }
}
