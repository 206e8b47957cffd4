package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Commands;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Builds and installs the wheel, runs {@code python/tests/job.py}, and has Spark judge it. */
class PythonTest {
  private static final String TYPES =
      """
      SELECT * FROM VALUES
        (1, true, -128Y, 32767S, 9223372036854775807L, 1.1F, 0.1D, -0.05BD, 'ž😀', X'00FF',
         DATE '1969-12-31', TIMESTAMP '2024-02-29 01:02:03.456789Z',
         TIMESTAMP_NTZ '1969-12-31 23:59:59.999999', ARRAY(1, NULL), MAP('a', 1L, 'b', NULL),
         NAMED_STRUCT('x', 2.5D, 'times', ARRAY(TIMESTAMP_NTZ '2024-02-29 01:02:03.456789', NULL))),
        (2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
      AS t (id, flag, tiny, small, big, single, wide, cents, word, blob, born, instant, wall,
            numbers, lookup, point)
      """;

  private static Path folder;
  private static JsonNode seen;

  /** One process does it all, since much of its time is its start. */
  @BeforeAll
  static void runJob() throws Exception {
    folder = Checkout.serverFolder("python");
    Path sources = Checkout.ROOT.resolve("python");
    pip("wheel", "--no-build-isolation", sources.toString());
    String version = Checkout.VERSION.replace("-SNAPSHOT", ".dev0");
    pip("install", "--target=site", "flink_delta-" + version + "-py3-none-any.whl");
    Spark.sql("CREATE TABLE " + name("types") + " USING delta AS " + TYPES);

    python(List.of(sources.resolve("tests/job.py").toString()));
    seen = new ObjectMapper().readTree(folder.resolve("seen.json").toFile());
  }

  @Test
  void theJobRanOnTheInstalledWheel() {
    assertThat(Path.of(seen.get("package").asText())).startsWith(folder.resolve("site"));
    assertThat(folder.resolve("site/flink_delta/py.typed")).exists();
  }

  @Test
  void theSinkKeptTheLastChangeOfEachKey() {
    assertThat(accounts(name("accounts") + " VERSION AS OF 1"))
        .containsExactly(
            "1 ada 100.25 2024-02-01",
            "2 old 1.50 2024-02-02",
            "3 old 1.50 2024-02-03",
            "4 old 1.50 2024-02-04",
            "5 old 1.50 2024-02-05");
  }

  @Test
  void eachClauseOfTheMergeTookItsRows() {
    assertThat(accounts(name("accounts") + " VERSION AS OF 2"))
        .containsExactly(
            "1 ada! 100.25 2024-02-01",
            "2 grace 2.00 2025-01-01",
            "4 old 1.75 2024-02-04",
            "7 new 7.00 2025-01-01",
            "8 bare");
    assertThat(seen.get("merge")).hasToString("[[7,3,2,2]]");
    assertThat(Spark.sql("DESCRIBE HISTORY " + name("accounts")))
        .filteredOn(commit -> commit.contains("\"operation\":\"MERGE\""))
        .singleElement(STRING)
        .contains("\"userMetadata\":\"from Python\"");
  }

  @Test
  void theTailBroughtEveryChangeThroughAPythonFunction() {
    assertThat(seen.get("update")).hasToString("[[1]]");
    assertThat(accounts(name("mirror")))
        .containsExactly(
            "1 ADA! 100.25 2024-02-01",
            "2 GRACE 2.00 2025-01-01",
            "4 OLD 1.75 2024-02-04",
            "7 NEW 14.00 2025-01-01",
            "8 BARE");
  }

