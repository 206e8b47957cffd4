package dev.flinkdelta.table.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The tables of docs/writing/concurrency.md. The first writer commits just before the second tries
 * to.
 */
@ExtendWith(TestCluster.class)
class ConcurrencyTest {
  private static final Map<String, String> FIRST =
      Map.of(
          "append", "INSERT INTO t VALUES (7, 'a', 7)",
          "upsert", "INSERT INTO keyed VALUES (2, 'a', 20)",
          "dml", "UPDATE t SET v = v + 100 WHERE id = 2",
          "optimize", "OPTIMIZE t",
          "alter", "ALTER TABLE delta.`PATH` ADD w INT");
  private static final Map<String, String> SECOND =
      Map.of(
          "append", "INSERT INTO t VALUES (8, 'a', 8)",
          "upsert", "INSERT INTO keyed VALUES (2, 'a', 22), (7, 'a', 77)",
          "dml", "DELETE FROM t WHERE id = 2 OR id = 7",
          "optimize", "OPTIMIZE t",
          "alter", "ALTER TABLE delta.`PATH` ADD z INT");

  @TempDir static Path templates;
  @TempDir Path table;

  @BeforeAll
  static void writeTemplates() {
    SqlSession sql = SqlSession.batch().withCatalog(templates);
    for (String vectors : List.of("true", "false")) {
      String name = "v" + vectors;
      String insert = "INSERT INTO " + name + " /*+ OPTIONS('sink.parallelism' = '1') */ VALUES ";
      sql.run(
          "CREATE TABLE "
              + name
              + " (id INT, p STRING, v INT) PARTITIONED BY (p) WITH ('delta.enableDeletionVectors' = '"
              + vectors
              + "')",
          insert + "(1, 'a', 1), (2, 'a', 2), (3, 'a', 3), (5, 'b', 5)",
          insert + "(4, 'a', 4)");
    }
  }

