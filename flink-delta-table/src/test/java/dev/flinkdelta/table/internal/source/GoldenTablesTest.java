package dev.flinkdelta.table.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.testing.GoldenTables;
import dev.flinkdelta.format.internal.json.JsonRows;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Flink SQL reads each of the Delta project's golden tables as Spark does, or refuses it too. */
@ExtendWith(TestCluster.class)
@Tag("slow")
class GoldenTablesTest {
  /** What our error must say, for each class of Spark's errors. */
  private static final Map<String, String> ERRORS =
      Map.of(
          "DELTA_READ_TABLE_WITHOUT_COLUMNS", "no columns",
          "FAILED_READ_FILE.FILE_NOT_EXIST", "it is missing",
          "DELTA_STATE_RECOVER_ERROR", "its log has no",
          "DELTA_INVALID_PROTOCOL_VERSION", "99",
          "DELTA_VERSIONS_NOT_CONTIGUOUS", "is missing from its log");

  @TestFactory
  Stream<DynamicTest> goldenTables(@TempDir Path warehouse) throws IOException {
    SqlSession sql = SqlSession.batch().withCatalog(warehouse).set("parallelism.default", "1");
    List<Path> answers;
    try (Stream<Path> files = Files.list(GoldenTables.expected())) {
      answers = files.sorted().toList();
    }
    assertThat(answers).hasSize(165);
    return answers.stream()
        .map(file -> DynamicTest.dynamicTest("" + file.getFileName(), () -> check(sql, file)));
  }

  private static void check(SqlSession sql, Path answer) throws IOException {
    String file = answer.getFileName().toString();
    String name = file.substring(0, file.lastIndexOf('.'));
    Path table = GoldenTables.table(name.replaceFirst("@.*", ""));
    String query =
        "SELECT * FROM "
            + SqlSession.name(table)
            + name.replaceFirst("[^@]*", "").replace("@", " VERSION AS OF ");
    if (file.endsWith(".error")) {
      assertThatThrownBy(() -> sql.rows(query), name)
          .isInstanceOf(DeltaException.class)
          .hasMessageContaining(ERRORS.get(Files.readString(answer).strip()));
      return;
    }
    assumeTrue(
        Files.size(answer) < 20_000_000
            || Boolean.getBoolean("large")
            || "true".equals(System.getenv("CI")),
        "The two tables of a million rows are read in CI, or with -Dlarge=true");
    // Equal text cancels out. The rest is parsed, since the order of a map's keys may differ.
    Map<String, Integer> surplus = new HashMap<>();
    sql.start(query).collect().forEachRemaining(row -> count(surplus, JsonRows.format(row), 1));
    try (Stream<String> lines = Files.lines(answer)) {
      lines.forEach(line -> count(surplus, line, -1));
    }
    Map<JsonNode, Integer> differences = new HashMap<>();
    surplus.forEach((row, times) -> count(differences, Json.parse(row), times));

    assertThat(differences).as("%s: our rows less Spark's", name).isEmpty();
  }

  private static <T> void count(Map<T, Integer> counts, T row, int times) {
    counts.merge(row, times, (a, b) -> a + b == 0 ? null : a + b);
  }
}
