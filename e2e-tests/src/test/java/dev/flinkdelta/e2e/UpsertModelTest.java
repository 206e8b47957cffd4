package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.TableRef;
import dev.flinkdelta.e2e.ChangeScript.Entry;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.internal.files.FileRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Upserts in real jobs, through failures, rescales and compactions. {@code -Dseeds=N} runs more.
 */
@ExtendWith(TestCluster.class)
public class UpsertModelTest {
  private static final AtomicBoolean FAIL_DOWNSTREAM = new AtomicBoolean();

  private final Deque<Consumer<Map<Long, Entry>>> statements = new ArrayDeque<>();

  @TempDir Path folder;

  private Path table;
  private DeltaLog log;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 1));
  }

  @BeforeEach
  void reset() {
    ChangeScript.GATE.drainPermits();
    ChangeScript.GATE.release();
    table = folder.resolve("a");
    log = new DeltaLog(TableRef.of(table.toString()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyVersionMatchesTheModel(int seed) throws Exception {
    Random random = new Random(seed);
    ChangeScript script = new ChangeScript(seed);
    String savepoint = "";
    for (int writers : List.of(2, 3, 1)) {
      JobClient job = script.start(table, writers, savepoint);
      awaitCheckpoints(2 + random.nextInt(4));
      fail(random.nextBoolean() ? ChangeScript.FAIL_IN_A_ROW : ChangeScript.FAIL_AT_A_COMMIT);
      awaitCheckpoints(2 + random.nextInt(4));
      runStatement(writers % 2 == 0, random.nextInt(5));
      awaitCheckpoints(3);
      savepoint = stop(job);
    }

    Map<Long, Entry> model = new HashMap<>();
    List<List<String>> expected = new ArrayList<>();
    List<String> operations = new ArrayList<>();
    for (long version = 0; version <= log.latest().version(); version++) {
      List<Entry> rows = read(log.snapshotAt(version), ChangeScript::entry);
      String operation = log.commit(version).info().operation();
      if (operation.equals("DELETE") || operation.equals("UPDATE")) {
        statements.remove().accept(model);
      } else if (operation.equals("STREAMING UPDATE")) {
        assertThat(count(rows)).isGreaterThan(count(model.values()));
        script.apply(model, count(model.values()), count(rows));
      }
      assertThat(rows)
          .as("version %d", version)
          .containsExactlyInAnyOrderElementsOf(model.values());
      expected.add(model.values().stream().map(Entry::json).toList());
      operations.add(operation);
    }
    assertThat(operations).contains("OPTIMIZE", "DELETE", "UPDATE");

    int last = expected.size() - 1;
    for (int version :
        List.of(1 + random.nextInt(last), operations.lastIndexOf("OPTIMIZE"), last)) {
      assertThat(Spark.read(table, version))
          .containsExactlyInAnyOrderElementsOf(expected.get(version));
    }
    assertThat(Kernel.read(table)).containsExactlyInAnyOrderElementsOf(expected.get(last));
    if (seed % 2 == 0) {
      assertThat(Spark.sql(netOfTheChangeFeed()))
          .containsExactlyInAnyOrderElementsOf(expected.get(last));
    }
  }

  @Test
  void anAggregateOfTheChangelogEqualsTheBatchQueryAfterFailures() throws Exception {
    JobClient upserts = new ChangeScript(1).start(table, 2, "");
    awaitCheckpoints(2);
    // The first job waits for the second, which could otherwise fall far behind.
    ChangeScript.GATE.acquire();
    String query =
        "SELECT region, MOD(%1$s, 3) AS bucket, COUNT(*) AS n, SUM(amount) AS total, MAX(amount) AS top"
            + " FROM %2$s GROUP BY region, MOD(%1$s, 3)";
    Path totals = folder.resolve("b");
    Flink flink =
        Flink.streaming()
            .set("table.dml-sync", "false")
            .set("restart-strategy.type", "fixed-delay")
            .set("restart-strategy.fixed-delay.attempts", "100")
            .set("restart-strategy.fixed-delay.delay", "10 ms");
    flink.env().createTemporarySystemFunction("fragile", Fragile.class);
    flink.sql(
        ("CREATE TEMPORARY TABLE b (region STRING, bucket BIGINT, n BIGINT, total BIGINT, top BIGINT,"
                + " PRIMARY KEY (region, bucket) NOT ENFORCED)"
                + " WITH ('connector' = 'delta', 'table-path' = '%s')")
            .formatted(totals));
    String changelog =
        " /*+ OPTIONS('scan.changelog' = 'true', 'updateCheckIntervalMillis' = '20') */";
    flink.start("INSERT INTO b " + query.formatted("fragile(id)", Spark.name(table) + changelog));
    DeltaLog downstream = new DeltaLog(TableRef.of(totals.toString()));
    await(() -> downstream.exists() && downstream.latest().version() > 0);
    for (AtomicBoolean upstream :
        List.of(ChangeScript.FAIL_AT_A_COMMIT, ChangeScript.FAIL_IN_A_ROW)) {
      long version = downstream.latest().version();
      FAIL_DOWNSTREAM.set(true);
      ChangeScript.GATE.release();
      fail(upstream);
      awaitCheckpoints(5);
      ChangeScript.GATE.acquire();
      await(() -> !FAIL_DOWNSTREAM.get() && downstream.latest().version() > version);
    }
    ChangeScript.GATE.release();
    stop(upserts);

    List<String> expected = Spark.sql(query.formatted("id", Spark.name(table)));
    assertThat(expected).hasSize(7);
    await(
        () ->
            Set.copyOf(read(downstream.latest(), UpsertModelTest::total))
                .equals(Set.copyOf(expected)));
    assertThat(Spark.read(totals)).containsExactlyInAnyOrderElementsOf(expected);
  }

  /** Returns its argument, or fails when asked to. */
  public static final class Fragile extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    public Long eval(Long value) {
      ChangeScript.failIf(FAIL_DOWNSTREAM);
      return value;
    }
  }

  /** Runs while the stream has unfinished changes, but waits, or it would always conflict. */
  private void runStatement(boolean delete, int remainder) throws Exception {
    String rows = " WHERE id >= 0 AND MOD(id, 5) = " + remainder;
    String name = Spark.name(table);
    String sql = delete ? "DELETE FROM " + name : "UPDATE " + name + " SET amount = -amount";
    statements.add(
        model ->
            List.copyOf(model.values()).stream()
                .filter(old -> old.id() >= 0 && old.id() % 5 == remainder)
                .forEach(
                    old ->
                        model.compute(
                            old.id(),
                            (id, same) ->
                                delete ? null : new Entry(old.region(), id, -old.amount()))));
    ChangeScript.GATE.acquire();
    try {
      await(() -> runsWithoutConflict(sql + rows));
    } finally {
      ChangeScript.GATE.release();
    }
  }

  private static boolean runsWithoutConflict(String sql) {
    try {
      Flink.batch().sql(sql);
      return true;
    } catch (RuntimeException e) {
      if (ExceptionUtils.findThrowableWithMessage(e, "Nothing was committed").isEmpty()) {
        throw e;
      }
      return false;
    }
  }

  private String netOfTheChangeFeed() {
    return ("SELECT region, id, amount FROM table_changes_by_path('%s', 0) GROUP BY ALL HAVING"
            + " SUM(IF(_change_type IN ('insert', 'update_postimage'), 1, -1)) <> 0")
        .formatted(table);
  }

  private String stop(JobClient job) throws Exception {
    String target = folder.resolve("savepoints").toUri().toString();
    return job.stopWithSavepoint(false, target, SavepointFormatType.CANONICAL).get();
  }

  private static void fail(AtomicBoolean where) throws Exception {
    where.set(true);
    await(() -> !where.get());
  }

  private void awaitCheckpoints(int count) throws Exception {
    await(log::exists);
    long version = log.latest().version();
    for (int left = count; left > 0; ) {
      long next = ++version;
      await(() -> log.commitHeader(next).isPresent());
      left -= "STREAMING UPDATE".equals(log.commit(next).info().operation()) ? 1 : 0;
    }
  }

  static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  private static long count(Collection<Entry> rows) {
    return rows.stream()
        .filter(row -> row.id() == ChangeScript.COUNTER)
        .mapToLong(Entry::amount)
        .sum();
  }

  private static String total(RowData row) {
    return "{\"region\":\"%s\",\"bucket\":%d,\"n\":%d,\"total\":%d,\"top\":%d}"
        .formatted(
            row.getString(0), row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4));
  }

  private static <T> List<T> read(Snapshot snapshot, Function<RowData, T> convert)
      throws IOException {
    List<T> entries = new ArrayList<>();
    FileRows rows =
        new FileRows(snapshot.table(), snapshot.metadata(), FlinkTypes.toFlink(snapshot.schema()));
    for (AddFile file : snapshot.files().toList()) {
      rows.allBut(
          file,
          DeletionVectors.read(snapshot.table(), file.deletionVector()),
          (row, position) -> entries.add(convert.apply(row)));
    }
    return entries;
  }
}