  @ParameterizedTest(name = "{0} after {1}: {2}")
  @CsvSource({
    "append, append, 1 2 3 4 5 7 8",
    "append, upsert, 1 3 4 5 8 20",
    "append, dml, 1 3 4 5 8 102",
    "append, optimize, 1 2 3 4 5 8",
    "append, alter, 1 2 3 4 5 8",
    "upsert, append, 1 3 4 5 22 77",
    "upsert, upsert, 1 3 4 5 22 77",
    "upsert, dml, 1 3 4 5 22 77",
    "upsert, optimize, 1 3 4 5 22 77",
    "upsert, alter, 1 3 4 5 22 77",
    "dml, append, ConcurrentAppendException",
    "dml, upsert, ConcurrentDeleteDeleteException",
    "dml, dml, ConcurrentDeleteDeleteException",
    "dml, optimize, 1 3 4 5",
    "dml, alter, MetadataChangedException",
    "optimize, append, 1 2 3 4 5 7",
    "optimize, upsert, 1 3 4 5 20",
    "optimize, dml, 1 3 4 5 102",
    "optimize, optimize, no commit",
    "optimize, alter, MetadataChangedException",
    "alter, append, 1 2 3 4 5 7",
    "alter, upsert, 1 3 4 5 20",
    "alter, dml, 1 3 4 5 102",
    "alter, optimize, 1 2 3 4 5",
    "alter, alter, MetadataChangedException"
  })
  void eachKindOfWriterAgainstEach(String second, String first, String outcome) throws IOException {
    race(true, FIRST.get(first), SECOND.get(second), outcome);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          other rows of one file | true | UPDATE t SET v = 0 WHERE id IN (1, 3) | UPDATE t SET v = 9 WHERE id = 2 | 0 0 4 5 9
          together the whole file | true | DELETE FROM t WHERE MOD(id, 2) = 1 | DELETE FROM t WHERE MOD(id, 4) = 2 | 4
          a merge of other keys | true | INSERT INTO keyed VALUES (1, 'a', 0), (3, 'a', 0) | MERGE INTO t USING (VALUES (2), (9)) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, id) | 0 0 4 5 9
          other partitions without vectors | false | UPDATE t SET v = 0 WHERE p = 'b' | DELETE FROM t WHERE p = 'a' AND MOD(id, 2) = 0 | 0 1 3
          one file without vectors | false | DELETE FROM t WHERE id = 1 | DELETE FROM t WHERE id = 2 | ConcurrentDeleteDeleteException
          an append of other rows | true | INSERT INTO t VALUES (0, 'a', 0), (9, 'a', 9) | DELETE FROM t WHERE id = 2 | 0 1 3 4 5 9
          an append under WriteSerializable | true | INSERT INTO t VALUES (2, 'a', 0) | DELETE FROM t /*+ OPTIONS('sink.isolation-level' = 'WriteSerializable') */ WHERE id = 2 | 0 1 3 4 5
          an update into the condition | true | UPDATE t SET v = 2 WHERE id = 5 | DELETE FROM t /*+ OPTIONS('sink.isolation-level' = 'WriteSerializable') */ WHERE v = 2 | ConcurrentAppendException
          a row that a merge matched | true | DELETE FROM t WHERE id = 2 | MERGE INTO t USING (VALUES (2), (9)) s (id) ON t.id = s.id WHEN NOT MATCHED THEN INSERT (id) VALUES (id) | ConcurrentDeleteReadException
          a row that a subquery read | true | DELETE FROM t WHERE id = 5 | DELETE FROM t WHERE p = 'a' AND id IN (SELECT v - 1 FROM t WHERE p = 'b') | ConcurrentDeleteReadException
          a count that came from the log | true | INSERT INTO t VALUES (6, 'b', 6) | DELETE FROM t WHERE p = 'a' AND id = (SELECT COUNT(*) FROM t WHERE p = 'b') | ConcurrentAppendException
          an append to a deleted partition | true | INSERT INTO t VALUES (6, 'b', 6) | DELETE FROM t WHERE p = 'b' | ConcurrentAppendException
          an OPTIMIZE of other files | true | OPTIMIZE t | UPDATE t SET v = 0 WHERE id = 5 | 0 1 2 3 4
          an OPTIMIZE of its files | true | OPTIMIZE t | UPDATE t SET v = v + 10 WHERE id IN (2, 4) | 1 3 5 12 14
          an OPTIMIZE of its files without vectors | false | OPTIMIZE t | UPDATE t SET v = 0 WHERE id = 2 | 0 1 3 4 5
          an OPTIMIZE of a deleted partition | false | OPTIMIZE t | DELETE FROM t WHERE p = 'a' | 5
          a Z-order under a merge | true | OPTIMIZE t ZORDER BY (v) | MERGE INTO t USING (VALUES (2), (9)) s (id) ON t.id = s.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, id) | 1 3 4 5 9
          """)
  void rowsDecideWhetherAStatementConflicts(
      String story, boolean vectors, String first, String second, String outcome)
      throws IOException {
    race(vectors, first, second, outcome);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          the same row | UPDATE t SET v = v + 100 WHERE id = 2 | 1 | UPDATE t SET v = v * 2 WHERE id = 2 | 1 3 4 5 204
          the whole table | INSERT INTO t VALUES (7, 'a', 7) | 1 | DELETE FROM t | ""
          too many rivals | UPDATE t SET v = v + 100 WHERE id = 2 | 2 | DELETE FROM t /*+ OPTIONS('sink.statement.max-reruns' = '1') */ WHERE id = 2 | ConcurrentDeleteDeleteException
          a new column | ALTER TABLE delta.`PATH` ADD w INT | 1 | DELETE FROM t WHERE id = 2 | MetadataChangedException
          """)
  void aStatementThatLosesRunsAgainWhereThatIsSafe(
      String story, String first, int races, String second, String outcome) throws IOException {
    copyTemplate(true);
    AtomicInteger left = new AtomicInteger(races);
    String path =
        FaultyStorage.at(
            table,
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT && left.getAndDecrement() > 0) {
                session(table.toString()).run(first.replace("PATH", table.toString()));
              }
            });

    Throwable failure = catchThrowable(() -> session(path, "").run(second));

    if (outcome.endsWith("Exception")) {
      assertThat(failure.getClass().getSimpleName()).isEqualTo(outcome);
      assertThat(version()).isEqualTo(2 + races);
    } else {
      assertThat(failure).isNull();
      assertThat(version()).isEqualTo(3 + races);
      assertThat(values()).isEqualTo(outcome);
    }
  }

  @Test
  void tasksThatFailWhileWritingAndAfterTheCommitApplyTheStatementOnce() throws IOException {
    copyTemplate(true);
    Set<Call> failed = ConcurrentHashMap.newKeySet();
    String path =
        FaultyStorage.at(
            table,
            (call, file) -> {
              if ((call == Call.CREATE || call == Call.AFTER_PUT_IF_ABSENT) && failed.add(call)) {
                // An error, since the commit itself would get over an exception.
                throw new AssertionError("The task dies");
              }
            });
    SqlSession sql =
        session(path)
            .set("restart-strategy.type", "fixed-delay")
            .set("restart-strategy.fixed-delay.attempts", "5")
            .set("restart-strategy.fixed-delay.delay", "1ms");

    assertThat(sql.query("UPDATE t SET v = v * 10 WHERE id > 1")).containsExactly("4");

    assertThat(failed).hasSize(2);
    assertThat(version()).isEqualTo(3);
    assertThat(values()).isEqualTo("1 20 30 40 50");
  }

  private void race(boolean vectors, String first, String second, String outcome)
      throws IOException {
    copyTemplate(vectors);
    AtomicBoolean raced = new AtomicBoolean();
    String path =
        FaultyStorage.at(
            table,
            (call, file) -> {
              if (call == Call.PUT_IF_ABSENT && raced.compareAndSet(false, true)) {
                session(table.toString()).run(first.replace("PATH", table.toString()));
              }
            });

    Throwable failure = catchThrowable(() -> session(path).run(second.replace("PATH", path)));

    if (outcome.endsWith("Exception")) {
      assertThat(failure).hasMessageContaining("version 3");
      assertThat(failure.getClass().getSimpleName()).isEqualTo(outcome);
      assertThat(version()).isEqualTo(3);
    } else if (outcome.equals("no commit")) {
      assertThat(failure).isNull();
      assertThat(version()).isEqualTo(3);
      assertThat(values()).isEqualTo("1 2 3 4 5");
    } else {
      assertThat(failure).isNull();
      assertThat(version()).isEqualTo(4);
      assertThat(values()).isEqualTo(outcome);
    }
  }

  /** Its statements run only once, so that their conflicts show. */
  private static SqlSession session(String path) {
    return session(path, ", 'sink.statement.max-reruns' = '0'");
  }

  private static SqlSession session(String path, String options) {
    String with =
        ") PARTITIONED BY (p) WITH ('connector' = 'delta', 'table-path' = '"
            + path
            + "'"
            + options
            + ")";
    return SqlSession.batch()
        .run(
            "CREATE TABLE t (id INT, p STRING, v INT" + with,
            "CREATE TABLE keyed (id INT, p STRING, v INT, PRIMARY KEY (id) NOT ENFORCED" + with);
  }

  private long version() {
    return TableRef.of(table.toString()).log().latest().version();
  }

  private String values() {
    List<String> values = session(table.toString()).query("SELECT v FROM t");
    return String.join(
        " ", values.stream().map(Integer::valueOf).sorted().map(String::valueOf).toList());
  }

  private void copyTemplate(boolean vectors) throws IOException {
    Path template = templates.resolve("v" + vectors);
    try (Stream<Path> tree = Files.walk(template)) {
      for (Path file : tree.skip(1).toList()) {
        Files.copy(file, table.resolve(template.relativize(file)));
      }
    }
  }
}
