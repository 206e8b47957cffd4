package dev.flinkdelta.e2e;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.e2e.ChangeScript.Entry;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.e2e.harness.Waits;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.files.FileRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Upserts in real jobs, through failures, lost races, rescales and compactions. {@code -Dseeds=N}
 * runs more.
 */
@ExtendWith(TestCluster.class)
public class UpsertModelTest {
  private static final List<String> STATEMENTS = List.of("DELETE", "UPDATE", "MERGE");
  private static final Entry APPENDED = new Entry("ap", ChangeScript.KEYS, 1);
  private static final AtomicBoolean FAIL_DOWNSTREAM = new AtomicBoolean();

  private final Deque<ModelStatement> statements = new ArrayDeque<>();

  @TempDir Path folder;

  private Path table;
  private DeltaLog log;
  private final Set<Long> lostVersions = ConcurrentHashMap.newKeySet();

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 1));
  }

  static IntStream manySeeds() {
    return IntStream.range(0, Integer.getInteger("seeds", 24));
  }

  @BeforeEach
  void reset() {
    ChangeScript.GATE.drainPermits();
    ChangeScript.GATE.release();
    table = folder.resolve("a");
    log = TableRef.of(table.toString()).log();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyVersionMatchesTheModel(int seed) throws Exception {
    Random random = new Random(seed);
    ChangeScript script = new ChangeScript(seed);
    List<String> kinds = new ArrayList<>(STATEMENTS);
    Collections.shuffle(kinds, random);
    // Spark reads while the stream goes on.
    Map<Long, CompletableFuture<List<String>>> inSpark = new HashMap<>();
    String savepoint = "";
    for (int writers : List.of(2, 3, 1)) {
      JobClient job = script.start(raced(seed), writers, savepoint);
      awaitCheckpoints(2 + random.nextInt(3));
      fail(random.nextBoolean() ? ChangeScript.FAIL_IN_A_ROW : ChangeScript.FAIL_AT_A_COMMIT);
      awaitCheckpoints(2);
      run(ModelStatement.of(kinds.remove(0), Spark.name(table), random));
      awaitCheckpoints(2);
      savepoint = stop(job);
      long latest = log.latest().version();
      long sample =
          switch (writers) {
            case 2 -> 1 + random.nextLong(latest);
            case 3 -> lastCompaction();
            default -> latest;
          };
      inSpark.put(sample, supplyAsync(() -> Spark.read(table, sample)));
    }
    var inKernel = supplyAsync(() -> Kernel.read(table));
    var feed =
        supplyAsync(() -> seed % 2 == 0 ? Spark.sql(netOfTheChangeFeed()) : List.<String>of());

    List<List<String>> expected = checkEveryVersion(script);

    inSpark.forEach(
        (version, rows) ->
            assertThat(rows.join())
                .containsExactlyInAnyOrderElementsOf(expected.get(version.intValue())));
    List<String> last = expected.get(expected.size() - 1);
    assertThat(inKernel.join()).containsExactlyInAnyOrderElementsOf(last);
    if (seed % 2 == 0) {
      assertThat(feed.join()).containsExactlyInAnyOrderElementsOf(last);
    }
  }

  /** One short job, without the statements, savepoints and judges that take most of the time. */
  @Tag("slow")
  @ParameterizedTest
  @MethodSource("manySeeds")
  void everyVersionOfAShortJobMatchesTheModel(int seed) throws Exception {
    ChangeScript script = new ChangeScript(seed);
    JobClient job = script.start(raced(seed), 1 + seed % 3, "");
    awaitCheckpoints(2);
    fail(seed % 4 < 2 ? ChangeScript.FAIL_IN_A_ROW : ChangeScript.FAIL_AT_A_COMMIT);
    awaitCheckpoints(3);
    job.cancel().get();
    Waits.until(() -> job.getJobStatus().get().isTerminalState());

    checkEveryVersion(script);
  }

  /** Returns the rows of each version, as JSON. */
  private List<List<String>> checkEveryVersion(ChangeScript script) throws IOException {
    Map<Long, Entry> model = new HashMap<>();
    List<List<String>> expected = new ArrayList<>();
    for (long version = 0; version <= log.latest().version(); version++) {
      List<Entry> rows = read(log.snapshotAt(version), ChangeScript::entry);
      String operation = log.commit(version).info().operation();
      if (STATEMENTS.contains(operation)) {
        statements.remove().effect().accept(model);
      } else if (operation.equals("STREAMING UPDATE")) {
        assertThat(count(rows)).isGreaterThan(count(model.values()));
        script.apply(model, count(model.values()), count(rows));
      }
      assertThat(sorted(rows)).as("version %d", version).isEqualTo(sorted(model.values()));
      expected.add(model.values().stream().map(Entry::json).toList());
    }
    assertThat(statements).as("statements that made no commit").isEmpty();
    assertThat(lostVersions).as("versions that a commit lost").isNotEmpty();
    return expected;
  }

  /** Returns a path under which a compaction takes some versions just before the job does. */
  private String raced(int seed) {
    Random random = new Random(seed);
    return FaultyStorage.at(
        table,
        (call, file) -> {
          if (call != Call.PUT_IF_ABSENT || !FaultyStorage.isCommit(file) || !log.exists()) {
            return;
          }
          Snapshot read = log.latest();
          long version = Long.parseLong(file.name().substring(0, 20));
          if (version == read.version() + 1 && (lostVersions.isEmpty() || random.nextInt(5) == 0)) {
            List<Rewrite> rewrites = new ArrayList<>();
            for (List<AddFile> bin : Bins.all(read.files().toList(), 1 << 20)) {
              rewrites.add(Rewrite.of(read.table(), read.metadata(), bin));
            }
            try {
              CompactionCommit.commit(read, rewrites, Map.of(), Map.of());
              lostVersions.add(version);
            } catch (ConcurrentCommitException e) {
              assertThat(e).hasMessageContaining("removed or rewritten the same files");
            }
          }
        });
  }

  @Test
  void anAggregateOfTheChangelogEqualsTheBatchQueryAfterFailuresAndOptimizes() throws Exception {
    ChangeScript script = new ChangeScript(1);
    JobClient upserts = script.start(table.toString(), 2, "");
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
            .set("execution.checkpointing.interval", "150 ms")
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
        " /*+ OPTIONS('scan.changelog' = 'true', 'updateCheckIntervalMillis' = '50') */";
    JobClient aggregate =
        flink
            .start("INSERT INTO b " + query.formatted("fragile(id)", Spark.name(table) + changelog))
            .getJobClient()
            .orElseThrow();
    DeltaLog downstream = TableRef.of(totals.toString()).log();
    Waits.until(() -> downstream.exists() && downstream.latest().version() > 0);
    for (AtomicBoolean upstream :
        List.of(ChangeScript.FAIL_AT_A_COMMIT, ChangeScript.FAIL_IN_A_ROW)) {
      long version = downstream.latest().version();
      FAIL_DOWNSTREAM.set(true);
      ChangeScript.GATE.release();
      fail(upstream);
      awaitCheckpoints(3);
      ChangeScript.GATE.acquire();
      Waits.until(() -> !FAIL_DOWNSTREAM.get() && downstream.latest().version() > version);
    }
    zOrderThatDiesMidway();
    zOrderWhileRowsAreAppendedAndUpserted();
    ChangeScript.GATE.release();
    stop(upserts);

    List<String> expected = Spark.sql(query.formatted("id", Spark.name(table)));
    assertThat(expected).hasSize(8);
    Map<Long, Entry> model = new HashMap<>(Map.of(APPENDED.id(), APPENDED));
    List<Entry> rows = read(log.latest(), ChangeScript::entry);
    script.apply(model, 0, count(rows));
    assertThat(sorted(rows)).isEqualTo(sorted(model.values()));
    Waits.until(
        () ->
            Set.copyOf(read(downstream.latest(), UpsertModelTest::total))
                .equals(Set.copyOf(expected)));
    aggregate.cancel().get();
    assertThat(Spark.read(totals)).containsExactlyInAnyOrderElementsOf(expected);
  }

  private void zOrderThatDiesMidway() {
    AtomicInteger files = new AtomicInteger();
    assertThatThrownBy(
            () ->
                zOrder(
                    (call, file) -> {
                      if (call == Call.CREATE && files.incrementAndGet() == 2) {
                        throw new IOException("A failure that the test asked for");
                      }
                    }))
        .hasStackTraceContaining("the test asked for");
  }

  /**
   * Both land between its reading and its commit. It runs again if the sink compacted all first.
   */
  private void zOrderWhileRowsAreAppendedAndUpserted() throws Exception {
    AtomicBoolean appended = new AtomicBoolean();
    AtomicBoolean overtaken = new AtomicBoolean();
    FaultyStorage.Hook others =
        (call, file) -> {
          if (call != Call.PUT_IF_ABSENT || overtaken.getAndSet(true)) {
            return;
          }
          if (!appended.getAndSet(true)) {
            append(APPENDED);
          }
          ChangeScript.GATE.release();
          assertThatCode(() -> awaitCheckpoints(2)).doesNotThrowAnyException();
          ChangeScript.GATE.acquireUninterruptibly();
        };
    while (!zOrder(others)) {
      overtaken.set(false);
    }
  }

  /** Appends as another engine would, without regard to the key. */
  private void append(Entry entry) {
    Snapshot latest = log.latest();
    try (TableFileWriter writer =
        new TableFileWriter(
            log.table().storage(),
            log.table().root(),
            latest.metadata(),
            ChangeScript.ROW_TYPE,
            WriteOptions.DEFAULT)) {
      writer.write(entry.as(RowKind.INSERT));
      Transaction.on(latest).add(writer.finish().addFiles(true)).commit();
    }
  }

  /** Tells whether it made a commit. */
  private boolean zOrder(FaultyStorage.Hook hook) {
    String optimize = "OPTIMIZE delta.`%s` ZORDER BY (id, amount)";
    List<String> result = Flink.batch().sql(optimize.formatted(FaultyStorage.at(table, hook)));
    return Json.parse(result.get(0)).path("version").isNumber();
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
  private void run(ModelStatement statement) throws Exception {
    statements.add(statement);
    ChangeScript.GATE.acquire();
    try {
      Waits.until(() -> runsWithoutConflict(statement.sql()));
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

  private long lastCompaction() {
    return LongStream.iterate(
            log.latest().version(), version -> version > 0, version -> version - 1)
        .filter(version -> "OPTIMIZE".equals(log.commit(version).info().operation()))
        .findFirst()
        .orElseThrow();
  }

  /** Far cheaper to compare than lists in any order. */
  private static List<Entry> sorted(Collection<Entry> rows) {
    return rows.stream().sorted(Comparator.comparingLong(Entry::id)).toList();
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
    Waits.until(() -> !where.get());
  }

  private void awaitCheckpoints(int count) throws Exception {
    Waits.until(log::exists);
    long version = log.latest().version();
    for (int left = count; left > 0; ) {
      long next = ++version;
      Waits.until(() -> log.commitHeader(next).isPresent());
      left -= "STREAMING UPDATE".equals(log.commit(next).info().operation()) ? 1 : 0;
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
