package dev.flinkdelta.table.internal.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static dev.flinkdelta.table.testing.SqlSession.take;
import static dev.flinkdelta.table.testing.SqlSession.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.table.testing.SqlSession;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class LookupJoinTest {
  private static final String COLUMNS = "id BIGINT, v INT, p STRING";
  private static final String RETRY =
      "'retry-predicate' = 'lookup_miss', 'retry-strategy' = 'fixed_delay', 'fixed-delay' = '20ms'";

  private final SqlSession sql = SqlSession.streaming();
  @TempDir Path dim;
  @TempDir Path facts;

  private String[] tables(String... dimOptions) {
    return new String[] {
      "CREATE TABLE dim (" + COLUMNS + ")" + with(dim, dimOptions),
      "CREATE TABLE facts (" + COLUMNS + ", now AS PROCTIME())" + with(facts)
    };
  }

  private static String join(String hint) {
    return "SELECT /*+ LOOKUP('table' = 'd', %s) */ f.id, d.p FROM facts f LEFT JOIN dim FOR SYSTEM_TIME AS OF f.now d ON f.id = d.id"
        .formatted(hint);
  }

  @ParameterizedTest
  @CsvSource({"false, '', false", "true, '', true", "true, true, true", "true, false, false"})
  void theOptionOffersAsynchronousLookupsAndTheHintChooses(
      String option, String hint, boolean async) {
    ModelTable.create(dim);
    ModelTable.create(facts);
    sql.run(tables("lookup.async", option));

    String plan =
        sql.env()
            .explainSql(join(hint.isEmpty() ? "'shuffle' = 'false'" : "'async' = '" + hint + "'"));

    assertThat(plan.contains("async=[")).as(plan).isEqualTo(async);
  }

  @ParameterizedTest
  @CsvSource({"false, 1 gb", "true, 1 gb", "true, 1 b"})
  void aRetrySeesARowThatArrivesLater(String async, String budget) {
    ModelTable table = ModelTable.create(dim).append(ids(0, 1));
    ModelTable.create(facts).append(ids(0, 2));
    sql.run(tables("lookup.async", "true", "row-store.size", budget))
        .set("parallelism.default", "1");
    // Results come without waiting for a checkpoint, which a synchronous retry would hold up.
    sql.env().getConfig().getConfiguration().removeKey("execution.checkpointing.interval");
    sql.set("execution.checkpointing.mode", "AT_LEAST_ONCE");
    CloseableIterator<Row> joined =
        sql.start(join(RETRY + ", 'max-attempts' = '3000', 'async' = '" + async + "'")).collect();
    assertThat(take(joined, 1)).containsExactly("0, p0");

    table.append(ids(1, 2));

    assertThat(take(joined, 1)).containsExactly("1, p1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAsynchronousLookupThatFailsIsNeverTakenForAMiss(boolean retry) throws Exception {
    ModelTable table = ModelTable.create(dim).append(ids(0, 1)).append(ids(1, 2));
    ModelTable input = ModelTable.create(facts).append(ids(2, 3));
    sql.run(tables("lookup.async", "true", "row-store.size", "1 b"))
        .set("parallelism.default", "1");
    String hint = retry ? RETRY + ", 'max-attempts' = '1'" : "'async' = 'true'";
    try (CloseableIterator<Row> missed = sql.start(join(hint)).collect()) {
      assertThat(take(missed, 1)).containsExactly("2, null");
    }

    // The short timeout is for a job whose only lookup fails, so that it can catch no sound one.
    input.delete(row -> true);
    // A source in the failing task could miss an event, which Flink would give as the cause.
    sql.set("pipeline.operator-chaining.enabled", "false");
    TableResult job = sql.start(join(retry ? hint + ", 'timeout' = '2s'" : hint));
    CloseableIterator<Row> joined = job.collect();
    // A task runs once its lookup has loaded the table.
    CommonTestUtils.waitForAllTaskRunning(
        TestCluster.miniCluster(), job.getJobClient().orElseThrow().getJobID(), false);
    String file = table.files().get(1).path();
    Files.delete(dim.resolve(file));
    input.append(ids(1, 2));

    assertThatThrownBy(() -> take(joined, 1)).hasStackTraceContaining(retry ? "timed out" : file);
  }

  /** The two joins have one source, and must each be routed by their own key. */
  @Test
  void withTheShuffleHintEachTaskHoldsOnlyItsShare() throws Exception {
    ModelTable.create(dim)
        .append(LongStream.range(0, 900).mapToObj(id -> ModelTable.row(id, 0, "p" + id)).toList());
    ModelTable.create(facts).append(ids(0, 900));
    InMemoryReporter reporter = InMemoryReporter.create();
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(reporter.addToConfiguration(new Configuration()))
                .setCommonBindAddress("localhost")
                .withRandomPorts()
                .setNumSlotsPerTaskManager(3)
                .build())) {
      cluster.start();
      StreamTableEnvironment env =
          StreamTableEnvironment.create(
              new TestStreamEnvironment(cluster, new Configuration(), 3, List.of(), List.of()));
      Stream.of(tables()).forEach(env::executeSql);
      TableResult job =
          env.executeSql(
              """
              SELECT /*+ LOOKUP('table' = 'a', 'shuffle' = 'true'), LOOKUP('table' = 'b', 'shuffle' = 'true') */ f.id, b.id
              FROM facts f JOIN dim FOR SYSTEM_TIME AS OF f.now a ON f.id = a.id
              JOIN dim FOR SYSTEM_TIME AS OF f.now b ON a.p = b.p
              """);

      assertThat(take(job.collect(), 900))
          .containsExactlyInAnyOrderElementsOf(
              LongStream.range(0, 900).mapToObj(id -> id + ", " + id).toList());
      List<Long> held =
          reporter.findGroups("LookupJoin").stream()
              .map(group -> reporter.getMetricsByGroup(group).get("numCachedRecords"))
              .filter(Objects::nonNull)
              .map(gauge -> (Long) ((Gauge<?>) gauge).getValue())
              .toList();
      assertThat(held).hasSize(6).allMatch(rows -> rows > 250 && rows < 350);
      assertThat(held.stream().mapToLong(rows -> rows).sum()).isEqualTo(2 * 900);
    }
  }

  /** Flink's adaptive scheduler routes for more tasks than it starts. */
  @Test
  void theShuffleHintLosesNoRowInABatchJob() {
    ModelTable.create(dim).append(ids(0, 500));
    ModelTable.create(facts).append(ids(0, 600));
    SqlSession batch =
        SqlSession.batch()
            .set("execution.batch.adaptive.auto-parallelism.min-parallelism", "3")
            .set("execution.batch.adaptive.auto-parallelism.max-parallelism", "7")
            .run(tables());

    assertThat(batch.query(join("'shuffle' = 'true'")))
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, 600)
                .mapToObj(id -> id + ", " + (id < 500 ? "p" + id % 3 : null))
                .toList());
  }

  /** The judge is a cross join in which the planner cannot make a join key of the condition. */
  @Test
  void keysOfEveryTypeMatchAsFlinksEqualsDoes() {
    Map<String, String> values = new LinkedHashMap<>();
    // The planner has no constants for these, so they are computed from a row.
    ModelTable.create(facts).append(ids(0, 1));
    values.put("DOUBLE", "0e0|CONCAT(LEFT(p, v), '-0.0')|CONCAT(LEFT(p, v), 'NaN')");
    values.put("FLOAT", "CONCAT(LEFT(p, v), 'NaN')|CONCAT(LEFT(p, v), '-0.0')|0e0");
    values.put("STRING", "'a'|'a '|''");
    values.put("BYTES", "x'00'|x'0000'|x'00'");
    values.put("DECIMAL(30, 2)", "1.5|1.50|-1.5");
    values.put(
        "TIMESTAMP(6)", "'1969-01-01 00:00:00.000001'|'1969-01-01 00:00:00'|'1969-01-01 00:00:00'");
    values.put("BOOLEAN", "TRUE|FALSE|TRUE");
    values.put(
        "ARRAY<STRING>",
        "ARRAY['a', CAST(NULL AS STRING)]|ARRAY['a']|ARRAY['a', CAST(NULL AS STRING)]");
    values.put("ROW<x STRING, y STRING>", "ROW('a', 'bc')|ROW('ab', 'c')|ROW('a', 'bc')");
    values.put("MAP<INT, INT>", "MAP[1, 2, 17, 4]|MAP[17, 4, 1, 2]|MAP[1, 4, 17, 2]");
    List<String> types = List.copyOf(values.keySet());
    SqlSession batch = SqlSession.batch().set("parallelism.default", "1");
    batch.run(
        "CREATE TABLE t (n INT, %s, now AS PROCTIME()) %s"
            .formatted(each(types.size(), ", ", i -> "c" + i + " " + types.get(i)), with(dim)),
        "CREATE TABLE seed (" + COLUMNS + ")" + with(facts),
        "INSERT INTO t "
            + each(
                4,
                " UNION ALL ",
                n ->
                    "SELECT %d, %s FROM seed"
                        .formatted(
                            n,
                            each(
                                types.size(),
                                ", ",
                                i ->
                                    "CAST(%s AS %s)"
                                        .formatted(
                                            (values.get(types.get(i)) + "|NULL")
                                                .split("\\|", -1)[n],
                                            types.get(i))))));

    List<String> found =
        batch.query(
            each(
                types.size(),
                " UNION ALL ",
                i ->
                    "SELECT %d, a.n, b.n FROM t a JOIN t FOR SYSTEM_TIME AS OF a.now b ON a.c%1$d = b.c%1$d"
                        .formatted(i)));

    List<String> equal = new ArrayList<>();
    for (Row pair :
        batch.rows(
            "SELECT a.n, b.n, %s FROM t a, t b"
                .formatted(each(types.size(), ", ", i -> "a.c%d = b.c%1$d".formatted(i))))) {
      IntStream.range(0, types.size())
          .filter(i -> Boolean.TRUE.equals(pair.getField(2 + i)))
          .forEach(i -> equal.add(i + ", " + pair.getField(0) + ", " + pair.getField(1)));
    }
    assertThat(found)
        .containsExactlyInAnyOrderElementsOf(equal)
        .contains("0, 0, 1")
        .doesNotContain("0, 2, 2");
  }

  private static String each(int count, String between, IntFunction<String> text) {
    return IntStream.range(0, count).mapToObj(text).collect(Collectors.joining(between));
  }

  /** The planner makes a key of each constant. */
  @Test
  void constantsInTheConditionMatchAsPeopleTypeThem() {
    SqlSession batch = SqlSession.batch();
    batch.run(
        "CREATE TABLE t (id INT, big BIGINT, tiny TINYINT, price DECIMAL(9, 2), ratio DOUBLE, part FLOAT, d DATE, ts TIMESTAMP(6), s STRING, now AS PROCTIME())"
            + with(dim),
        "INSERT INTO t VALUES (1, 5, CAST(3 AS TINYINT), 1.5, 2, 0.5, DATE '2024-01-02', TIMESTAMP '2024-01-02 03:04:05', 'ab'), (2, 6, CAST(4 AS TINYINT), 15, 3, 1, DATE '2024-01-03', TIMESTAMP '2024-01-02 03:04:06', 'abc')");
    List<String> terms =
        List.of(
            "b.big = 5",
            "b.tiny = 3",
            "b.price = 1.5",
            "b.price = 1.500",
            "b.ratio = 2",
            "b.ratio = 2.0",
            "b.part = 0.5",
            "b.d = DATE '2024-01-02'",
            "b.ts = TIMESTAMP '2024-01-02 03:04:05'",
            "b.s = 'ab'");

    assertThat(
            batch.query(
                each(
                    terms.size(),
                    " UNION ALL ",
                    i ->
                        "SELECT /*+ LOOKUP('table' = 'b', 'shuffle' = '%s') */ %d, b.id FROM t a JOIN t FOR SYSTEM_TIME AS OF a.now b ON a.id = b.id AND %s"
                            .formatted(i % 2 == 0, i, terms.get(i)))))
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, terms.size()).mapToObj(i -> i + ", 1").toList());
  }
}