  @Test
  void optimizeAndVacuumLeftOneFile() throws IOException {
    assertThat(Spark.sql("DESCRIBE HISTORY " + name("mirror")))
        .anyMatch(commit -> commit.matches(".*OPTIMIZE.*zOrderBy[^\\]]*id[^\\]]*name.*"));
    try (Stream<Path> files = Files.list(folder.resolve("mirror"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".parquet"))).hasSize(1);
    }
  }

  @Test
  void aDeleteWasUndone() {
    assertThat(seen.get("delete")).hasToString("[[5]]");
    assertThat(accounts(name("accounts") + " VERSION AS OF 4")).isEmpty();
    assertThat(accounts(name("accounts")))
        .isEqualTo(accounts(name("accounts") + " VERSION AS OF 2"));
    assertThat(seen.get("history")).hasToString("[[5,\"RESTORE\"],[4,\"DELETE\"]]");
    assertThat(seen.get("past")).hasToString("[[5]]");
    assertThat(seen.get("cloned")).hasToString("[[5]]");
    assertThat(seen.get("lost")).hasToString("[]");
  }

  @Test
  void everyTypeWentThroughPythonUnchanged() {
    Path original = folder.resolve("types");
    Path copy = folder.resolve("types_copy");
    assertThat(Spark.schema(copy)).isEqualTo(Spark.schema(original));
    assertThat(Spark.read(copy)).hasSize(2).hasSameElementsAs(Spark.read(original));
    assertThat(Spark.sql("SELECT wall, cents FROM " + name("described") + " WHERE id = 1"))
        .containsExactly(
            "{\"wall\":\"1969-12-31 23:59:59.999999\",\"cents\":\"Decimal('-0.05')\"}");
  }

  @Test
  void theBuilderCreatedATable() {
    Path events = Path.of(seen.get("events").asText());
    assertThat(Spark.schema(events)).containsExactly("id BIGINT NOT NULL", "dt DATE");
    assertThat(Spark.sql("DESCRIBE DETAIL " + Spark.name(events)))
        .singleElement(STRING)
        .contains("\"partitionColumns\":[\"dt\"]", "\"delta.appendOnly\":\"true\"");
    assertThat(seen.get("is table")).hasToString("[true,false]");
  }

  @Test
  void sparkFillsTheColumnsThatTheBuilderDeclared() {
    Path filled = Path.of(seen.get("filled").asText());
    Spark.sql("INSERT INTO " + Spark.name(filled) + " (note) VALUES ('a')");
    assertThat(Spark.read(filled))
        .containsExactly("{\"id\":10,\"n\":4,\"twice\":8,\"note\":\"a\"}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          no jars      | DeltaException | Call flink_delta.add_jars(env) first
          no table     | DeltaException | There is no Delta table at
          no option    | DeltaException | sink.buffer-size
          no catalog   | DeltaException | unity
          bad row      | DeltaException | positive
          short vacuum | DeltaException | with a retention below its 168 hours
          pickled      | DeltaException | an output_type that fits
          swapped      | DeltaException | Give both the same order
          too large    | DeltaException | 12345678.00 does not fit its column
          no column    | FlinkException | Column 'nope' not found
          not SQL      | TypeError      | The value of 'id' must be a str of SQL
          """)
  void aMistakeIsAPythonExceptionWithoutJavasStack(String mistake, String type, String message) {
    assertThat(seen.path(mistake).asText())
        .startsWith(type + ": ")
        .contains(message)
        .doesNotContain("\tat ", "dev.flinkdelta");
  }

  private static List<String> accounts(String table) {
    String line = "CONCAT_WS(' ', id, name, balance, opened)";
    return Spark.sql("SELECT " + line + " AS line FROM " + table + " ORDER BY id").stream()
        .map(row -> row.replaceAll("\\{\"line\":\"(.*)\"}", "$1"))
        .toList();
  }

  private static String name(String table) {
    return Spark.name(folder.resolve(table));
  }

  private static void pip(String command, String... more) throws Exception {
    List<String> arguments =
        new ArrayList<>(List.of("-m", "pip", command, "--no-index", "--no-deps", "--no-cache-dir"));
    arguments.addAll(List.of(more));
    python(arguments);
  }

  private static void python(List<String> arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(Tools.path("pyflink/bin/python").toString()));
    command.addAll(arguments);
    Map<String, String> variables =
        Map.of(
            "PYTHONPATH", folder.resolve("site").toString(),
            "PIP_DISABLE_PIP_VERSION_CHECK", "true",
            "JAVA_HOME", System.getProperty("java.home"),
            "JVM_ARGS", "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
            "FLINK_LOG_DIR", folder.toString(),
            // The native code of conda-forge's protobuf 4.25.3 aborts PyFlink's workers.
            "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION", "python",
            // In its default mode, PyFlink serves Python functions on every network interface.
            "_python_worker_execution_mode", "process");
    Commands.attempt(folder, variables, command).success();
  }
}
